"""Fixtures for the tests that call the apps in this process."""

import pytest
from django.contrib.auth.models import User
from django.test import Client

from audit.models import Event
from team import roles
from tests.support.server import PASSWORD


@pytest.fixture
def person(db):
    def make(name, *role_names):
        user = User.objects.create_user(name, password=PASSWORD)
        roles.assign(user, role_names)
        return user

    return make


@pytest.fixture
def client_of():
    def logged_in(user):
        client = Client()
        client.force_login(user)
        client.user = user
        return client

    return logged_in


@pytest.fixture
def events():
    return lambda type: [event.data for event in Event.objects.filter(type=type).order_by("seq")]
