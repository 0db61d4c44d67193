from django.urls import path
from django.views.generic import RedirectView

from team.people import api, views

app_name = "team"
urlpatterns = [
    path("login/", views.Login.as_view(), name="login"),
    path("logout/", views.Logout.as_view(), name="logout"),
    path("join/<uidb64>/<token>/", views.Join.as_view(), name="join"),
    path("account/", views.account, name="account"),
    path("account/password/", views.change_password, name="password"),
    path("account/tokens/", views.create_token, name="create-token"),
    path("account/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    path("api/account/", api.Account.as_view(), name="api-account"),
    path("api/tokens/", api.Tokens.as_view(), name="api-tokens"),
    path("api/tokens/<int:pk>/", api.RevokeToken.as_view(), name="api-token"),
    # These come before the admin's own, which would skip the throttle and the record.
    path("admin/login/", views.AdminLogin.as_view()),
    path("admin/logout/", views.Logout.as_view()),
    path("admin/password_change/", RedirectView.as_view(pattern_name="team:account")),
]
