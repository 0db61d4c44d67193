from playwright.sync_api import expect

from tests.pages.driver import axe_faults, point_script

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  for (const type of ["dragenter", "drop"]) {
    const event = new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true });
    document.elementFromPoint(100, 300).dispatchEvent(event);
  }
}"""


def test_a_dropped_file_becomes_a_layer_and_its_skipped_rows_are_shown(open_as, model):
    workspace = open_as()
    expect(workspace.button("Send")).to_be_enabled()
    workspace.page.evaluate(
        DROP, ["ports.csv", "name;lat;lon\nBrest;48,39;-4,49\nAtlantis;;\nOslo;59,9;10,7\n"]
    )

    expect(workspace.layers).to_contain_text(["ports.csv"])
    files = workspace.page.get_by_role("list", name="Files")
    files.get_by_text("1 row skipped").click()
    expect(files.get_by_text("Row 3")).to_be_visible()
    assert model.requests == []

    workspace.page.evaluate(DROP, ["tower.js", point_script()])
    workspace.press("Run")
    expect(workspace.layers).to_contain_text(["tower.js", "ports.csv"])


def test_a_second_file_of_one_name_replaces_or_joins_the_first_and_either_can_be_deleted(open_as):
    one = "name,lat,lon\nBrest,48.39,-4.49\n"
    two = one + "Oslo,59.9,10.7\n"
    workspace = open_as()
    page = workspace.page
    dialog, files = page.get_by_role("dialog"), page.get_by_role("list", name="Files").locator("> li")
    workspace.upload("ports.csv", one)
    expect(files).to_contain_text([f"1 row · {len(one)} bytes"])
    expect(page.get_by_role("meter", name="Storage used")).to_be_visible()

    workspace.upload("PORTS.csv", two)
    expect(dialog.get_by_role("listitem")).to_have_text(["ports.csv"])
    assert axe_faults(page) == []
    workspace.press("Replace")
    expect(page.locator("#toasts")).to_contain_text("Rebuilt 1 layer.")
    expect(files).to_contain_text([f"2 rows · {len(two)} bytes · version 2"])
    expect(workspace.layers).to_contain_text(["2 entities"])
    workspace.expect_card("Rebuild")
    assert workspace.download(files.get_by_role("link")).path().read_text() == two
    workspace.press("Undo")
    expect(workspace.layers).to_contain_text(["1 entity"])

    workspace.upload("ports.csv", "name,north,east\nBrest,far,near\n")
    workspace.press("Replace")
    workspace.expect_card("Could not be rebuilt")
    expect(workspace.layers).to_contain_text(["It still shows version 1 of ports.csv"])

    workspace.upload("ports.csv", two)
    workspace.press("Keep both")
    expect(workspace.layers).to_contain_text(["ports (2).csv", "ports.csv"])

    workspace.press("Delete the file", files.first)
    expect(dialog.get_by_role("listitem")).to_have_text(["ports.csv"])
    expect(workspace.button("Cancel")).to_be_focused()
    workspace.press("Delete")
    expect(files).to_have_count(1)
    expect(workspace.layers.get_by_role("heading")).to_have_text(["ports (2).csv"])


def test_an_ambiguous_file_gets_a_question(open_as):
    workspace = open_as()
    workspace.upload("tracks.csv", "id,date,lat,lon\na,01/02/2024,48,2\na,03/04/2024,49,3\n")
    dialog = workspace.page.get_by_role("dialog", name="tracks.csv")
    dialog.get_by_role("radio").first.check()
    workspace.press("Continue")

    expect(workspace.layers).to_contain_text(["tracks.csv"])


def test_an_unreadable_file_is_named_with_the_cause(open_as):
    workspace = open_as()
    workspace.upload("regions.geojson", '{"type": "FeatureCollection", "features": [')

    expect(workspace.page.get_by_role("alert").get_by_text("regions.geojson was not added")).to_contain_text(
        "JSON"
    )
    expect(workspace.layers).to_have_count(0)
