"""The place search, the chat model's small tools, the saved view, and a browser with no WebGL."""

import json
from contextlib import closing

from playwright.sync_api import expect

from tests.pages.driver import RED, point_script
from tests.support.scripted_model import Say
from tests.support.server import wait_for

NO_WEBGL = """const { getContext } = HTMLCanvasElement.prototype;
HTMLCanvasElement.prototype.getContext = function (type, ...rest) {
  return type.includes("webgl") ? null : getContext.call(this, type, ...rest);
};"""


def test_the_search_box_and_chat_tools_set_a_view_that_a_reload_restores(open_as, server, model):
    workspace = open_as(globe=True)
    page = workspace.page
    model.script(
        point_script(), Say(tools=[("flyTo", {"place": "Paris, FR"}), ("setClock", {"multiplier": 120})])
    )
    workspace.ask("a point", "Script")
    workspace.expect_card("Ran on the globe")
    workspace.wait_to_show(RED)

    def wait_until_saved(longitude, multiplier):
        def saved():
            view = client.read(f"conversations/{workspace.path.split('/')[2]}")["view"]
            return view and (round(view["camera"]["longitude"]), view["clock"]["multiplier"])

        with closing(server.client("member")) as client:
            wait_for(lambda: saved() == (longitude, multiplier))

    page.get_by_role("combobox", name="Find a place").fill("Sydney")
    expect(page.get_by_role("option").first).to_contain_text("Australia")
    page.keyboard.press("Enter")
    wait_until_saved(151, 1)
    assert len(model.requests) == 1

    workspace.say("back to Paris, and faster")
    expect(workspace.log).to_contain_text("Flew to Paris")
    assert '"longitude":151.' in model.requests[1].last, "the chat model knows where the camera was"
    wait_until_saved(2, 120)

    with page.expect_websocket() as opened:
        page.reload(wait_until="commit")
    saved_again = opened.value.wait_for_event("framesent", lambda frame: '"edit"' in frame)
    view = json.loads(saved_again)["view"]
    assert (round(view["camera"]["longitude"]), view["clock"]["multiplier"]) == (2, 120)
    workspace.wait_to_show(RED)


def test_missing_webgl_is_explained_and_the_chat_still_works(open_as, model):
    model.script(point_script())
    workspace = open_as(globe=True, script=NO_WEBGL)
    expect(workspace.page.get_by_role("region", name="Globe")).to_contain_text("WebGL")

    workspace.ask("a point", "Script")
    workspace.expect_card("Verified; not yet run")


def test_layer_buttons_and_the_other_chat_tools_act_on_the_globe(open_as, server, model):
    workspace = open_as(globe=True)
    workspace.paste(point_script())
    workspace.expect_card("Ran on the globe")
    workspace.page.keyboard.press("Escape")
    for button, shown in (
        ("Hide", False),
        ("Show", True),
        ("Remove", False),
        ("Undo", True),
        ("Redo", False),
    ):
        workspace.press(button)
        workspace.wait_to_show(RED, shown)
    workspace.press("Undo")

    away = [("flyTo", {"place": "Sydney"}), ("setBaseMap", {"name": "Natural Earth"})]
    zoom = [("setLayer", {"layer": "Pasted source", "action": "zoom"}), ("setLighting", {"enabled": True})]
    model.script(Say(tools=away), Say(tools=zoom), Say(tools=away))
    for words, shown in (("go away", False), ("come back, shaded", True), ("go away", False)):
        workspace.say(words)
        workspace.wait_to_show(RED, shown)
    workspace.press("Zoom to")
    workspace.wait_to_show(RED)
    with closing(server.client("member")) as client:
        wait_for(lambda: client.read(f"conversations/{workspace.path.split('/')[2]}")["view"]["lighting"])
