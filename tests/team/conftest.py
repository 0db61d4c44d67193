import pytest
from django.contrib.auth.models import User
from django.test import Client

from audit.models import Event
from team import connections, roles
from tests.support.scripted_model import ScriptedModel
from tests.support.server import PASSWORD


@pytest.fixture(autouse=True)
def no_model_in_the_environment(settings):
    settings.AI_MODEL = settings.AI_PROVIDER = settings.AI_BASE_URL = settings.AI_API_KEY = ""
    settings.AI_KEYS = dict.fromkeys(settings.AI_KEYS, "")
    connections.client.cache_clear()


@pytest.fixture
def person(db):
    def make(name, *role_names):
        user = User.objects.create_user(name, password=PASSWORD)
        roles.assign(user, role_names)
        return user

    return make


@pytest.fixture
def as_():
    def log_in(user):
        client = Client()
        client.force_login(user)
        return client

    return log_in


@pytest.fixture
def ada(person):
    return person("ada")


@pytest.fixture
def root(person):
    return person("root", "admin")


@pytest.fixture
def admin(as_, root):
    return as_(root)


@pytest.fixture
def events():
    return lambda type: [event.data for event in Event.objects.filter(type=type).order_by("seq")]


@pytest.fixture
def server():
    with ScriptedModel(default="OK") as server:
        yield server
