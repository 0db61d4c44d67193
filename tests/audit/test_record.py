import subprocess
from uuid import uuid4

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from audit.models import AppendOnly, Event, Listing
from audit.record import record, record_all
from audit.review import skill_reports
from audit.verification import verify
from tests.audit.stories import SKILLS, generate, violation
from tests.support.server import Installation

pytestmark = pytest.mark.django_db

KEY = "sk-test-0123456789abcdef"
REFUSED = ("fetch(1)", [violation("banned-global")])
MISTAKEN = ("viewer.nope()", [violation("unknown-member")])
PASSED = ("viewer.entities.add({})", [])


def secrets():
    return [KEY, "ollama"]


def test_a_generation_is_projected_from_its_events(member):
    generation = generate(member, "draw  a\npoint", attempts=[MISTAKEN, PASSED], globe=True, rating="up")
    assert (generation.user_name, generation.title, generation.outcome) == (
        "member",
        "draw a point",
        "verified",
    )
    assert (generation.attempts, generation.first_pass, generation.globe_ok) == (2, False, True)
    assert (generation.tokens, generation.cost, generation.ms) == (2400, 0.004, 1500)
    assert (generation.rule_ids, generation.skill_names) == (["unknown-member"], ["core", "entities"])


def test_one_unknown_price_makes_the_cost_unknown(member):
    generation = generate(member, cost=None)
    record("attempt.replied", generation=generation.id, number=2, input_tokens=1, cost=0.5)
    assert Listing.objects.get().cost is None


@pytest.mark.parametrize(
    ("code", "partial", "cost"),
    [("provider", "", 0.002), ("provider", "viewer.", None), ("stopped", "", None)],
)
def test_a_call_that_broke_off_has_an_unknown_cost(member, code, partial, cost):
    record("attempt.call_failed", generation=generate(member).id, number=2, code=code, partial=partial)
    assert Listing.objects.get().cost == cost


def test_a_repair_adds_its_time_and_keeps_the_last_report(member):
    id = generate(member, globe=False).id
    record("attempt.started", generation=id, number=2, repair=True)
    assert Listing.objects.get().outcome == "running"
    record("generation.finished", generation=id, outcome="verified", ms=500)
    assert Listing.objects.values_list("globe_ok", "ms", "first_pass").get() == (False, 2000, True)


def test_events_cannot_be_edited_or_deleted():
    event = record("account.login")
    everything = Event.objects.all()
    for change in (event.save, event.delete, everything.delete, lambda: everything.update(type="x")):
        with pytest.raises(AppendOnly):
            change()


def test_an_event_goes_with_the_transaction_that_it_is_part_of():
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        record("generation.proposed", generation=uuid4(), intent="lost")
        raise ZeroDivisionError
    assert record("account.login").seq == 1
    assert verify().generations == 0


def test_removing_a_user_leaves_their_record_whole(member):
    generate(member)
    member.delete()
    assert Listing.objects.get().user_name == "member"
    assert verify().generations == 1


def test_configured_keys_are_never_stored(member, monkeypatch):
    monkeypatch.setattr("audit.redaction.secret_sources", [secrets])
    generation = generate(member, f"use {KEY} with ollama", attempts=[(f"x = '{KEY}'", [])])
    event = record("model.tested", result=ValueError(f"Bad key {KEY}"), headers={KEY: [KEY]})
    assert generation.title == "use [redacted] with ollama"
    assert event.data == {"result": "Bad key [redacted]", "headers": {"[redacted]": ["[redacted]"]}}
    assert KEY not in str(list(Event.objects.values_list()))


ANY_TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from("\0\n\t\ud800\udfff"))
ANY_VALUE = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ANY_TEXT, inner, max_size=3),
    max_leaves=4,
)


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(text=ANY_TEXT, value=ANY_VALUE)
def test_whatever_users_providers_and_browsers_send_is_recorded_and_shown(reviewer, client_of, text, value):
    with transaction.atomic():
        faults = [{"rule": "syntax", "message": text, "path": text}]
        id = generate(reviewer, text, attempts=[(text, faults), (text + "x", [])], model=text).id
        reported = dict.fromkeys(("ok", "entity_count", "error", "line", "cause", "ms", "thumbnail"), value)
        usage = dict.fromkeys(("input_tokens", "output_tokens", "cost", "ms", "finish_reason"), value)
        events = [
            ("attempt.replied", {"number": 2, "reply": text, **usage}),
            ("generation.ran", reported),
            ("generation.computed", {"function": text, "args": value, "answer": value}),
        ]
        record_all(events, generation=id)
        last = record("chat.replied", model=text, reply=text, tool_calls=value, **usage).seq
        assert verify().generations == 1
        client = client_of(reviewer)
        for path in ("", f"{id}/", "dashboard/", f"events/?generation={id}", f"events/{last}/"):
            assert client.get(f"/review/{path}").status_code == 200
        assert client.get(f"/api/audit/generations/{id}/").status_code == 200
        transaction.set_rollback(True)


def test_text_is_kept_exactly_but_for_lone_surrogates():
    record("chat.message", text="a\0b\r\n😀\ud800")
    assert Event.objects.get().data == {"text": "a\0b\r\n😀\ufffd"}


def test_endless_nesting_is_cut():
    loop = []
    loop.append(loop)
    assert "nested too deeply" in record("tool.ran", arguments=loop).content


@pytest.mark.parametrize(
    ("rule", "is_policy"), [("dynamic-code", True), ("czml-asset", True), ("syntax", False), ("gone", False)]
)
def test_a_rule_says_whether_breaking_it_breaks_policy(rule, is_policy):
    event = record("attempt.judged", number=1, verified=False, violations=[{"rule": rule}])
    assert event.data["broke_policy"] is is_policy


def test_skill_use_is_counted_by_revision_without_evals(member):
    newer = [{**SKILLS[1], "revision": 3}]
    generate(member, globe=True)
    generate(member, attempts=[REFUSED, REFUSED, PASSED], globe=False)
    generate(member, skills=newer)
    generate(member, origin="eval")
    figures = skill_reports.skill_use("entities")
    old, new = figures["entities", 2], figures["entities", 3]
    assert (old.uses, old.first_pass_rate, old.globe_rate) == (2, 0.5, 0.5)
    assert old.violations == {"banned-global": 1}
    assert (len(figures), new.uses, new.first_pass_rate, new.globe_rate) == (2, 1, 1, None)


def test_unmatched_requests_and_their_work(member):
    generate(member)
    lost = generate(member, "knit a scarf", words="scarf", skills=SKILLS[:1], attempts=[MISTAKEN, PASSED])
    assert list(skill_reports.unmatched_requests()) == [lost]
    assert skill_reports.work_of(lost.id) == skill_reports.Work(
        lost, "scarf", "knit a scarf", PASSED[0], ["core"]
    )


WRITER = """
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID
from audit.record import record
from audit.verification import verify
def write(number):
    if number % 10 == 0:
        verify()
    record("attempt.replied", generation=UUID(int=1 + number % 3), number=1, input_tokens=1, cost=0.1)
with ThreadPoolExecutor(3) as pool:
    list(pool.map(write, range(60)))
"""


def test_the_chain_holds_under_writers_in_several_processes(tmp_path):
    installation = Installation(tmp_path)
    command = [*installation.program, "shell", "--no-imports", "-c", WRITER]
    writers = [subprocess.Popen(command, env=installation.env) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    printed = installation.shell(
        "from audit.models import Listing; from audit.verification import verify\n"
        "print(verify().generations, [each.tokens for each in Listing.objects.all()])"
    )
    assert printed == "3 [60, 60, 60]\n"
