import pytest
from playwright.sync_api import expect

from tests.support.browser import accessibility_violations
from tests.support.main_job import capable
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Server

pytestmark = pytest.mark.journey


def test_an_admin_connects_a_model_and_invites_someone_who_makes_a_token(page, tmp_path):
    problems = []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    # The workspace, where a login leads, has its own tests, and its globe is slow to start.
    page.route("**/static/workspace/**", lambda route: route.fulfill(body="", content_type="text/javascript"))

    with ScriptedModel(default=capable) as model, Server(tmp_path) as server:
        server.log_in(page)
        page.goto(f"{server.url}/admin/team/connection/add/")
        page.get_by_label("Name:").fill("Ours")
        page.get_by_label("Provider").select_option("compatible")
        page.get_by_label("Model:", exact=True).fill("scripted")
        page.get_by_label("URL").fill(model.url())
        page.get_by_role("button", name="Save and test").click()
        expect(page.get_by_text("openai/scripted passed the test")).to_be_visible()
        with page.expect_navigation():
            page.get_by_role("button", name="Test Ours").click()
        assert len(model.requests) == 8

        page.goto(f"{server.url}/admin/team/person/add/")
        page.get_by_label("Username").fill("grace")
        page.get_by_label("Reviewer").check()
        page.get_by_role("button", name="Save", exact=True).click()
        link = page.get_by_label("One-time link").input_value()
        page.get_by_role("button", name="Log out").click()
        expect(page.get_by_role("heading", name="Log in")).to_be_visible()

        page.goto(link)
        problems += accessibility_violations(page)
        page.get_by_label("New password", exact=True).fill("my own password")
        page.get_by_label("New password again").fill("my own password")
        page.get_by_role("button", name="Save and log in").click()
        page.wait_for_url(f"{server.url}/", wait_until="commit")
        page.goto(f"{server.url}/account/")
        page.get_by_label("What the token is for").fill("Nightly export")
        page.get_by_role("button", name="Create token").click()
        bearer = {"Authorization": f"Bearer {page.locator('#new-token').inner_text()}"}
        problems += accessibility_violations(page)
        assert page.request.get(f"{server.url}/api/account/", headers=bearer).json()["roles"] == ["reviewer"]

        page.get_by_role("button", name="Revoke Nightly export").click()
        expect(page.get_by_text("is revoked")).to_be_visible()
        assert page.request.get(f"{server.url}/api/account/", headers=bearer).status == 401
    assert problems == []
