"""What the queue and the dashboard make of events that come late."""

from uuid import uuid4

import pytest

from audit.models import Event, Listing
from audit.record import record, record_all
from audit.review import verdicts
from audit.review.dashboard import Figures, Rate
from audit.verification import verify
from tests.audit.stories import generate, story

BAD_NEWS = [("generation.rated", {"rating": "down"}), ("generation.ran", {"ok": False})]


def test_a_failure_on_the_globe_counts_until_its_repair_is_seen_to_run(member):
    id = generate(member, globe=False).id
    record("generation.finished", generation=id, outcome="verified")
    assert Figures(1).on_globe == Rate(0, 1)
    record("generation.ran", generation=id, ok=True)
    assert Figures(1).on_globe == Rate(1, 1)


@pytest.mark.parametrize("news", BAD_NEWS, ids=["thumbs down", "failure"])
@pytest.mark.parametrize("verdict", ["good", "poor"])
def test_bad_news_after_a_good_verdict_returns_to_the_queue(member, reviewer, verdict, news):
    generation = generate(member, globe=True)
    verdicts.add(generation, reviewer=reviewer, verdict=verdict)
    record("generation.rated", generation=generation.id, rating="up")
    assert not Listing.objects.queue()
    record_all([news], generation=generation.id)
    assert Listing.objects.queue().count() == (verdict == "good")
    verdicts.add(generation, reviewer=reviewer, verdict="good")
    assert not Listing.objects.queue()
    verify()


@pytest.mark.parametrize("steps", [1, 2], ids=["waiting", "running"])
def test_what_has_not_ended_takes_no_verdict(member, reviewer, client_of, steps):
    record_all(story()[:steps], actor=member, generation=(id := uuid4()))
    client = client_of(reviewer)
    assert 'name="verdict"' not in client.get(f"/review/{id}/").text
    for path in (f"/review/{id}/verdict/", f"/api/audit/generations/{id}/reviews/"):
        refused = client.post(path, {"verdict": "good"})
        assert (refused.status_code, "no result to judge" in refused.text) == (409, True)
    assert not Event.objects.filter(type="review.recorded")


def test_a_skill_editor_has_the_buttons_on_their_own_generation(member, person, client_of):
    for user, has_button in ((member, False), (person("edith", "skill editor"), True)):
        assert ("Eval case" in client_of(user).get(generate(user).get_absolute_url()).text) == has_button


def test_an_evals_script_gets_its_answers_computed_for_a_replay(member, client_of):
    path = f"/api/audit/generations/{generate(member, origin='eval').id}/geo/"
    call = {"function": "place", "args": ["Lyon, FR"]}
    answer = client_of(member).post(path, call, content_type="application/json").json()["answer"]
    assert answer["latitude"] == pytest.approx(45.75, abs=0.05)
