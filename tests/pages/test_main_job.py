"""From login to changed pixels to an audit record."""

from playwright.sync_api import expect

from tests.pages.driver import GREEN, RED, YELLOW, Workspace, calls, document, orbit, point_script
from tests.support.browser import new_page

FRANCE = {
    "id": "france",
    "polygon": {
        "positions": {"$boundary": "France"},
        "height": 0,
        "material": {"solidColor": {"color": {"rgba": [*GREEN, 255]}}},
    },
}
REQUESTS = [
    ("add a polygon over France", "generateCzml", document("France's outline.", FRANCE), GREEN),
    ("draw a red point at the Eiffel Tower", "executeCesiumCode", f"```js\n{point_script()}```", RED),
    ("animate a satellite orbit over Europe for 24 hours", "generateCzml", orbit(YELLOW), YELLOW),
]


def test_each_request_changes_the_globe_and_is_on_record(browser, server, model):
    with new_page(browser, 1200, 560, reduced_motion="reduce") as page:
        workspace = Workspace(page)
        server.log_in(page, "member")
        workspace.wait_for_globe()
        records = {}
        for words, tool, reply, colour in REQUESTS:
            assert not workspace.shows(colour)
            model.reset(calls(tool, intent=words), reply)
            workspace.say(words)
            expect(workspace.card.get_by_role("textbox")).to_have_value(words)
            assert len(model.requests) == 1, "the generator must wait for approval"

            workspace.press("Approve")
            workspace.expect_card(words, "Ran on the globe")
            workspace.wait_to_show(colour)
            assert len(model.requests) == 2, "a success needs no closing call"
            records[words] = workspace.record()

        expect(workspace.layers).to_have_count(3)
        expect(workspace.cards.first).to_contain_text("computed", ignore_case=True)
        for words, record in records.items():
            page.goto(server.url + record)
            expect(page.get_by_role("heading", level=1)).to_contain_text(words)
            expect(page.get_by_role("main")).to_contain_text("reported by the browser", ignore_case=True)
            expect(page.locator("main img").first).to_be_visible()
        assert workspace.errors == []
