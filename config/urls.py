from django.contrib import admin
from django.contrib.auth.decorators import login_required
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from config import health

urlpatterns = [
    path("healthz", health.health),
    path("metrics", health.metrics),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", login_required(SpectacularSwaggerSplitView.as_view()), name="api-docs"),
    path("", include("workspace.urls")),
    path("", include("workspace.globe.urls")),
    path("", include("team.urls")),
    path("", include("skills_app.urls")),
    path("", include("audit.urls")),
    path("admin/", admin.site.urls),
]
