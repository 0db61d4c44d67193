import json
import re
from datetime import timedelta
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from audit.erasure import Scope, erase
from audit.models import Event, Listing
from audit.record import record, record_all
from audit.review import verdicts
from audit.review.dashboard import Figures, Rate, Spend
from tests.audit.stories import SKILLS, generate, story, violation
from tests.support.samples import BLUE_POINT, DOCUMENT, POINT

pytestmark = pytest.mark.django_db

MISTAKEN = (BLUE_POINT, [violation("unknown-member", line=3)])
REFUSED = ("fetch(1)", [violation("banned-global", line=1)])


def titles(client, path="/review/", **filters):
    return [generation.title for generation in client.get(path, filters).context["page"]]


@pytest.fixture
def client(client_of, reviewer):
    return client_of(reviewer)


@pytest.fixture
def variety(member, other, reviewer):
    generate(member, "Polygon over Zürich", globe=False)
    generate(other, "東京の軌道", kind="czml", model="ollama/local", skills=SKILLS[:1], rating="down")
    verdicts.add(
        generate(other, "steal", attempts=[REFUSED]), reviewer=reviewer, verdict="unsafe", comment="Nosy"
    )


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, ["steal", "東京の軌道", "Polygon over Zürich"]),
        ({"q": "ZURICH poly"}, ["Polygon over Zürich"]),
        ({"q": "東京"}, ["東京の軌道"]),
        ({"q": "fetch("}, ["steal"]),
        ({"q": "TypeError"}, ["Polygon over Zürich"]),
        ({"q": "nosy"}, ["steal"]),
        ({"q": "zurich steal"}, []),
        ({"q": 'steal" OR "zurich*'}, []),
        ({"q": "%"}, []),
        ({"user": "member"}, ["Polygon over Zürich"]),
        ({"kind": "czml"}, ["東京の軌道"]),
        ({"outcome": "failed"}, ["steal"]),
        ({"rule": "banned-global"}, ["steal"]),
        ({"rule": "banned"}, []),
        ({"skill": "entities", "user": "other"}, ["steal"]),
        ({"model": "ollama/local"}, ["東京の軌道"]),
        ({"review": "unreviewed"}, ["東京の軌道", "Polygon over Zürich"]),
        ({"review": "unsafe"}, ["steal"]),
        ({"signal": "globe"}, ["Polygon over Zürich"]),
        ({"signal": "unmatched"}, ["東京の軌道"]),
        ({"until": "2001-01-01"}, []),
        ({"since": "2001-01-01", "until": "2999-01-01", "signal": "policy"}, ["steal"]),
    ],
)
def test_filters(client, variety, filters, expected):
    assert titles(client, **filters) == expected


def test_a_bad_filter_is_named_and_matches_nothing(client, variety):
    response = client.get("/review/", {"since": "03/04/2026"})
    assert "From: Give a date as YYYY-MM-DD." in response.text
    assert not response.context["page"]


def test_members_see_only_their_own_work(client_of, member, variety):
    client = client_of(member)
    own, foreign = Listing.objects.get(user_name="member"), Listing.objects.get(title="steal")
    assert titles(client) == titles(client, user="other") == ["Polygon over Zürich"]
    assert "other" not in client.get("/review/").text
    assert "Your verdict" not in client.get(own.get_absolute_url()).text
    assert client.get(foreign.get_absolute_url()).status_code == 404
    assert client.post(f"/review/{own.id}/verdict/", {"verdict": "good"}).status_code == 403
    for path in ("queue/", "dashboard/", "events/", "events/1/", f"{own.id}/next/"):
        assert client.get(f"/review/{path}").status_code == 403


def test_the_queue_puts_trouble_first_and_leaves_out_what_needs_no_review(client, member, reviewer):
    generate(member, "policy", attempts=[REFUSED, (POINT, [])])
    generate(member, "thumbs", rating="down")
    generate(member, "failed", attempts=[MISTAKEN])
    generate(member, "globe", globe=False)
    generate(member, "fine", globe=True)
    generate(member, "eval", origin="eval")
    record_all(story("running")[:4], actor=member, generation=uuid4())
    verdicts.add(generate(member, "reviewed", attempts=[REFUSED]), reviewer=reviewer, verdict="unsafe")
    assert titles(client, "/review/queue/") == ["policy", "thumbs", "globe", "failed", "fine"]


def test_a_verdict_moves_on_within_the_filters_and_skipped_ones_come_round(client, member, other):
    last, _, middle, first = (generate(user) for user in (member, other, member, member))

    def after(generation):
        return client.post(f"/review/{generation.id}/verdict/?user=member", {"verdict": "good"}).url

    assert client.get(f"/review/{first.id}/next/?user=member").url == f"/review/{middle.id}/?user=member"
    assert after(middle) == f"/review/{last.id}/?user=member"
    assert after(last) == f"/review/{first.id}/?user=member"
    assert after(first) == "/review/queue/?user=member"


def test_a_later_verdict_adds_to_the_history(client, member):
    generation = generate(member)
    for verdict, comment in [("good", "First look."), ("poor", "Second look.")]:
        form = {"verdict": verdict, "comment": comment, "stay": ""}
        page = client.post(f"/review/{generation.id}/verdict/", form, follow=True).text
    assert page.index("First look.") < page.index("Second look.")
    assert Listing.objects.get().review == "poor"


def test_a_refused_verdict_keeps_its_comment(client, member):
    response = client.post(f"/review/{generate(member).id}/verdict/", {"comment": "Hard-won words"})
    assert response.status_code == 400
    assert "Choose a verdict." in response.text and "Hard-won words" in response.text


def test_the_timeline_tells_the_whole_story(client, member, reviewer):
    id, events = (
        uuid4(),
        story("a red point", words="<b>dot</b>", attempts=[MISTAKEN, (POINT, [])], globe=True),
    )
    record_all(events[:1], actor=member, generation=id)
    record("generation.approved", actor=reviewer, generation=id, intent="a large red point", model="m")
    record_all(events[2:], generation=id)
    record("generation.ran", generation=id, ok=True, thumbnail="data:image/jpeg;base64,AAAA")
    record("generation.ran", generation=id, ok=True, thumbnail="https://elsewhere.example/pixel.jpg")
    page = client.get(f"/review/{id}/").text
    expected = [
        *("member asked", "&lt;b&gt;dot&lt;/b&gt;", "Proposed intent", "a red point", "reviewer approved"),
        *("a large red point", "revision 2", "score 4.25", "Attempt 1", "1,000 tokens in", "$0.0020"),
        *('class="line marked" data-line="3"', "This breaks unknown-member.", "Write CesiumJS.", "```"),
        *("Attempt 2", "line removed", "BLUE", "line added", "Verified", "as reported by the browser"),
        'src="data:image/jpeg;base64,AAAA"',
    ]
    assert re.search(".*?".join(map(re.escape, expected)), page, re.DOTALL)
    assert "elsewhere.example" not in page


def test_an_error_on_the_globe_is_marked_at_its_line(client, member):
    page = client.get(generate(member, globe=False).get_absolute_url()).text
    assert re.search(r'marked" data-line="3".*\n.*On the globe: TypeError', page)


def test_a_document_on_one_line_is_laid_out_and_marked_at_its_path(client, member):
    faults = [violation("number-range", path="/1/point/pixelSize")]
    page = client.get(generate(member, kind="czml", attempts=[(DOCUMENT, faults)]).get_absolute_url()).text
    assert "pixelSize" in re.search(r'class="line marked".*', page)[0]


def test_an_erased_generation_says_so_and_keeps_its_facts(client, member):
    generation = generate(member, "Zanzibar", attempts=[MISTAKEN, (POINT, [])], globe=False, rating="down")
    erase(Scope(user_id=member.pk))
    page = client.get(generation.get_absolute_url()).text
    assert "has been erased" in page and "unknown-member" in page
    assert not re.search("Zanzibar|None<|Replay", page)
    assert titles(client, q="zanzibar") == titles(client, "/review/queue/") == []


def test_a_huge_artifact_is_kept_whole_and_its_pages_stay_small(client, member):
    source = json.dumps([{"id": "x" * 100}] * 90_000)
    generation = generate(member, kind="czml", attempts=[(source, [])])
    record("generation.computed", generation=generation.id, function="data", args=[], answer=source)
    for path in (f"{generation.id}/", f"events/?generation={generation.id}", "events/7/"):
        assert len(client.get(f"/review/{path}").content) < 1_500_000
    assert client.get(f"/api/audit/generations/{generation.id}/").json()["artifact"] == source


def test_the_number_of_queries_does_not_grow(client, member):
    def count_queries(generation):
        with CaptureQueriesContext(connection) as queries:
            for path in (
                "",
                "?q=red&rule=unknown-member",
                "queue/",
                "dashboard/",
                "events/",
                f"{generation.id}/",
            ):
                assert client.get(f"/review/{path}").status_code == 200
        return len(queries)

    record("account.login", actor=member)
    few = count_queries(generate(member, attempts=[MISTAKEN]))
    for number in range(8):
        user = User.objects.create_user(f"user{number}")
        record("chat.message", actor=user, text="hello")
        many = generate(user, attempts=[MISTAKEN] * 3, model=f"model{number}", globe=True)
    assert count_queries(many) == few


def test_the_dashboards_figures(member, other, client):
    generate(member, ms=1000, globe=True)
    generate(member, ms=2000, attempts=[MISTAKEN, MISTAKEN, (POINT, [])], globe=False)
    generate(other, ms=60_000, attempts=[REFUSED, MISTAKEN], model="ollama/local", cost=None)
    record("chat.replied", actor=member, model="openai/small", input_tokens=90, output_tokens=10, cost=0.01)
    record("chat.replied", actor=member, model="openai/small", finish_reason="error", reply="", cost=None)
    figures = Figures(30)
    assert (figures.generations, figures.first_attempt, figures.on_globe) == (3, Rate(1, 3), Rate(1, 2))
    assert list(figures.violations.items()) == [("unknown-member", 2), ("banned-global", 1)]
    assert (figures.median_ms, figures.p95_ms) == pytest.approx((2000, 60_000), rel=0.1)
    assert figures.spend_by_user == [Spend("member", 5, 4900, 0.018, 0), Spend("other", 2, 2400, None, 2)]
    assert [row.name for row in figures.spend_by_model] == ["openai/small", "ollama/local"]
    page = client.get("/review/dashboard/").text
    assert "2 calls of unknown cost" in page and "Verified: 2</title>" in page


def test_the_dashboard_keeps_to_its_range(member, monkeypatch):
    now = timezone.now()
    for age in (900, 7, 6, 0):
        monkeypatch.setattr(timezone, "now", lambda age=age: now - timedelta(age))
        generate(member)
    assert [Figures(days).generations for days in (7, 30, None)] == [2, 3, 4]
    periods = Figures(None).periods
    assert len(periods) <= 60 and sum(period.counts["outcome"].total() for period in periods) == 4


def test_the_events_page_shows_what_is_not_a_step_of_a_generation(client, member):
    conversation = uuid4()
    record("chat.message", actor=member, conversation=conversation, text="hello")
    generate(member, conversation=conversation)
    record("account.login", actor=member)
    changed = record("policy.changed", changes={"max_attempts": [3, 5]}, items=[1])

    def types(**filters):
        return [event.type for event in client.get("/review/events/", filters).context["events"]]

    assert types() == ["policy.changed", "account.login", "chat.message"]
    assert types(type="account") == types(actor="member", type="account.login") == ["account.login"]
    assert set(types(type="attempt")) == {"attempt.started", "attempt.replied", "attempt.judged"}
    assert types(before=changed.seq) == ["account.login", "chat.message"]
    assert len(types(conversation=conversation)) == 8
    assert re.search(
        r"max_attempts</th><td[^>]*>3</td><td[^>]*>5<", client.get(changed.get_absolute_url()).text
    )


@pytest.mark.parametrize("model", [Event, Listing])
def test_a_superuser_reads_the_record_in_the_admin_and_cannot_change_it(admin_client, member, model):
    generate(member, guidance="The exact prompt.")
    row = Event.objects.get(type="attempt.started") if model is Event else Listing.objects.get()
    base, before = f"/admin/audit/{model._meta.model_name}/", list(model.objects.values_list())
    assert f"{base}{row.pk}/change/" in admin_client.get(base, {"q": "red"}).text
    assert "The exact prompt." in admin_client.get(f"{base}{row.pk}/change/").text
    for path in ("add/", f"{row.pk}/change/", f"{row.pk}/delete/"):
        assert admin_client.post(base + path, {"post": "yes"}).status_code == 403
    admin_client.post(base, {"action": "delete_selected", "_selected_action": row.pk, "post": "yes"})
    assert list(model.objects.values_list()) == before


def test_the_admins_list_of_generations_is_also_at_their_own_name(admin_client):
    assert "Select generation to view" in admin_client.get("/admin/audit/generation/").text
