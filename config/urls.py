from django.contrib import admin
from django.urls import include, path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularAPIView

from audit.models import Listing
from config.serving import health

urlpatterns = [
    path("healthz", health.health),
    path("metrics", health.metrics),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", TemplateView.as_view(template_name="api_docs.html"), name="api-docs"),
    path("", include("workspace.urls")),
    path("", include("workspace.globe.urls")),
    path("", include("team.urls")),
    path("", include("skills_app.urls")),
    path("", include("audit.urls")),
    # The admin names a page after its model, but people know a listing as a generation.
    path("admin/audit/generation/", include(admin.site.get_model_admin(Listing).urls)),
    path("admin/", admin.site.urls),
]
