"""Roles, as Django's groups and flags, so that other apps need only ask for a permission."""

from collections.abc import Collection

from django.contrib.auth.models import Group, Permission, User
from django.db.models import Q

REVIEWER, SKILL_EDITOR, ADMIN = "reviewer", "skill editor", "admin"
#: The roles that a member can be given.
ALL = (REVIEWER, SKILL_EDITOR, ADMIN)
GROUPS = {
    REVIEWER: Q(content_type__app_label="audit", codename="review"),
    SKILL_EDITOR: Q(content_type__app_label="skills_app"),
}


def of(user: User) -> list[str]:
    """The user's roles, of which a plain member has none."""
    if user.is_superuser:
        return [ADMIN]
    return sorted(group.name for group in user.groups.all() if group.name in GROUPS)


def label(user: User) -> str:
    return ", ".join(of(user)).capitalize() or "Member"


def assign(user: User, roles: Collection[str]) -> None:
    user.is_superuser, user.is_staff = ADMIN in roles, bool(roles)
    user.save(update_fields=["is_superuser", "is_staff"])
    user.groups.set([_group(role) for role in GROUPS if role in roles and ADMIN not in roles])


def sync_groups() -> None:
    """Gives each role's group its permissions again, since a release may have added some."""
    for role in GROUPS:
        _group(role)


def _group(role: str) -> Group:
    group, _ = Group.objects.get_or_create(name=role)
    group.permissions.set(Permission.objects.filter(GROUPS[role]))
    return group
