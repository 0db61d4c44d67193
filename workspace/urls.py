from django.urls import include, path
from rest_framework.routers import SimpleRouter

from workspace import views
from workspace.api import lookups
from workspace.api.conversations import Conversations
from workspace.api.generations import Approvals, Generations

api = SimpleRouter()
api.register("conversations", Conversations, "conversation")
api.register("generations", Generations, "generation")
api.register("approvals", Approvals, "approval")

app_name = "workspace"
urlpatterns = [
    path("", views.home, name="home"),
    path("c/<uuid:id>/", views.home, name="conversation"),
    path("shared/<slug:token>/", views.shared, name="shared"),
    path("approvals/", views.approvals, name="approvals"),
    path("api/", include(api.urls)),
    path("api/verify/", lookups.verify, name="verify"),
    path("api/examples/", lookups.examples, name="examples"),
    path("api/places/", lookups.places, name="places"),
    path("api/storage/", lookups.storage, name="storage"),
    path("api/policy/", lookups.policy, name="policy"),
    path("api/audit/generations/<uuid:id>/geo/", lookups.replay_geo, name="replay-geo"),
]
