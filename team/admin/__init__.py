from django.contrib import admin
from django.contrib.auth import admin as _registers_user_and_group  # noqa: F401
from django.contrib.auth.models import Group, User

from team import models
from team.admin.connections import ConnectionAdmin
from team.admin.people import PersonAdmin
from team.admin.policy import PolicyAdmin
from team.admin.sites import SiteAdmin

# Django's own pages would change rights with no record and no care for the last admin.
admin.site.unregister([Group, User])

admin.site.register(models.Person, PersonAdmin)
admin.site.register(models.Connection, ConnectionAdmin)
admin.site.register(models.TeamPolicy, PolicyAdmin)
admin.site.register(models.TeamSite, SiteAdmin)
