"""Nothing is lost: reloads, second tabs, dropped connections, and finding a conversation again."""

from threading import Event

from playwright.sync_api import expect

from tests.pages.driver import point_script
from tests.support.scripted_model import Say


def test_a_reload_keeps_the_draft_the_edited_intent_and_the_generation(open_as, model):
    hold = Event()
    model.script(Say(point_script(), hold=hold))
    workspace = open_as()
    workspace.say("a point", "Script")
    workspace.card.get_by_role("textbox").fill("a large point")
    workspace.box.fill("half a thought")

    workspace.page.reload(wait_until="commit")
    expect(workspace.box).to_have_value("half a thought")
    expect(workspace.card.get_by_role("textbox")).to_have_value("a large point")
    workspace.press("Approve")
    workspace.expect_card("Writing")

    workspace.page.reload(wait_until="commit")
    workspace.expect_card("Writing")
    hold.set()
    workspace.expect_card("Verified")
    assert len(model.requests) == 1


def test_two_tabs_stay_in_step(open_as, model):
    model.script(point_script())
    first = open_as()
    first.say("a point", "Script")
    second = open_as(path=first.path)
    second.press("Approve")

    first.expect_card("Verified")
    first.press("Hide")
    expect(second.button("Show")).to_be_visible()
    second.press("Remove")
    expect(first.layers).to_have_count(0)


def test_changes_come_over_the_socket_and_a_lost_one_is_read(open_as, model):
    reads, losing = [], []

    def connect(socket):
        def relay(text):
            if not (losing and '"changes"' in text and losing.pop()):
                socket.send(text)

        socket.connect_to_server().on_message(relay)

    model.script(point_script())
    first = open_as()
    first.say("a point", "Script")
    workspace = open_as()
    workspace.page.route_web_socket("**/ws/**", connect)
    workspace.page.goto(first.page.url, wait_until="commit")
    expect(workspace.button("Approve")).to_be_visible()
    workspace.press("Approve")
    workspace.expect_card("Verified")

    workspace.page.on("request", lambda request: "since=" in request.url and reads.append(request))
    first.press("Hide")
    workspace.press("Show")
    expect(workspace.button("Hide")).to_be_visible()
    assert reads == []

    losing.append(True)
    workspace.press("Hide")
    expect(workspace.button("Show")).to_be_visible()
    assert len(reads) == 1


def test_a_message_that_cannot_be_sent_stays_in_the_box(open_as, model):
    model.script("Here now.")
    workspace = open_as()
    expect(workspace.button("Send")).to_be_enabled()
    workspace.page.context.set_offline(True)
    workspace.type("are you there?")
    expect(workspace.page.get_by_text("Not sent. The server cannot be reached")).to_be_visible()
    expect(workspace.box).to_have_value("are you there?")

    workspace.page.context.set_offline(False)
    workspace.press("Send")
    expect(workspace.log).to_contain_text("Here now.")
    expect(workspace.box).to_have_value("")


def test_a_message_whose_acknowledgement_is_lost_is_posted_once(open_as, model):
    model.script("Heard once.")
    workspace = open_as()
    workspace.page.route_web_socket("**/ws/**", lambda socket: socket.close())
    workspace.page.reload(wait_until="commit")
    workspace.page.route("**/messages/", lambda route: (route.fetch(), route.abort()), times=1)
    workspace.type("only once")

    expect(workspace.log).to_contain_text("Heard once.")
    expect(workspace.log.get_by_text("only once")).to_have_count(1)
    expect(workspace.box).to_have_value("")
    assert len(model.requests) == 1


def test_a_dropped_socket_reconnects_and_catches_up(open_as, model):
    hold, sockets, network = Event(), [], {"up": True}

    def connect(socket):
        if not network["up"]:
            return socket.close()
        sockets.append(socket)
        socket.connect_to_server()

    model.script(Say(point_script(), hold=hold))
    workspace = open_as()
    workspace.page.route_web_socket("**/ws/**", connect)
    workspace.page.reload(wait_until="commit")
    workspace.ask("a point", "Script")
    workspace.expect_card("viewer.entities.add")

    network["up"] = False
    workspace.page.context.set_offline(True)
    sockets[0].close()
    banner = workspace.page.get_by_text("Connection lost")
    expect(banner).to_be_visible()
    hold.set()
    network["up"] = True
    workspace.page.context.set_offline(False)
    workspace.expect_card("Verified")
    expect(banner).to_be_hidden()


def test_logging_out_elsewhere_is_explained_and_keeps_the_draft(open_as, sessions, server, model):
    workspace = open_as("teammate")
    workspace.say("a point", "Script")
    path = workspace.path
    workspace.box.fill("still typing")
    open_as("teammate").press("Log out")
    del sessions["teammate"]
    expect(workspace.page.get_by_text("You have been logged out")).to_be_visible()

    # As if in another tab.
    cookies = server.client("teammate").cookies.items()
    workspace.page.context.add_cookies([{"name": k, "value": v, "url": server.url} for k, v in cookies])
    expect(workspace.page.get_by_text("You have been logged out")).to_be_hidden()
    workspace.page.goto(server.url + path, wait_until="commit")
    expect(workspace.box).to_have_value("still typing")


def test_conversations_are_searched_renamed_and_archived(open_as, model):
    open_as().say("lighthouses of Brittany", "Script")
    workspace = open_as()
    workspace.say("glaciers of Norway", "Script")
    page = workspace.page
    rows = page.get_by_role("dialog", name="Conversations").get_by_role("listitem")

    workspace.press("Conversations")
    page.get_by_label("Search conversations").fill("lighthouses")
    expect(rows).to_contain_text(["lighthouses of Brittany"])
    expect(rows).to_have_count(1)
    workspace.press("Rename", rows)
    page.get_by_label("Title").fill("Coastal lights")
    page.keyboard.press("Enter")
    expect(rows).to_contain_text(["Coastal lights"])
    workspace.press("Archive")
    expect(rows).to_have_count(0)

    page.get_by_role("radio", name="Archived").check()
    rows.get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Coastal lights")
    expect(workspace.log).to_contain_text("lighthouses of Brittany")


def test_a_deleted_conversation_takes_its_tabs_and_drafts_with_it(open_as):
    first = open_as()
    first.say("volcanoes of Iceland", "Script")
    first.card.get_by_role("textbox").fill("geysers of Iceland")
    first.box.fill("half a thought")
    second = open_as(path=first.path)
    second.expect_card("Waiting for approval")

    second.press("Conversations")
    second.press("Delete", second.page.get_by_role("listitem").filter(has_text="volcanoes of Iceland"))
    second.press("Delete", second.page.get_by_role("dialog", name="Delete"))
    for tab in (first, second):
        expect(tab.page.locator("#toasts")).to_contain_text("“volcanoes of Iceland” has been deleted.")
        assert tab.path == "/"
    assert first.page.evaluate("Object.keys(localStorage).filter((key) => key.startsWith('draft:'))") == []
