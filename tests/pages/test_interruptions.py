"""An open page, when the disk fills or an admin erases what it shows."""

import sys
import threading

import pytest
from playwright.sync_api import expect

from tests.pages.driver import point_script
from tests.support.scripted_model import Say


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk_ends_a_generation_on_the_page_and_retry_works_afterwards(open_as, model, server):
    model.script(Say(point_script(), hold=(release := threading.Event())), point_script())
    workspace = open_as()
    workspace.ask("a point", "Script")
    model.wait_for_requests(1)
    with server.full_disk():
        release.set()
        workspace.expect_card("disk is full")
        workspace.press("Retry")
        expect(workspace.page.get_by_role("alert").filter(has_text="disk is full")).to_be_visible()
    workspace.press("Retry")
    workspace.expect_card("Verified")


def test_an_open_fork_drops_what_is_erased_and_says_so(open_as, server):
    server.add_user("leaver")
    leaver, member = server.client("leaver"), server.client("member")
    conversation = leaver.call("conversations")["id"]
    leaver.upload(conversation, "confidential.csv", "name,lat,lon\nA,1,2")
    workspace = open_as(path=f"/c/{member.fork(leaver, conversation)['id']}/")
    expect(workspace.layers).to_have_count(1)

    assert server.command("audit", "erase", "--user", "leaver", "--yes").returncode == 0
    expect(workspace.log).to_contain_text("An admin has erased")
    expect(workspace.page.locator("body")).not_to_contain_text("confidential")
    expect(workspace.layers).to_have_count(0)
