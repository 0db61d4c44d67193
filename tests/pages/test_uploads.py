from playwright.sync_api import expect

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
