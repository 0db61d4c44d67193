from django.urls import include, path
from rest_framework.routers import SimpleRouter

from skills_app import api, views

router = SimpleRouter()
router.register("skills", api.Skills, basename="api-skill")

app_name = "skills"
urlpatterns = [
    path("review/<uuid:id>/eval-case/", views.case_from_generation, name="case-from-generation"),
    path("review/<uuid:id>/skill-example/", views.example_from_generation, name="example-from-generation"),
    path("api/prompt/", api.Prompt.as_view(), name="api-prompt"),
    path("api/", include(router.urls)),
]
