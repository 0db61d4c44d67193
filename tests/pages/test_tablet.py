"""Pages that are reached by a form, in a tablet's window."""

import pytest
from playwright.sync_api import expect

from tests.pages.driver import point_script
from tests.support.browser import new_page
from tests.support.server import PASSWORD

WIDTH = 820


@pytest.fixture
def page(open_as):
    page = open_as("admin", "/admin/").page
    page.set_viewport_size({"width": WIDTH, "height": 400})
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
    with new_page(browser, WIDTH, 400) as page:
        server.log_in(page, "changer")
        page.goto(f"{server.url}/account/")
        for old, outcome in (("wrong", ".errorlist"), (PASSWORD, ".messages")):
            page.get_by_label("Old password").fill(old)
            for box in page.get_by_label("New password").all():
                box.fill("a newer one, 42")
            page.get_by_role("button", name="Change password").click()
            page.wait_for_load_state()
            expect(page.locator(outcome)).to_be_in_viewport()
