import pytest
from playwright.sync_api import expect

from tests.pages.driver import axe_faults, point_script

SET_POLICY = "from team.models import TeamPolicy\nTeamPolicy(reviewer_approval={}).save()\n"
# Requests that other tests left unanswered would join the queue.
EXPIRE_OTHERS = """from workspace.models import Generation
Generation.objects.filter(status="proposed").update(status="expired")"""


@pytest.fixture
def reviewers_approve(server):
    server.shell(SET_POLICY.format(True) + EXPIRE_OTHERS)
    yield
    server.shell(SET_POLICY.format(False))


def test_a_reviewer_decides_requests_in_a_live_queue(reviewers_approve, open_as, model):
    model.script(point_script())
    queue = open_as("reviewer", "/approvals/")
    requests = queue.page.get_by_role("article", name="Request from member")
    expect(queue.page.get_by_text("Nothing is waiting")).to_be_visible()

    member = open_as()
    member.say("a point", "Script")
    member.expect_card("Waiting for a reviewer")
    expect(member.button("Approve")).to_have_count(0)
    requests.get_by_role("textbox").fill("a small point")
    assert axe_faults(queue.page) == []
    queue.press("Approve")
    member.expect_card("Verified", "a small point", "reviewer rewrote this request", "It was: “a point”")

    member.press("Ask for a change")
    member.type("make it bigger")
    expect(requests).to_contain_text("A change to the layer a small point")
    member.press("Withdraw")

    member.say("every building on Earth", "Script")
    expect(requests.get_by_role("textbox")).to_have_value("every building on Earth")
    queue.press("Reject")
    queue.page.get_by_label("Reason").fill("Too costly.")
    queue.press("Reject", queue.page.get_by_role("dialog"))
    member.expect_card("Rejected by reviewer", "Too costly.")
    expect(requests).to_have_count(0)
