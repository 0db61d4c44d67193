import pytest

from team import connections
from tests.support.scripted_model import ScriptedModel


@pytest.fixture(autouse=True)
def no_model_in_the_environment(settings):
    settings.AI_MODEL = settings.AI_PROVIDER = settings.AI_BASE_URL = settings.AI_API_KEY = ""
    settings.AI_KEYS = dict.fromkeys(settings.AI_KEYS, "")
    connections.client.cache_clear()


@pytest.fixture
def ada(person):
    return person("ada")


@pytest.fixture
def root(person):
    return person("root", "admin")


@pytest.fixture
def admin(client_of, root):
    return client_of(root)


@pytest.fixture
def server():
    with ScriptedModel(default="OK") as server:
        yield server
