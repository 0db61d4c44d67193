"""The place search, the chat model's small tools, the saved view, and a browser with no WebGL."""

from contextlib import closing

from playwright.sync_api import expect

from tests.pages.driver import RED, calls, point_script
from tests.support.server import wait_for

NO_WEBGL = """const { getContext } = HTMLCanvasElement.prototype;
HTMLCanvasElement.prototype.getContext = function (type, ...rest) {
  return type.includes("webgl") ? null : getContext.call(this, type, ...rest);
};"""


def test_the_search_box_and_chat_tools_set_a_view_that_a_reload_restores(open_as, server, model):
    workspace = open_as(globe=True)
    page = workspace.page
    model.script(point_script(), calls("flyTo", place="Paris, FR"), calls("setClock", multiplier=120))
    workspace.ask("a point", "Script")
    workspace.expect_card("Ran on the globe")
    workspace.wait_to_show(RED)

    page.get_by_role("combobox", name="Find a place").fill("Sydney")
    expect(page.get_by_role("option").first).to_contain_text("Australia")
    page.keyboard.press("Enter")
    workspace.wait_to_show(RED, False)
    assert len(model.requests) == 1

    workspace.say("back to Paris")
    expect(workspace.log).to_contain_text("Flew to Paris")
    workspace.wait_to_show(RED)
    assert '"longitude":151.' in model.requests[1].last, "the chat model knows where the camera was"

    workspace.say("faster")
    with closing(server.client("member")) as client:
        conversation = f"conversations/{workspace.path.split('/')[2]}"
        wait_for(lambda: client.read(conversation)["view"]["clock"]["multiplier"] == 120)
    page.reload(wait_until="commit")
    workspace.wait_to_show(RED)
    model.script("Yes.")
    workspace.say("is it still fast?")
    assert '"multiplier":120' in model.wait_for_requests(4)[3].last


def test_missing_webgl_is_explained_and_the_chat_still_works(open_as, model):
    model.script(point_script())
    workspace = open_as(globe=True, script=NO_WEBGL)
    expect(workspace.page.get_by_role("region", name="Globe")).to_contain_text("WebGL")

    workspace.ask("a point", "Script")
    workspace.expect_card("Verified; not yet run")
