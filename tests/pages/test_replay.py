from playwright.sync_api import expect

LEGS = """for (const [hours, end] of [[0, "Rome"], [1, "Rome"], [0, "Oslo"]]) {
  const start = new Date(Date.now() + hours * 3600000).toISOString();
  const route = await geo.route({ via: ["Paris", end], speed: 250, start });
  viewer.entities.getOrCreateEntity(end + route.start);
}"""


def test_a_script_that_starts_from_the_present_is_replayed_with_each_of_its_answers(open_as):
    workspace = open_as(globe=True)
    workspace.paste(LEGS)
    workspace.expect_card("Ran on the globe", "3 entities")

    page = workspace.page
    page.set_viewport_size({"width": 500, "height": 400})
    page.goto(page.url.replace(workspace.path, workspace.record()))
    page.get_by_role("button", name="Replay").click()
    expect(page.get_by_role("dialog").get_by_role("status")).to_have_text("Ran with 3 entities.")
