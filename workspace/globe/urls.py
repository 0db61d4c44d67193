from django.urls import path

from workspace.globe import views

app_name = "globe"
urlpatterns = [
    path("globe/", views.frame, name="frame"),
    path("globe/hosted/", views.hosted_frame, name="hosted-frame"),
]
