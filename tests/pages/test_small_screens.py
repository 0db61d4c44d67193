"""Pages that are reached by a form, in a phone's window."""

import pytest
from playwright.sync_api import expect

from tests.pages.driver import point_script
from tests.support.browser import new_page
from tests.support.server import PASSWORD

WIDTH = 390


@pytest.fixture
def page(open_as):
    page = open_as("admin", "/admin/").page
    page.set_viewport_size({"width": WIDTH, "height": 700})
    return page


def fits(page):
    page.wait_for_load_state()
    return page.evaluate("document.documentElement.scrollWidth") <= WIDTH


def test_a_one_time_link_fits(page, server):
    page.goto(f"{server.url}/admin/team/person/add/")
    page.get_by_label("Username").fill("newcomer")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("One-time link")).to_be_visible()
    assert fits(page)


def test_a_comparison_of_eval_runs_fits(page, server, model):
    model.reset(default=point_script())
    for _ in range(2):
        page.goto(f"{server.url}/admin/skills_app/evalcase/?q=Kilimanjaro")
        page.locator("#action-toggle").check()
        page.locator("[name=action]").select_option("run_published")
        page.get_by_role("button", name="Go").click()
        expect(page.get_by_text("Finished")).to_be_visible()
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_text("It lacks: label")).to_have_count(2)
    assert fits(page)


def test_a_skills_body_keeps_its_height(page, server):
    page.goto(f"{server.url}/admin/skills_app/skill/add/")
    assert page.get_by_label("Body").bounding_box()["height"] > 400


def test_the_outcome_of_a_password_change_is_in_view(browser, server):
    server.add_users({"changer": "member"})
    with new_page(browser, WIDTH, 600) as page:
        server.log_in(page, "changer")
        page.goto(f"{server.url}/account/")
        for old, outcome in (("wrong", ".errorlist"), (PASSWORD, ".messages")):
            page.get_by_label("Old password").fill(old)
            for box in page.get_by_label("New password").all():
                box.fill("a newer one, 42")
            page.get_by_role("button", name="Change password").click()
            page.wait_for_load_state()
            expect(page.locator(outcome)).to_be_in_viewport()


def test_the_account_and_a_skills_revisions_fit(page, server):
    page.goto(f"{server.url}/account/")
    page.get_by_label("What the token is for").fill("Nightly export of the scenes")
    page.get_by_role("button", name="Create token").click()
    expect(page.locator("#new-token")).to_be_visible()
    assert fits(page)
    for path in (
        "skills_app/skill/1/history/",
        "skills_app/evalrun/",
        "team/teampolicy/",
        "team/connection/add/",
    ):
        page.goto(f"{server.url}/admin/{path}")
        assert fits(page), path


def test_each_panels_button_shows_it(open_as):
    workspace = open_as()
    workspace.page.set_viewport_size({"width": WIDTH, "height": 700})
    for shown, hidden in (("Layers", "Chat"), ("Chat", "Layers")):
        expect(workspace.button(f"{shown} panel")).to_have_attribute("aria-expanded", "false")
        workspace.press(f"{shown} panel")
        expect(workspace.page.get_by_role("region", name=shown)).to_be_in_viewport()
        expect(workspace.page.get_by_role("region", name=hidden)).to_be_hidden()


def test_the_flat_views_can_be_chosen(open_as):
    workspace = open_as(globe=True)
    workspace.page.set_viewport_size({"width": WIDTH, "height": 700})
    workspace.wait_for_globe()
    frame = workspace.page.frame_locator("iframe")
    chosen = frame.locator(".cesium-sceneModePicker-wrapper > button").first
    for mode in ("Columbus View", "2D"):
        chosen.click()
        frame.locator(f".cesium-sceneModePicker-dropDown-icon[title='{mode}']").click()
        expect(chosen).to_have_attribute("title", mode)


def test_the_queues_fit_whatever_is_in_them(page, server):
    name, words = "a.very.long.name@a.very.long.department.example.org", "https://example.org/" + "a" * 200
    server.add_user(name)
    server.set_policy(reviewer_approval=True)
    try:
        member = server.client(name)
        member.call("generations", kind="script", intent=words)
        conversation = member.call("conversations")["id"]
        id = member.call(
            f"conversations/{conversation}/sources", kind="script", source="fetch(1)", words=words
        )["id"]
        member.call(f"generations/{id}/rate", rating="down")
        for path in ("/review/queue/", "/review/", f"/review/{id}/", "/review/dashboard/", "/approvals/"):
            page.goto(server.url + path)
            expect(page.locator(".card").locator("visible=true").first).to_be_visible()
            assert fits(page), path
    finally:
        server.set_policy()
