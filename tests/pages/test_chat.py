"""The chat, all of it while the globe is still loading."""

from threading import Event

from playwright.sync_api import expect

from tests.pages.driver import calls, point_script
from tests.support.scripted_model import Fail, Say
from tests.support.server import wait_for

BANNED = 'const data = 1;\neval("data");'


def test_answers_stream_and_markdown_is_safe(open_as, model):
    hold = Event()
    text = (
        "**Bold** <img src=x onerror=alert(1)> [link](javascript:alert(1)) ![image](/static/common/logo.svg)"
    )
    model.script(Say(text, hold=hold))
    workspace = open_as()
    workspace.say("<b>hello</b>")
    expect(workspace.log).to_contain_text("**Bold**")
    expect(workspace.page.get_by_text("Loading the globe")).to_be_visible()

    hold.set()
    expect(workspace.log.locator("strong")).to_have_text("Bold")
    expect(workspace.log).to_contain_text("<b>hello</b>")
    expect(workspace.log.locator("img, b, a[href^=javascript]")).to_have_count(0)


def test_picking_a_kind_skips_the_chat_model_and_an_edited_intent_is_what_runs(open_as, model):
    model.script(point_script("BLUE"))
    workspace = open_as()
    workspace.say("a red point", "Script")
    workspace.card.get_by_role("textbox").fill("a blue point")
    workspace.button("Approve").dblclick()

    workspace.expect_card("Verified", "a blue point")
    [request] = model.requests
    assert "a blue point" in request.last
    assert "a red point" not in request.last


def test_a_bad_first_attempt_is_shown_and_corrected(open_as, model):
    hold = Event()
    model.script(BANNED, Say(point_script(), hold=hold))
    workspace = open_as()
    workspace.ask("a point", "Script")
    workspace.expect_card("Writing · attempt 2 of 3", "Line 2", "eval", "viewer.entities.add")

    hold.set()
    workspace.expect_card("Verified", "corrected in 2 attempts")
    assert BANNED in model.requests[1].text


def test_exhausted_attempts_show_their_violations_and_add_no_layer(open_as, model):
    model.script(*(f"{BANNED} // {attempt}" for attempt in range(3)))
    workspace = open_as()
    workspace.ask("a point", "Script")

    workspace.expect_card("No working result", "Line 2", "eval")
    expect(workspace.button("Retry")).to_be_visible()
    expect(workspace.layers).to_have_count(0)
    assert len(model.requests) == 3


def test_a_rejection_goes_back_to_the_chat_model(open_as, model):
    model.script(calls("executeCesiumCode", intent="a point"), "What would you like instead?")
    workspace = open_as()
    workspace.say("a point")
    workspace.press("Reject")

    workspace.expect_card("Rejected")
    expect(workspace.log).to_contain_text("What would you like instead?")
    assert "reject" in model.requests[1].text.lower()


def test_stop_ends_a_generation_and_its_model_call(open_as, model):
    model.script(Say("viewer.entities", hold=Event()))
    workspace = open_as()
    workspace.ask("a point", "Script")
    workspace.expect_card("viewer.entities")
    workspace.press("Stop")

    workspace.expect_card("Stopped")
    assert model.requests[0].abandoned.wait(30)


def test_stop_ends_a_chat_reply(open_as, model):
    model.script(Say("Once upon", hold=Event()))
    workspace = open_as()
    workspace.say("tell me a story")
    expect(workspace.log).to_contain_text("Once upon")
    workspace.press("Stop everything")

    expect(workspace.log).to_contain_text("Stopped.")
    expect(workspace.button("Stop everything")).to_be_hidden()
    expect(workspace.box).to_be_focused()


def test_the_chat_follows_cards_that_shrink_and_grow_until_the_user_scrolls_up(open_as, model):
    model.reset(default=Fail(401))
    workspace = open_as()
    scroller = workspace.page.get_by_role("group", name="Messages")

    def below():
        return scroller.evaluate("box => box.scrollHeight - box.scrollTop - box.clientHeight")

    for number in range(8):
        workspace.ask(f"point {number}", "Script")
        workspace.expect_card(f"point {number}", "Could not finish")
        wait_for(lambda: below() < 2)

    hold = Event()
    model.script(Say(point_script(), hold=hold))
    workspace.press("Retry", workspace.card)
    workspace.expect_card("viewer.entities")
    scroller.hover()
    workspace.page.mouse.wheel(0, -5000)
    wait_for(lambda: scroller.evaluate("box => box.scrollTop") == 0)
    hold.set()
    workspace.expect_card("Verified")
    assert below() > 500


def test_provider_errors_are_explained_and_can_be_retried(open_as, model):
    model.script(Fail(401), calls("executeCesiumCode", intent="a point"), Fail(401), point_script())
    workspace = open_as()
    workspace.say("a point")
    expect(workspace.log).to_contain_text("key")
    workspace.press("Retry")
    workspace.press("Approve")

    workspace.expect_card("Could not finish", "key")
    workspace.press("Retry")
    workspace.expect_card("Verified")
    expect(workspace.button("Retry")).to_have_count(0)


def test_a_rating_and_its_comment_reach_the_reviewer(open_as, model):
    model.script(point_script())
    workspace = open_as()
    workspace.ask("a point to rate", "Script")
    workspace.press("Poor result")
    workspace.page.get_by_label("What went wrong?").fill("It is the wrong tower.")
    workspace.press("Send to reviewers")
    expect(workspace.button("Poor result")).to_have_attribute("aria-pressed", "true")

    review = open_as("reviewer", workspace.record()).page
    expect(review.get_by_role("main")).to_contain_text("It is the wrong tower.")


def test_a_request_can_be_made_by_keyboard_alone(open_as, model):
    model.script(point_script())
    workspace = open_as()
    keyboard = workspace.page.keyboard

    def tab_to(control, key):
        expect(control).to_be_enabled()
        for _ in range(20):
            keyboard.press(key)
            if control.evaluate("control => control === document.activeElement"):
                return
        raise AssertionError(f"{key} never reached {control}")

    expect(workspace.button("Send")).to_be_enabled()
    keyboard.type("a point")
    tab_to(workspace.page.get_by_role("radio", name="Chat"), "Tab")
    keyboard.press("ArrowRight")
    tab_to(workspace.button("Send"), "Tab")
    keyboard.press("Enter")
    tab_to(workspace.button("Approve"), "Shift+Tab")
    keyboard.press("Enter")
    workspace.expect_card("Verified")

    chat = workspace.page.get_by_role("region", name="Chat")
    width = chat.bounding_box()["width"]
    tab_to(workspace.page.get_by_role("separator", name="Resize the chat"), "Tab")
    keyboard.press("ArrowRight")
    assert chat.bounding_box()["width"] > width
