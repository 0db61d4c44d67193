"""The admin's pages in Chromium, on a real server."""

import pytest
from playwright.sync_api import expect

from tests.skills.samples import MISTAKEN_BODY, POINT, skill_file
from tests.support.browser import accessibility_violations, new_page
from tests.support.scripted_model import ScriptedModel
from tests.support.server import PASSWORD, Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with (
        ScriptedModel(default=POINT) as model,
        Server(tmp_path_factory.mktemp("data"), model.env()) as server,
    ):
        yield server


@pytest.fixture
def page(browser, server):
    with new_page(browser, 1280, 900) as page:
        errors = []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"{server.url}/login/?next=/admin/skills_app/")
        page.fill("[name=username]", "admin")
        page.fill("[name=password]", PASSWORD)
        page.press("[name=password]", "Enter")
        page.wait_for_url("**/skills_app/")
        yield page
        assert errors == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def arrive(page, text):
    expect(page.get_by_text(text).first).to_be_visible()
    page.wait_for_load_state()
    assert accessibility_violations(page) == []


def test_an_editor_writes_tries_and_publishes_a_skill(page):
    page.locator(".model-skill").get_by_role("link", name="Add").click()
    page.get_by_label("Name").fill("kites")
    page.get_by_label("Description").fill("Kites on a string.")
    page.get_by_label("Body").fill(MISTAKEN_BODY)
    press(page, "Line 6")
    assert page.evaluate("getSelection().toString()") == "viewer.camera.flyToo({});"
    press(page, "Save and publish")
    arrive(page, "Revision 1 is published.")

    page.get_by_label("Body").fill(MISTAKEN_BODY.replace("viewer.camera.flyToo({});", "// Mended"))
    expect(page.get_by_text("All verified")).to_be_visible()
    press(page, "Save draft")
    page.get_by_role("link", name="Revisions").click()
    arrive(page, "Publish the draft")

    page.get_by_role("link", name="Try a request").click()
    page.get_by_label("Request").fill("a kite on a string")
    page.get_by_label("Use drafts").check()
    press(page, "Try it")
    arrive(page, "// Mended")


def test_a_folder_is_previewed_and_imported(page, tmp_path):
    for name in ("gliders", "cesiumjs-camera"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "SKILL.md").write_bytes(skill_file(name, MISTAKEN_BODY))
    page.get_by_role("link", name="Import skills").click()
    page.get_by_label("Or a folder").set_input_files(tmp_path)
    press(page, "Preview")
    arrive(page, "Nothing has changed yet")
    press(page, "Import and publish")
    arrive(page, "Imported: 2 changed")


def test_evals_are_run_followed_and_compared(page, server):
    for skills in ("the published skills", "the drafts"):
        page.goto(f"{server.url}/admin/skills_app/evalcase/?q=Kilimanjaro")
        page.locator("#action-toggle").check()
        page.locator("[name=action]").select_option(label=f"Run the selected cases with {skills}")
        press(page, "Go")
        arrive(page, "Finished")
    press(page, "Compare")
    arrive(page, "It lacks: label")
