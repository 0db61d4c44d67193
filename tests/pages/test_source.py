"""Reading, editing, comparing and restoring a layer's source."""

from playwright.sync_api import expect

from tests.pages.driver import document, point_script
from tests.support.server import wait_for


def test_an_edit_is_checked_as_it_is_typed_and_becomes_a_version(open_as):
    workspace = open_as()
    source = workspace.source
    workspace.paste(point_script())
    expect(workspace.layers).to_have_count(1)
    expect(workspace.button("Run")).to_be_disabled()

    workspace.editor.fill(point_script(then='eval("1");'))
    expect(source.get_by_role("button", name="Line 6")).to_contain_text("eval")
    expect(source.locator(".cm-lintRange-error").first).to_contain_text("eval")

    workspace.editor.fill(point_script("BLUE"))
    expect(source).to_contain_text("Passes verification")
    workspace.editor.press("Control+Enter")
    expect(workspace.layers).to_contain_text(["version 2 of 2"])

    source.get_by_label("Compare with").select_option(label="Against version 1")
    expect(source.locator(".cm-deletedChunk")).to_contain_text("Color.RED")
    expect(source.locator(".cm-changedLine")).to_contain_text("Color.BLUE")

    source.get_by_label("Version", exact=True).select_option(label="Version 1")
    workspace.press("Restore")
    expect(workspace.layers).to_contain_text(["version 1 of 2"])
    download = workspace.download(workspace.layers.get_by_role("link", name="Download as .js"))
    assert download.suggested_filename.endswith(".js")
    assert download.path().read_text().strip() == point_script().strip()


def test_a_documents_violation_is_placed_at_its_line_and_the_text_outlives_a_reload(open_as):
    text = '[\n{"id": "document", "version": "1.0"},\n{"id": "a",\n"billboard": {\n"image": "https://elsewhere.invalid/pin.png"}}\n]'
    workspace = open_as()
    workspace.paste(text)
    workspace.expect_card("No working result", "No model")
    expect(workspace.source.get_by_role("button", name="Line 5")).to_contain_text("elsewhere.invalid")

    workspace.page.reload(wait_until="commit")
    workspace.expect_card("No working result")
    workspace.press("Paste code or CZML")
    expect(workspace.editor).to_contain_text("pin.png")


def test_a_document_on_one_line_is_laid_out_for_reading(open_as, model):
    packet = {"id": "Lyon", "position": {"$place": "Lyon, FR"}, "point": {"pixelSize": 9}}
    model.script(document("A point on Lyon.", packet))
    workspace = open_as()
    workspace.ask("a point on Lyon", "CZML")
    workspace.press("Source and versions")

    expect(workspace.editor).to_contain_text("$place")
    assert workspace.editor.locator(".cm-line").count() > 3
    expect(workspace.button("Run")).to_be_disabled()


def test_the_keyboard_works_after_restore_and_discard_and_from_the_switch(open_as):
    workspace = open_as()
    keyboard = workspace.page.keyboard
    workspace.paste(point_script())
    expect(workspace.layers).to_have_count(1)
    expect(workspace.button("Run")).to_be_disabled()
    workspace.editor.fill(point_script("BLUE"))
    workspace.press("Run")
    expect(workspace.layers).to_contain_text(["version 2 of 2"])

    workspace.editor.fill("// never mind")
    workspace.press("Discard edits")
    expect(workspace.editor).to_contain_text("BLUE")
    expect(workspace.editor).to_be_focused()

    workspace.source.get_by_label("Version", exact=True).select_option(label="Version 1")
    workspace.press("Restore")
    expect(workspace.layers).to_contain_text(["version 1 of 2"])
    keyboard.press("Escape")
    expect(workspace.source).to_be_hidden()

    workspace.page.get_by_role("radio", name="Script").check()
    keyboard.press("Control+z")
    expect(workspace.layers).to_contain_text(["version 2 of 2"])


def test_a_json_error_is_marked_at_its_own_line(open_as):
    workspace = open_as()
    workspace.press("Paste code or CZML")
    workspace.editor.fill('[\n{"id": "document", "version": "1.0"},\n{"id": "é"\n"name": "b"}\n]')
    expect(workspace.source.get_by_role("button", name="Line 4")).to_contain_text("not JSON")
    expect(workspace.source.locator(".cm-lintRange-error")).to_have_text('"name": "b"}')


def test_a_late_check_leaves_the_error_from_the_globe(open_as):
    workspace, held = open_as(globe=True), []
    workspace.page.route("**/api/verify/", lambda route: held.append(route))
    workspace.paste(point_script(then='throw new Error("Out of fuel");'))
    findings = workspace.page.locator("#source-findings")
    expect(findings).to_contain_text("Out of fuel")
    wait_for(lambda: workspace.page.wait_for_timeout(50) or held)
    warning = {"message": "The check is back.", "hint": "", "line": 1}
    held[-1].fulfill(json={"violations": [], "warnings": [warning]})
    expect(findings).to_contain_text("The check is back.")
    expect(findings).to_contain_text("Out of fuel")
