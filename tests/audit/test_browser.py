"""The review pages in Chromium, served by a real server."""

import csv
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.browser import accessibility_violations, new_page
from tests.support.server import Server

SEED = """
from django.contrib.auth.models import User
from audit.record import record
from tests.audit.stories import generate, violation
from tests.support.samples import BANNED, POINT

user = User.objects.get(username="member")
generate(user, "a plain point", globe=True)
generate(user, "a disliked point", globe=False, rating="down")
generate(user, "a forbidden call", attempts=[(BANNED, [violation("banned-global")]), (POINT, [])])

script = '''const { count } = await geo.place("Nowhere that a gazetteer knows");
for (let i = 0; i < count; i++) viewer.entities.add({ name: "entity " + i });'''
id = generate(user, "a computed scene", attempts=[(script, [])]).id
arguments = ["Nowhere that a gazetteer knows"]
record("generation.computed", generation=id, function="place", args=arguments, answer={"count": 3})
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("review"))
    server.add_users({"member": "member", "reviewer": "reviewer"})
    server.shell(SEED)
    with server:
        yield server


@pytest.fixture
def page(browser, server):
    with new_page(browser, 1280, 800) as page:
        server.log_in(page, "reviewer")
        page.goto(f"{server.url}/review/")
        errors = []
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        yield page
        assert errors == []


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 768), ("light", 390)])
def test_every_page_is_accessible_and_fits_its_window(page, server, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    generation = page.get_by_role("link", name="a forbidden call").get_attribute("href")
    for path in (
        generation,
        *(f"/review/{each}" for each in ("", "queue/", "dashboard/", "events/", "events/1/")),
    ):
        page.goto(server.url + path)
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        assert accessibility_violations(page) == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_a_search_lives_in_the_url_and_is_exported(page, server):
    page.keyboard.press("/")
    page.keyboard.type("disliked\n")
    page.wait_for_url(f"{server.url}/review/?q=disliked")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["intent"] for row in rows] == ["a disliked point"]


def test_the_queue_is_worked_by_keyboard(page, server):
    def arrive_at(heading):
        expect(page.get_by_role("heading", level=1)).to_have_text(heading)
        page.wait_for_load_state()

    page.goto(f"{server.url}/review/queue/")
    page.keyboard.type("jjk\n")
    arrive_at("a forbidden call")
    page.keyboard.type("123no network, not in 1 of them\n")
    arrive_at("a disliked point")
    page.keyboard.press("n")
    arrive_at("a computed scene")
    [review] = server.client("reviewer").read("audit/reviews")["results"]
    assert (review["verdict"], review["comment"]) == ("unsafe", "no network, not in 1 of them")


def test_replay_computes_what_no_browser_has_asked_and_says_so(page, server):
    script = 'const { longitude } = await geo.place("Lyon, FR");\nif (longitude > 4) viewer.entities.add({});'
    with closing(server.client("member")) as member:
        id = member.call(
            f"conversations/{member.call('conversations')['id']}/sources", kind="script", source=script
        )["id"]
    page.set_viewport_size({"width": 500, "height": 400})
    page.goto(f"{server.url}/review/{id}/")
    page.keyboard.press("r")
    expect(page.get_by_role("dialog").get_by_role("status")).to_have_text("Ran with 1 entity.")
    expect(page.get_by_role("dialog")).to_contain_text("1 answer computed now")


def test_replay_answers_geo_calls_from_the_record_and_ends_with_its_dialog(page):
    page.set_viewport_size({"width": 500, "height": 400})
    page.get_by_role("link", name="a computed scene").click()
    page.wait_for_load_state()
    page.keyboard.press("r")
    expect(page.get_by_role("dialog").get_by_role("status")).to_have_text("Ran with 3 entities.")
    page.get_by_role("button", name="Close").click()
    expect(page.locator("iframe")).to_have_count(0)
