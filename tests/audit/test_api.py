import csv
import io
import json

import pytest
from asgiref.sync import async_to_sync
from django.core.management import CommandError, call_command

from audit.models import Event, Listing
from audit.record import record
from audit.review import exports, serializers
from tests.audit.stories import SKILLS, generate, violation
from tests.support.samples import POINT

pytestmark = pytest.mark.django_db

FAULT = violation("banned-global")


@async_to_sync
async def chunks_of(response):
    return [chunk.decode() async for chunk in response.streaming_content]


def csv_rows(client, **filters):
    text = "".join(chunks_of(client.get("/api/audit/export.csv", filters, headers={"Accept": "text/csv"})))
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


def test_an_exported_line_is_a_generation_with_its_attempts(member, reviewer, client_of):
    id = generate(
        member, "a point", words="dot\u2028", attempts=[("fetch(1)", [FAULT]), (POINT, [])], globe=True
    ).id
    client = client_of(reviewer)
    client.post(f"/api/audit/generations/{id}/reviews/", {"verdict": "good"})
    out = io.StringIO()
    call_command("audit", "export", "--json", stdout=out)
    [line] = map(json.loads, out.getvalue().splitlines())
    first, second = line["attempts"]
    assert (line["id"], line["words"], line["approved_by"]) == (str(id), "dot\u2028", "member")
    assert (line["skills"], line["artifact"], line["verified"]) == (SKILLS, POINT, True)
    assert first["messages"][1] == {"role": "user", "content": "a point"}
    assert (first["reply"], first["violations"], first["verified"]) == ("```\nfetch(1)\n```", [FAULT], False)
    assert (second["number"], second["verified"], second["model_ms"], second["verify_ms"]) == (
        2,
        True,
        750,
        12.5,
    )
    assert (line["runs"][0]["ok"], line["reviews"][0]["by"]) == (True, "reviewer")
    assert line == client.get(f"/api/audit/generations/{id}/").json()
    assert line.keys() == serializers.AuditGeneration().fields.keys()


def test_the_export_command_filters_and_refuses_a_bad_filter(member, other):
    generate(member, "one")
    generate(other, "two")
    out = io.StringIO()
    call_command("audit", "export", "--user", "other", "--search", "two", stdout=out)
    assert json.loads(out.getvalue())["intent"] == "two"
    with pytest.raises(CommandError, match="kind: Select a valid choice") as raised:
        call_command("audit", "export", "--kind", "film")
    assert raised.value.returncode == 2


def test_an_export_is_filtered_and_recorded(member, other, reviewer, client_of):
    generate(member, 'one, "two"\nthree', cost=None)
    generate(other)
    [row] = csv_rows(client_of(reviewer), user="member")
    assert (row["intent"], row["cost"], row["skill_names"]) == (
        'one, "two"\nthree',
        "unknown",
        "core entities",
    )
    event = Event.objects.get(type="audit.exported")
    assert (event.actor_name, event.data) == (
        "reviewer",
        {"format": "csv", "filters": {"user": "member"}, "count": 1},
    )


def test_cells_stay_text_in_a_spreadsheet(member, client_of):
    risky = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", "\r=1", "  =1", "＝1", "007", "1/2", "1e5"]
    plain = ["3 red points", "a=b"]
    for words in risky + plain:
        generate(member, words)
    assert [row["words"] for row in csv_rows(client_of(member))] == ["'" + each for each in risky] + plain


def test_an_export_is_sent_as_it_is_read_and_ends_where_it_began(member, client_of, monkeypatch):
    monkeypatch.setattr(exports, "CHUNK_CHARACTERS", 1)
    generate(member)
    generate(member)
    response = client_of(member).get("/api/audit/export.jsonl")
    generate(member)
    assert response.is_async
    assert [chunk.count("\n") for chunk in chunks_of(response)] == [1, 1]


def test_members_reach_only_their_own_generations(member, other, client_of):
    own, foreign, client = generate(member), generate(other), client_of(member)
    assert [each["id"] for each in client.get("/api/audit/generations/").json()["results"]] == [str(own.id)]
    assert csv_rows(client, user="other") == []
    for path, status in {
        f"generations/{own.id}/": 200,
        f"generations/{own.id}/reviews/": 200,
        f"generations/{foreign.id}/": 404,
        f"generations/{foreign.id}/reviews/": 404,
        **dict.fromkeys(["queue/", "reviews/", "events/", "events/1/", "statistics/"], 403),
    }.items():
        assert client.get(f"/api/audit/{path}").status_code == status, path
    assert client.post(f"/api/audit/generations/{own.id}/reviews/", {"verdict": "good"}).status_code == 403


def test_reviewing_over_rest(member, reviewer, client_of):
    client, id = client_of(reviewer), generate(member).id
    path = f"/api/audit/generations/{id}/reviews/"
    assert client.get("/api/audit/queue/").json()["count"] == 1
    refusal = client.post(path, {"verdict": "meh"})
    assert (refusal.status_code, refusal.json()) == (400, {"detail": 'verdict: "meh" is not a valid choice.'})
    assert client.post(path, {"verdict": "good"}).status_code == 201
    assert client.post(path, {"verdict": "poor", "comment": "Too small."}).json()["by"] == "reviewer"
    assert [each["verdict"] for each in client.get(path).json()["results"]] == ["good", "poor"]
    assert client.get("/api/audit/reviews/").json()["results"][0]["comment"] == "Too small."
    assert client.get("/api/audit/queue/").json()["count"] == 0


def test_no_method_edits_or_deletes_the_record(admin_client, member):
    id = generate(member).id
    for path in (f"generations/{id}/", f"generations/{id}/reviews/", "events/1/", "events/", "generations/"):
        for method in ("PUT", "PATCH", "DELETE"):
            assert admin_client.generic(method, f"/api/audit/{path}").status_code == 405
    assert Listing.objects.count() == 1


def test_lists_are_paged_and_very_large_events_are_abridged(reviewer, client_of):
    client = client_of(reviewer)
    record("chat.message", text="short")
    large = record("chat.message", text="x" * 200_000)
    page = client.get("/api/audit/events/", {"limit": 1}).json()
    assert (page["count"], page["results"][0]["data"]) == (2, {"abridged": True})
    assert client.get(page["next"]).json()["results"][0]["data"] == {"text": "short"}
    assert client.get(f"/api/audit/events/{large.seq}/").json()["data"] == large.data


@pytest.mark.parametrize(
    "path",
    [
        "generations/?since=yesterday",
        "generations/?q=a%00b",
        "export.csv?outcome=great",
        "events/?generation=1",
        "statistics/?days=0",
    ],
)
def test_a_bad_parameter_is_named(reviewer, client_of, path):
    response = client_of(reviewer).get(f"/api/audit/{path}")
    assert response.status_code == 400
    assert response.json()["detail"].startswith(path.partition("?")[2].partition("=")[0])


def test_statistics(member, reviewer, client_of):
    generate(member, attempts=[("fetch(1)", [FAULT])], cost=None)
    figures = client_of(reviewer).get("/api/audit/statistics/").json()
    assert (figures["violations"], figures["first_attempt"]) == (
        {"banned-global": 1},
        {"passed": 0, "total": 1},
    )
    assert figures["spend_by_user"] == [
        {"name": "member", "calls": 1, "tokens": 1200, "cost": None, "unpriced_calls": 1}
    ]
