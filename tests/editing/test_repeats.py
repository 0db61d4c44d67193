"""Double clicks and expired logins, on a real server."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.forms import fields_of
from tests.support.samples import POINT
from tests.support.scripted_model import Say, ScriptedModel
from tests.support.server import PASSWORD, Server

SKILL = "/admin/skills_app/skill/1/"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("repeats")) as server:
        yield server
    assert "Traceback" not in server.log


@pytest.fixture
def admin(server):
    client = server.client()
    client.follow_redirects = True
    yield client
    client.close()


def form(client, path, having, **changes):
    action, values = fields_of(client.get(path).text, having)
    return action or path, values | changes


def double_click(client, action, values):
    """The browser drops the first response, and follows the second."""
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: client.post(action, data=values, follow_redirects=False), range(2))
    assert first.headers["location"] == second.headers["location"]
    return client.get(second.headers["location"]).text


def count(server, type):
    return len(server.events(type=type))


def generation(admin):
    conversation = admin.call("conversations")["id"]
    return admin.call(f"conversations/{conversation}/sources", kind="script", source=POINT)["id"]


def test_add_person_gives_one_person_and_their_link(server, admin):
    page = double_click(admin, *form(admin, "/admin/team/person/add/", "username", username="grace"))
    assert ("/join/" in page, count(server, "account.created")) == (True, 2)


def test_a_repeat_is_answered_though_the_browser_hung_up_on_the_first(server, admin):
    release = threading.Event()
    with ScriptedModel(default=Say(POINT, hold=release)) as model:
        typed = {"name": "slow", "provider": "compatible", "model": "m", "base_url": model.url(), "_test": ""}
        action, values = form(admin, "/admin/team/connection/add/", "api_key", **typed)
        request = admin.build_request("POST", action, data=values)
        head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        with socket.create_connection(("127.0.0.1", server.port)) as first:
            first.sendall(f"POST {action} HTTP/1.1\r\n{head}\r\n".encode() + request.read())
            model.wait_for_requests(1)
        assert server.is_up()
        release.set()
        assert "Verified at attempt 1" in admin.post(action, data=values, timeout=60).text
    assert count(server, "model.tested") == 1


def test_create_token_gives_one_token_and_revoke_no_error(server, admin):
    page = double_click(admin, *form(admin, "/account/", "name", name="nightly"))
    assert ('id="new-token"' in page, 'id="new-token"' in admin.get("/account/").text) == (True, False)
    [token] = admin.read("tokens")["results"]
    _, values = form(admin, "/account/", "name")
    assert "is revoked" in double_click(admin, f"/account/tokens/{token['id']}/revoke/", values)


def test_publish_gives_one_revision_and_no_conflict(admin):
    page = double_click(admin, *form(admin, f"{SKILL}change/", "body", body="New.", publish=""))
    assert ("Revision 2 is published." in page, "has changed" in page) == (True, False)


def test_a_verdict_is_recorded_once_and_can_be_given_again_on_purpose(server, admin):
    path = f"/review/{generation(admin)}/"
    for expected in (1, 2):
        double_click(admin, *form(admin, path, "comment", verdict="poor"))
        assert count(server, "review.recorded") == expected


def log_in_again(client, page, password=PASSWORD):
    action, values = fields_of(page.text, "password")
    return client.post(action, data=values | {"username": "admin", "password": password})


def test_a_form_outlives_its_login(server, admin):
    text = 'Two lines,\r\n"quoted" <b>Zanzi</b>'
    action, values = form(admin, f"/review/{generation(admin)}/", "comment", verdict="unsafe", comment=text)
    admin.cookies.delete("sessionid")
    del admin.headers["X-CSRFToken"]
    login = admin.post(action, data=values)
    assert ("what you typed is kept" in login.text, "Zanzi" in login.text) == (True, False)

    offer = log_in_again(admin, log_in_again(admin, login, "mistyped"))
    assert all(data["verdict"] != "unsafe" for _, data in server.events(type="review.recorded"))
    action, values = fields_of(offer.text, "comment")
    assert "Recorded “unsafe”" in admin.post(action, data=values).text
    assert server.events(type="review.recorded")[-1][1]["comment"].splitlines() == text.splitlines()


@pytest.mark.parametrize(
    ("path", "field"), [("/admin/team/connection/add/", "api_key"), ("/account/", "old_password")]
)
def test_the_next_to_log_in_cannot_read_a_secret_in_the_form(admin, path, field):
    action, values = form(admin, path, field, **{field: "sk-Zanzi"})
    admin.cookies.delete("sessionid")
    del admin.headers["X-CSRFToken"]
    offer = log_in_again(admin, admin.post(action, data=values))
    assert ("Send it now" in offer.text, "Zanzi" in offer.text) == (True, False)
    if field == "api_key":
        assert "you typed is kept" in admin.post(action, data=fields_of(offer.text, field)[1]).text


def test_a_form_from_another_site_is_not_offered(admin):
    admin.cookies.delete("sessionid")
    del admin.headers["X-CSRFToken"]
    refused = admin.post("/account/tokens/", data={"name": "theirs", "csrfmiddlewaretoken": "x" * 64})
    assert (refused.status_code, "unsent" in refused.text) == (403, False)


def test_logging_out_after_the_login_has_ended_leads_to_the_login_page(admin):
    _, values = form(admin, "/account/", "name")
    admin.cookies.delete("sessionid")
    page = admin.post("/logout/", data=values)
    assert (page.status_code, page.url.path, page.url.query) == (200, "/login/", b"")


def test_an_address_that_only_takes_a_form_says_so(admin):
    assert "only takes a form" in admin.get("/account/password/").text
