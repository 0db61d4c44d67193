"""axe-core on every page that links lead to, in both themes."""

from urllib.parse import urlsplit

from django.urls import resolve
from playwright.sync_api import expect

from tests.pages.driver import axe_faults, calls, point_script
from tests.support.scripted_model import Fail

LINKS = "links => links.filter(link => link.origin === location.origin).map(link => link.href)"


def crawl(page):
    """Opens one page of each URL pattern that can be reached from this one, and yields the pattern's name."""
    seen, waiting = set(), [page.url]
    while waiting:
        url = waiting.pop()
        match = resolve(urlsplit(url).path)
        if match.route in seen or not page.request.get(url).headers["content-type"].startswith("text/html"):
            continue
        seen.add(match.route)
        assert page.goto(url).ok, url
        expect(page.locator("#reference > .spinner")).to_have_count(0)
        waiting += page.locator("a[href]:not([download])").evaluate_all(LINKS)
        yield match.view_name


def test_the_workspace_in_each_of_its_states(open_as, model):
    model.script("A [link](/api/docs/) and `code`.", 'eval("1");', point_script(), Fail(401))
    model.script(calls("executeCesiumCode", intent="a line"))
    workspace = open_as()
    page = workspace.page
    expect(workspace.button("Send")).to_be_enabled()
    found = axe_faults(page)

    workspace.say("hello")
    expect(workspace.log.get_by_role("link")).to_be_visible()
    workspace.ask("a point", "Script")
    workspace.expect_card("Verified")
    workspace.ask("another", "Script")
    workspace.expect_card("Could not finish")
    workspace.upload("ports.csv", "name,lat,lon\nBrest,48.39,-4.49\nAtlantis,,\n")
    workspace.expect_card("ports.csv")
    workspace.paste(point_script(then='eval("1");'))
    workspace.expect_card("No working result")
    workspace.say("a line")
    workspace.expect_card("Waiting for approval")
    page.get_by_role("combobox", name="Find a place").fill("Paris")
    expect(page.get_by_role("listbox")).to_be_visible()
    found += axe_faults(page)

    for control, role in (("Conversations", "link"), ("Share", "heading")):
        workspace.press(control)
        expect(page.get_by_role("dialog").get_by_role(role).last).to_be_visible()
        found += axe_faults(page)
        page.keyboard.press("Escape")
    assert found == []


def test_every_other_page(open_as, server, model):
    model.script('eval("1");', point_script())
    workspace = open_as("admin")
    workspace.ask("a point", "Script")
    workspace.expect_card("Verified")
    page = workspace.page
    page.goto(f"{server.url}/account/")

    results = {name: axe_faults(page) for name in crawl(page)}
    assert {"audit:generation", "audit:dashboard", "admin:skills_app_skill_change", "api-docs"} <= set(
        results
    )
    page.goto(f"{server.url}/no-such-page/")
    results["404"] = axe_faults(page)
    page.context.clear_cookies()
    page.goto(f"{server.url}/login/")
    results["login"] = axe_faults(page)
    assert [fault for found in results.values() for fault in found] == []


def test_the_theme_switch_is_remembered(open_as):
    page = open_as(path="/account/").page
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
