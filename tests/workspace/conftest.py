import pytest

from tests.support.scripted_model import ScriptedModel
from tests.support.server import Server

PEOPLE = {"member": "member", "other": "member", "reviewer": "reviewer", "editor": "skill editor"}


@pytest.fixture(scope="session")
def provider():
    with ScriptedModel() as provider:
        yield provider


@pytest.fixture(scope="session")
def server(provider, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("workspace"), provider.env()) as server:
        server.add_users(PEOPLE)
        yield server


@pytest.fixture(scope="session")
def people(server):
    return {name: server.client(name) for name in [*PEOPLE, "admin"]}


@pytest.fixture
def model(provider, server):
    provider.reset()
    logged = len(server.log)
    yield provider
    assert "Traceback" not in server.log[logged:], server.log[logged:]


@pytest.fixture
def member(people, model):
    return people["member"]


@pytest.fixture
def conversation(member):
    return member.call("conversations")["id"]


@pytest.fixture
def set_policy(server):
    yield server.set_policy
    server.set_policy()
