"""Naming, ordering and fading layers, and changing the scenario time."""

import json

import pytest
from playwright.sync_api import expect

from tests.pages.driver import RED, axe_faults, point_script
from tests.support.server import wait_for

ORBIT = [
    {"id": "document", "version": "1.0", "clock": {"multiplier": 1}},
    {
        "id": "satellite",
        "position": {"$orbit": {"altitude": 700000, "inclination": 98, "over": "Paris, FR"}},
        "point": {"pixelSize": 24, "color": {"rgba": [*RED, 255]}, "disableDepthTestDistance": 1e9},
    },
]


@pytest.fixture
def scene(server):
    """Stores a conversation with these layers, each a name, a kind and a source.

    Gives its page's path, and a function that reads it from the server.
    """
    member = server.client("member")

    def store(*layers):
        path = f"conversations/{member.call('conversations')['id']}"
        for name, kind, source in layers:
            member.call(f"{path}/sources", kind=kind, source=source, name=name)
        return "/c/" + path.split("/")[1] + "/", lambda: member.get(f"/api/{path}/").json()

    yield store
    member.close()


def test_layers_are_renamed_and_reordered_by_keyboard_and_by_dragging(open_as, scene):
    path, stored = scene(*((name, "script", point_script()) for name in "ABC"))
    workspace = open_as(path=path)
    page, keyboard = workspace.page, workspace.page.keyboard
    names = workspace.layers.get_by_role("heading")

    def expect_order(*top_first):
        expect(names).to_have_text(list(top_first))
        wait_for(lambda: [layer["name"] for layer in stored()["layers"]] == list(reversed(top_first)))

    workspace.press("Rename", workspace.layers.first)
    keyboard.type("never mind")
    keyboard.press("Escape")
    keyboard.press("Enter")
    keyboard.type("<Tower>")
    open_as(path=path).layers.last.get_by_role("button", name="Hide").click()
    expect(workspace.button("Show")).to_be_visible()
    keyboard.press("Enter")
    expect_order("<Tower>", "B", "A")

    workspace.button("Move down", workspace.layers.first).focus()
    keyboard.press("Enter")
    keyboard.press("Enter")
    expect_order("B", "A", "<Tower>")
    expect(page.locator("#layer-moved")).to_have_text("<Tower> is now layer 3 of 3.")

    names.last.hover()
    page.mouse.down()
    page.mouse.move(1100, 100, steps=3)
    page.mouse.up()
    expect_order("<Tower>", "B", "A")
    workspace.press("Undo")
    expect_order("B", "A", "<Tower>")


def test_opacity_follows_the_slider_and_the_clock_follows_the_scenario_time(open_as, scene):
    path, stored = scene(("Orbit", "czml", json.dumps(ORBIT)))
    workspace = open_as(path=path, globe=True)
    page = workspace.page
    workspace.wait_to_show(RED)

    slider = page.get_by_role("slider", name="Opacity")
    slider.hover()
    page.mouse.down()
    page.mouse.move(0, slider.bounding_box()["y"], steps=3)
    workspace.wait_to_show(RED, shown=False)
    assert stored()["layers"][0]["opacity"] == 1, "nothing is saved while the slider is held"
    page.mouse.up()
    wait_for(lambda: stored()["layers"][0]["opacity"] == 0)
    page.keyboard.press("Control+z")
    expect(slider).to_have_value("100")

    def expect_clock(start):
        wait_for(
            lambda: (
                (clock := stored()["view"]["clock"]).get("time", "").startswith(start) and clock["playing"]
            )
        )
        workspace.wait_to_show(RED)

    workspace.expect_card("Ran on the globe")
    before = wait_for(lambda: stored()["view"] and stored())
    page.get_by_role("button", name="Scenario time").click()
    page.get_by_label("Date and time (UTC)").fill("2031-06-01T12:00")
    assert axe_faults(page) == []
    page.keyboard.press("Enter")
    expect(page.locator("#scenario-time")).to_have_text("1 Jun 2031, 12:00 UTC")
    workspace.expect_card("Rebuild", "Ran on the globe")
    expect_clock("2031-06")
    assert stored()["view"]["camera"] == pytest.approx(before["view"]["camera"], abs=0.01)

    workspace.press("Undo")
    expect_clock(before["scenario_time"][:4])
