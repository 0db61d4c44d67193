"""Gate 2: what happens when verified code fails on the globe."""

from threading import Event

from playwright.sync_api import expect

from tests.pages.driver import GREEN, RED, point_script
from tests.support.scripted_model import Say

# Each passes gate 1, which never runs code.
FAILS_AT_ONCE = point_script(then='JSON.parse("{unfinished");')
FAILS_ON_CLICK = point_script(
    "LIME",
    then="""console.log("armed", 42);
new Cesium.ScreenSpaceEventHandler(viewer.scene.canvas).setInputAction(() => {
  throw new Error("no such stop");
}, Cesium.ScreenSpaceEventType.LEFT_CLICK);""",
)


def test_an_early_error_is_repaired_and_a_late_one_offers_fix(open_as, model):
    hold = Event()
    model.script(FAILS_AT_ONCE, Say(FAILS_ON_CLICK, hold=hold), point_script())
    workspace = open_as(globe=True)
    workspace.ask("a point", "Script")
    workspace.expect_card("Repairing · attempt 2 of 3", "Line 6")
    expect(workspace.layers).to_contain_text(["Repairing"])
    assert not workspace.shows(RED), "a script that fails halfway leaves nothing behind"

    hold.set()
    workspace.expect_card("Ran on the globe", "corrected in 2 attempts")
    assert "line 6" in model.requests[1].last
    workspace.wait_to_show(GREEN)
    workspace.layers.get_by_text("Console").click()
    expect(workspace.layers.get_by_text("armed 42")).to_be_visible()

    # In a later visit no error counts as early, so none is repaired unasked.
    workspace.page.reload(wait_until="commit")
    workspace.wait_to_show(GREEN)
    workspace.page.locator("#globe").click(position={"x": 120, "y": 160})
    expect(workspace.layers).to_contain_text(["no such stop"])
    assert len(model.requests) == 2

    workspace.press("Fix")
    workspace.expect_card("Revision", "Ran on the globe")
    workspace.wait_to_show(RED)
    expect(workspace.layers).to_contain_text(["version 2 of 2"])
    assert "no such stop" in model.requests[2].text


def test_repair_stops_when_an_error_repeats_and_a_failed_download_is_only_explained(open_as, model):
    missing = f'await Cesium.GeoJsonDataSource.load("{model.url()}/regions.geojson");'
    model.script(FAILS_AT_ONCE, f"{FAILS_AT_ONCE} // again", missing)
    workspace = open_as(globe=True)
    workspace.ask("a point", "Script")
    workspace.expect_card("No working result", "same error")
    expect(workspace.layers).to_have_count(0)

    workspace.ask("some regions", "Script")
    workspace.expect_card("Problem on the globe", "could not download")
    expect(workspace.layers).to_contain_text(["could not download"])
    expect(workspace.button("Fix")).to_have_count(0)
    assert len(model.requests) == 3
