import re

import pytest
from playwright.sync_api import expect

from tests.pages.driver import GREEN, RED, YELLOW, axe_faults, calls, orbit, pixels
from tests.support.browser import new_page
from tests.support.server import wait_for
from tests.support.shared import ROOT

STATIONS = "name,latitude,longitude\nKiruna,67.857,20.964\nRedu,50.002,5.146\nMatera,40.649,16.704\n"


def revise_by_chat(request):
    """Names the layer by the id that the page's scene gave the chat model."""
    layer = re.search(r'"id":"(\w+)","name":"a polar orbit"', request.last)[1]
    return calls("generateCzml", intent="make the orbit red", revises=layer)


def stock_cesium_only(route):
    """Answers for the CDN from the pinned package, and for no other server."""
    _, found, path = route.request.url.partition("/Build/Cesium/")
    if not found:
        return route.abort()
    route.fulfill(
        path=ROOT / "node_modules/cesium/Build/Cesium" / path, headers={"Access-Control-Allow-Origin": "*"}
    )


@pytest.mark.journey
def test_upload_add_revise_undo_reload_share_fork_and_export(open_as, browser, model, tmp_path):
    owner = open_as(globe=True)
    owner.upload("stations.csv", STATIONS)
    owner.expect_card("Ran on the globe", "No model", "3 entities")

    model.script(calls("generateCzml", intent="a polar orbit"), orbit(YELLOW), revise_by_chat, orbit(RED))
    owner.ask("add a polar orbit over Europe")
    owner.wait_to_show(YELLOW)
    owner.ask("make that orbit red")
    owner.wait_to_show(RED)
    assert "[255, 255, 0, 255]" in model.requests[3].text, "the generator gets the layer's source"

    model.script(orbit(GREEN))
    owner.press("Ask for a change", owner.layers.first)
    owner.type("now green")
    owner.press("Approve")
    owner.wait_to_show(GREEN)
    owner.expect_card("now green", "Ran on the globe")
    expect(owner.layers).to_contain_text(["version 3 of 3", "stations.csv"])
    assert not owner.shows(RED), "a revision replaces its layer"

    owner.press("Undo")
    expect(owner.layers).to_contain_text(["version 2 of 3", "stations.csv"])
    owner.page.reload(wait_until="commit")
    owner.wait_to_show(RED)
    expect(owner.button("Redo")).to_be_enabled()
    assert len(model.requests) == 5, "undo and reload call no model"

    owner.press("Share")
    owner.press("Create a link")
    link = owner.page.get_by_label("Read-only link")
    expect(link).to_be_visible()
    path = "/shared/" + link.input_value().split("/shared/")[1]
    owner.page.close()

    guest = open_as("teammate", path, globe=True)
    guest.wait_to_show(RED)
    expect(guest.page.get_by_text("Read-only", exact=True)).to_be_visible()
    expect(guest.box).to_have_count(0)
    expect(guest.button("Remove")).to_have_count(0)

    guest.press("Export")
    picture = guest.download(guest.page.get_by_role("button", name="Picture"))
    assert picture.path().read_bytes().startswith(b"\x89PNG")
    czml = guest.download(guest.layers.first.get_by_role("link", name="Download as .czml")).path().read_text()
    assert '"cartesian"' in czml and "$orbit" not in czml
    guest.press("Export")
    guest.download(guest.page.get_by_role("button", name="Standalone page")).save_as(tmp_path / "scene.html")

    guest.press("Fork this scene")
    expect(guest.page.get_by_role("heading", level=1)).to_contain_text("Copy of")
    expect(guest.button("Remove")).to_have_count(2)
    guest.page.close()

    with new_page(browser, 500, 400) as page:
        page.route(re.compile("^https?:"), stock_cesium_only)
        page.goto((tmp_path / "scene.html").as_uri())
        wait_for(lambda: pixels(page, RED) > 60)


def test_a_revoked_link_opens_nothing(open_as):
    owner = open_as()
    owner.say("a point", "Script")
    owner.press("Share")
    owner.press("Create a link")
    link = owner.page.get_by_label("Read-only link")
    expect(link).to_be_visible()
    guest = open_as("teammate", "/shared/" + link.input_value().split("/shared/")[1])
    guest.expect_card("Waiting for approval")
    expect(guest.button("Approve")).to_have_count(0)
    assert axe_faults(guest.page) == []

    owner.press("Revoke the link")
    expect(owner.button("Create a link")).to_be_visible()
    assert guest.page.reload().status == 404
