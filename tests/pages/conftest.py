from contextlib import closing

import pytest

from tests.pages.driver import Workspace
from tests.support.browser import new_page
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Server

PEOPLE = {"member": "member", "teammate": "member", "reviewer": "reviewer"}


@pytest.fixture(scope="session")
def model_server():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def model(model_server):
    model_server.reset()
    return model_server


@pytest.fixture(scope="session")
def server(model_server, tmp_path_factory):
    # The model's server has no files to give, so it also serves as an allowed origin whose downloads fail.
    env = {**model_server.env(), "CODEGEN_ALLOWED_ORIGINS": f"http://127.0.0.1:{model_server.server_port}"}
    with Server(tmp_path_factory.mktemp("pages"), env) as server:
        server.add_users(PEOPLE)
        yield server


@pytest.fixture(scope="session")
def sessions(server):
    """Each person's cookies, so that only the tests of logging in pay for a password hash."""
    return {}


@pytest.fixture
def open_as(browser, server, sessions):
    """Opens a path as one of PEOPLE. Without `globe` Cesium never arrives, which keeps a test quick."""
    opened = []

    def open_page(name="member", path="/", *, globe=False, at=server, script=""):
        page = new_page(browser, 1200, 560, reduced_motion="reduce")
        page.add_init_script(script)
        if name not in sessions:
            with closing(server.client(name)) as client:
                sessions[name] = dict(client.cookies)
        page.context.add_cookies([{"name": k, "value": v, "url": at.url} for k, v in sessions[name].items()])
        workspace = Workspace(page, globe=globe)
        page.goto(at.url + path, wait_until="domcontentloaded")
        opened.append(workspace)
        return workspace

    yield open_page
    for workspace in opened:
        workspace.page.close()
    assert [error for workspace in opened for error in workspace.errors] == []
