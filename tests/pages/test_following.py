"""An open page follows what an admin changes, and keeps what was typed through a reload or a new login."""

import threading
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.pages.driver import RED, calls, point_script
from tests.support.browser import new_page
from tests.support.forms import fields_of
from tests.support.scripted_model import Say
from tests.support.server import PASSWORD, Server, wait_for

POLICY = "/admin/team/teampolicy/"


@pytest.fixture
def save_policy(server):
    def save(**changes):
        with closing(server.client()) as admin:
            _, values = fields_of(admin.get(POLICY).text, "max_attempts")
            assert admin.post(POLICY, data=values | changes).status_code == 302

    yield save
    server.set_policy()


def test_approval_and_tools_follow_the_policy(open_as, save_policy):
    save_policy(reviewer_approval="on")
    workspace, queue = open_as(), open_as("reviewer", "/approvals/")
    workspace.say("a point", "Script")
    workspace.expect_card("Waiting for a reviewer")

    save_policy(reviewer_approval=[], enabled_tools=["generateCzml"])
    expect(workspace.button("Approve")).to_be_visible()
    expect(queue.page.get_by_text("People approve their own requests")).to_be_visible()
    expect(workspace.page.get_by_role("radio", name="Script")).to_be_hidden()
    expect(workspace.page.get_by_role("radio", name="Chat")).to_be_checked()


def test_a_new_base_map_can_be_shown_at_once_and_the_layers_stay(open_as, save_policy, model):
    workspace, tiles = open_as(globe=True), []
    workspace.page.route("**/tiles/**", lambda route: (tiles.append(route.request.url), route.abort()))
    workspace.paste(point_script())
    workspace.expect_card("Ran on the globe")
    workspace.press("Close the source")

    save_policy(base_maps="Streets | http://127.0.0.1:9/tiles/{z}/{x}/{y}.png | Us")
    model.script(calls("setBaseMap", name="streets"))
    workspace.say("use the street map")
    expect(workspace.page.get_by_label("Base map")).to_have_value("Streets")
    workspace.wait_to_show(RED)
    wait_for(lambda: workspace.page.wait_for_timeout(50) or tiles)
    expect(workspace.page.locator("#toasts")).to_be_empty()


def test_a_page_with_no_model_gains_one(browser, tmp_path, model):
    with Server(tmp_path) as server, new_page(browser, 1200, 560) as page:
        page.route("**/static/globe/globe.js", lambda route: route.abort())
        server.log_in(page)
        expect(page.get_by_role("button", name="Find examples")).to_be_visible()
        expect(page.locator("#send")).to_be_enabled()
        connection = {"name": "Ours", "provider": "compatible", "model": "m", "base_url": model.url()}
        assert server.client().post("/admin/team/connection/add/", data=connection).status_code == 302
        model.script("Hello to you.")
        page.get_by_role("textbox", name="Message").fill("hello")
        page.keyboard.press("Enter")
        expect(page.get_by_role("log")).to_contain_text("Hello to you.")
        expect(page.get_by_text("No model", exact=True)).to_be_hidden()


def test_the_card_and_the_chat_say_thinking(open_as, model):
    workspace = open_as()
    for kind in ("Script", "Chat"):
        model.script(Say(point_script(), thinking="Hm.", ponder=(ponder := threading.Event())))
        (workspace.ask if kind == "Script" else workspace.say)("a point", kind)
        expect(workspace.log).to_contain_text("Thinking")
        ponder.set()
        expect(workspace.log).not_to_contain_text("Thinking")


def test_a_change_to_a_layer_outlives_a_reload_and_a_new_login(open_as, server, sessions):
    workspace = open_as()
    page = workspace.page
    workspace.paste(point_script())
    workspace.press("Ask for a change")
    workspace.box.fill("make it blue")
    path = workspace.path

    session = sessions.pop("member")["sessionid"]
    server.shell(
        f"from django.contrib.sessions.models import Session; Session.objects.get(pk={session!r}).delete()"
    )
    workspace.press("Hide")
    page.get_by_role("link", name="Log in again").click()
    page.get_by_label("Username").fill("member")
    page.get_by_label("Password").fill(PASSWORD)
    workspace.press("Log in")

    expect(workspace.box).to_have_value("make it blue")
    expect(page.locator("#revising")).to_contain_text("Changing Pasted")
    assert workspace.path == path
    workspace.press("Send")
    workspace.expect_card("Revision", "make it blue")


def test_a_skills_text_outlives_its_login_and_a_login_in_another_tab(browser, server):
    with new_page(browser, 1200, 700) as page:
        server.log_in(page)
        page.goto(f"{server.url}/admin/skills_app/skill/add/")
        page.context.clear_cookies(name="sessionid")
        for label, text in (("Name", "kept"), ("Description", "Kept."), ("Body", "\nOne.\n\nTwo & <three>.")):
            page.get_by_label(label).fill(text)
        expect(page.get_by_label("Preview")).to_contain_text("You have been logged out")
        page.get_by_role("button", name="Save draft").click()
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.get_by_role("button", name="Send it now").dblclick()
        expect(page.get_by_text("Revision 1 is saved as a draft")).to_be_visible()
        expect(page.get_by_label("Body")).to_have_value("One.\n\nTwo & <three>.")

        page.get_by_label("Body").fill("Four.")
        with closing(server.client()) as other_tab:
            page.context.add_cookies(
                [{"name": k, "value": v, "url": server.url} for k, v in other_tab.cookies.items()]
            )
        page.get_by_role("button", name="Save draft").click()
        expect(page.get_by_text("Revision 2 is saved as a draft")).to_be_visible()
