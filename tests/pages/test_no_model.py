from playwright.sync_api import expect

from tests.pages.driver import RED, axe_faults, point_script
from tests.support.server import Server


def test_with_no_model_examples_and_pasted_code_take_the_same_path(open_as, server):
    with Server(server.data_dir) as bare:
        workspace = open_as("admin", globe=True, at=bare)
        page = workspace.page
        expect(page.get_by_text("No model is configured")).to_be_visible()
        expect(page.get_by_role("link", name="Add a model connection")).to_be_visible()
        assert axe_faults(page) == []

        workspace.type("add a polygon over France")
        page.get_by_role("region", name="Examples").locator(".choice").first.click()
        workspace.expect_card("Ran on the globe", "No model", "add a polygon over France")
        expect(workspace.box).to_have_value("")

        workspace.type(point_script())
        workspace.press("Run")
        expect(workspace.cards).to_have_count(2)
        workspace.expect_card("Ran on the globe", "No model")
        workspace.wait_to_show(RED)

        page.goto(bare.url + workspace.record())
        expect(page.get_by_role("main")).to_contain_text("no model", ignore_case=True)
        expect(page.get_by_role("main")).to_contain_text("Eiffel Tower")
