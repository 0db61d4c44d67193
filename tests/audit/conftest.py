import pytest
from django.contrib.auth.models import Permission, User
from django.test import Client


@pytest.fixture
def member(db):
    return User.objects.create_user("member")


@pytest.fixture
def other(db):
    return User.objects.create_user("other")


@pytest.fixture
def reviewer(db):
    user = User.objects.create_user("reviewer")
    user.user_permissions.add(Permission.objects.get(content_type__app_label="audit", codename="review"))
    return user


@pytest.fixture
def client_of():
    def logged_in(user):
        client = Client()
        client.force_login(user)
        return client

    return logged_in
