from django.urls import path, re_path

from audit.review import api, views

app_name = "audit"
urlpatterns = [
    path("review/", views.generation_list, name="list"),
    path("review/queue/", views.queue, name="queue"),
    path("review/dashboard/", views.dashboard, name="dashboard"),
    path("review/events/", views.event_list, name="events"),
    path("review/events/<int:seq>/", views.event_page, name="event"),
    path("review/<uuid:id>/", views.generation_page, name="generation"),
    path("review/<uuid:id>/verdict/", views.review, name="review"),
    path("review/<uuid:id>/next/", views.skip, name="skip"),
    path("api/audit/generations/", api.GenerationList.as_view(), name="api-generations"),
    path("api/audit/generations/<uuid:id>/", api.GenerationDetail.as_view(), name="api-generation"),
    path("api/audit/generations/<uuid:id>/reviews/", api.GenerationReviews.as_view(), name="api-history"),
    path("api/audit/queue/", api.Queue.as_view(), name="api-queue"),
    path("api/audit/reviews/", api.ReviewList.as_view(), name="api-reviews"),
    path("api/audit/events/", api.EventList.as_view(), name="api-events"),
    path("api/audit/events/<int:seq>/", api.EventDetail.as_view(), name="api-event"),
    path("api/audit/statistics/", api.Statistics.as_view(), name="api-statistics"),
    re_path(r"^api/audit/export\.(?P<extension>csv|jsonl)$", api.Export.as_view(), name="export"),
]
