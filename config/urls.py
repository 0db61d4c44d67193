from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("workspace.urls")),
    path("", include("team.urls")),
    path("", include("skills_app.urls")),
    path("", include("audit.urls")),
    path("admin/", admin.site.urls),
]
