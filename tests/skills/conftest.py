import pytest

from skills_app import builtin
from team import connections, roles
from tests.support.scripted_model import ScriptedModel


@pytest.fixture
def synced(db):
    builtin.sync()


@pytest.fixture
def log_in(person, client_of):
    return lambda name, *role_names: client_of(person(name, *role_names))


@pytest.fixture
def editor(log_in):
    return log_in("edith", roles.SKILL_EDITOR)


@pytest.fixture
def model(settings):
    with ScriptedModel() as server:
        settings.AI_MODEL, settings.AI_BASE_URL, settings.AI_API_KEY = server.name(), server.url(), "test-key"
        yield server
    connections.client.cache_clear()
