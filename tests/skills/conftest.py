import pytest
from django.contrib.auth.models import User
from django.test import Client

from audit.models import Event
from skills_app import builtin
from team import connections, roles
from tests.support.scripted_model import ScriptedModel


@pytest.fixture
def synced(db):
    builtin.sync()


@pytest.fixture
def log_in(db):
    def client_of(name, *role_names):
        client = Client()
        client.user = User.objects.create_user(name)
        roles.assign(client.user, role_names)
        client.force_login(client.user)
        return client

    return client_of


@pytest.fixture
def editor(log_in):
    return log_in("edith", roles.SKILL_EDITOR)


@pytest.fixture
def events():
    return lambda type: [event.data for event in Event.objects.filter(type=type).order_by("seq")]


@pytest.fixture
def model(settings):
    with ScriptedModel() as server:
        settings.AI_MODEL, settings.AI_BASE_URL, settings.AI_API_KEY = server.name(), server.url(), "test-key"
        yield server
    connections.client.cache_clear()
