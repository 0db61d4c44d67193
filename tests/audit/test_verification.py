import contextlib
import io
import json
from pathlib import Path

import pytest
from django.core import serializers
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.utils import timezone

from audit import chain
from audit.attachments import attach
from audit.erasure import Scope, erase
from audit.models import Attachment, Event, Listing, SearchText, Tally
from audit.record import record
from audit.review import verdicts
from audit.review.exports import export
from audit.verification import Broken, verify
from storage.models import Content, drop_unused
from tests.audit.stories import generate

pytestmark = pytest.mark.django_db
sqlite_only = pytest.mark.skipif(connection.vendor != "sqlite", reason="about SQLite's own storage")


def sql(*statements):
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def audit(*args):
    out = io.StringIO()
    call_command("audit", *args, stdout=out)
    return out.getvalue()


def fault(known=None):
    with pytest.raises(Broken) as raised:
        verify(known)
    return raised.value


@pytest.fixture
def history(member, other, reviewer):
    """Records 1 to 8 are the member's generation, 9 to 15 the other's, then a review, chat and a login."""
    first = generate(member, "a polygon over Zanzibar", globe=True)
    generate(other, "an orbit over Quito")
    verdicts.add(first, reviewer=reviewer, verdict="poor", comment="misses Pemba")
    record("chat.message", actor=member, text="what about Mafia Island")
    record("account.login", actor=member, address="127.0.0.1")
    return first


def test_an_empty_record_verifies_and_so_does_its_head():
    head = json.loads(audit("verify", "--json"))["head"]
    record("account.login")
    assert json.loads(audit("--json", "verify", "--head", head))["ok"] is True


@pytest.mark.parametrize(
    "change",
    [
        "at = '2020-01-01 00:00:00'",
        "day = '2020-01-01'",
        "type = 'attempt.started'",
        "actor_id = 99",
        "actor_name = 'someone'",
        "generation_id = NULL",
        "conversation_id = generation_id",
        "facts = replace(facts, '0.002', '0.001')",
        "content = replace(content, 'RED', 'TAN')",
        "content = ''",
        "content = '', digest = ''",
        "hash = digest",
        "seq = 99",
        pytest.param("at = 'never'", marks=sqlite_only),
        pytest.param("generation_id = 'x'", marks=sqlite_only),
        pytest.param("facts = x'00'", marks=sqlite_only),
    ],
)
def test_the_first_altered_record_is_named(history, change):
    sql(f"UPDATE audit_event SET {change} WHERE seq = 5")
    assert fault().seq == 5


def test_removed_content_is_named_before_a_later_fault(history):
    sql("UPDATE audit_event SET content = '' WHERE seq = 5", "DELETE FROM audit_event WHERE seq = 12")
    assert fault().seq == 5


@pytest.mark.parametrize("seq", [1, 7, 17])
def test_a_missing_record_is_named(history, seq):
    sql(f"DELETE FROM audit_event WHERE seq = {seq}")
    assert str(fault()) == f"Record {seq} is missing."


def test_a_cut_tail_shows_against_an_earlier_head_even_after_more_is_written(history):
    head = verify().head
    sql("DELETE FROM audit_event WHERE seq >= 17")
    assert fault(head).seq == 17
    record("account.login")
    record("account.logout")
    assert fault(head).seq == 18


def test_the_chain_cannot_be_continued_without_the_key(history, settings):
    key, settings.AUDIT_KEY = settings.AUDIT_KEY, "a guess"
    with pytest.raises(chain.WrongKey), transaction.atomic():
        record("account.login")
    head = chain.Head(*Event.objects.values_list("seq", "hash").latest("seq"))
    [forged] = Event.objects.bulk_create(chain.seal([("account.login", {})], head, timezone.now()))
    assert "AUDIT_KEY" in str(fault())
    settings.AUDIT_KEY = key
    assert fault().seq == forged.seq


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            "UPDATE audit_generation SET user_name = 'someone' WHERE seq = 9",
            "(record 9) was altered: user_name",
        ),
        ("UPDATE audit_generation SET priority = NULL WHERE seq = 9", "priority"),
        ("UPDATE audit_generation SET title = 'harmless' WHERE seq = 1", "title"),
        ("DELETE FROM audit_generation WHERE seq = 9", "(record 9) is not listed"),
        ("UPDATE audit_generation SET seq = -1 WHERE seq = 9", "(record 9) is not listed"),
        ("UPDATE audit_searchtext SET terms = ' ' WHERE seq = 9", "search terms"),
        ("INSERT INTO audit_searchtext (seq, terms) VALUES (99, ' ghost ')", "does not have"),
        ("UPDATE audit_tally SET value = 1 WHERE measure = 'user.cost'", "total of user.cost"),
        ("DELETE FROM audit_tally WHERE measure = 'model.tokens'", "total of model.tokens"),
        pytest.param(
            "INSERT INTO audit_search (audit_search, rowid, terms) VALUES ('delete', 9, 'quito')",
            "search index",
            marks=sqlite_only,
        ),
        pytest.param(
            "UPDATE audit_event SET generation_id = '{' || generation_id || '}' WHERE seq = 2",
            "(record 2) is not listed",
            marks=sqlite_only,
        ),
    ],
)
def test_what_the_pages_show_cannot_be_altered_unnoticed(history, change, words):
    sql(change)
    assert words in str(fault())


def test_the_command_reports_a_fault_and_fails(history):
    sql("DELETE FROM audit_event WHERE seq = 3")
    out = io.StringIO()
    with pytest.raises(CommandError, match="Record 3 is missing") as raised:
        call_command("audit", "verify", "--json", stdout=out)
    assert json.loads(out.getvalue()) == {"ok": False, "record": 3, "error": "Record 3 is missing."}
    assert raised.value.returncode == 1


def test_the_record_survives_a_dump_a_load_and_another_time_zone(history, settings):
    head, models = verify().head, (Event, Listing, SearchText, Tally)
    dump = serializers.serialize("json", [row for model in models for row in model.objects.all()])
    sql(*(f"DELETE FROM {model._meta.db_table}" for model in models))
    for row in serializers.deserialize("json", dump):
        row.save()
    settings.TIME_ZONE = "Pacific/Kiritimati"
    assert verify(head).head == head


def stored_text():
    return str([list(model.objects.values_list()) for model in (Event, Listing, SearchText)]).lower()


def test_erasing_a_user_takes_their_words_and_leaves_the_facts_and_the_chain(history):
    head = verify().head
    result = json.loads(audit("erase", "--user", "member", "--yes", "--json"))
    assert result == {"ok": True, "generations": 1, "other_events": 1, "erased": 8}
    assert [word for word in ("zanzibar", "pemba", "mafia", "quito") if word in stored_text()] == ["quito"]
    kept = Listing.objects.get(pk=history.pk)
    assert (kept.erased, kept.outcome, kept.review, kept.cost) == (True, "verified", "poor", 0.002)
    assert verify(head).erased == 8
    assert sum(event.data["count"] for event in Event.objects.filter(type="audit.erased")) == 8


def test_what_a_user_searched_for_in_an_export_is_erased(history, member):
    export(Listing.objects.all(), "csv", actor=member, filters={"q": "zanzibar", "kind": "czml"})
    erase(Scope(user_id=member.pk))
    assert Event.objects.get(type="audit.exported").data["filters"] == {"kind": "czml"}
    assert "zanzibar" not in stored_text()


def test_a_removed_users_content_can_still_be_erased(history, member):
    member.delete()
    audit("erase", "--user", "member", "--yes")
    assert "zanzibar" not in stored_text()


def test_erasing_by_age_takes_whole_generations_and_nothing_newer(history):
    erase(Scope(before=Event.objects.get(seq=9).at))
    assert [word for word in ("zanzibar", "pemba", "mafia", "quito") if word in stored_text()] == [
        "mafia",
        "quito",
    ]
    verify()


def test_what_is_added_after_an_erasure_is_erased_by_the_next(history, member, reviewer):
    erase(Scope(user_id=member.pk))
    verdicts.add(history, reviewer=reviewer, verdict="good", comment="Zanzibar after all")
    verify()
    assert erase(Scope(user_id=member.pk)) == 1
    assert "zanzibar" not in stored_text()
    verify()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--user", "member"], "1 generations and 1 other events for good. Add --yes"),
        (["--yes"], "Give --before"),
        (["--user", "nobody", "--yes"], "no user named 'nobody'"),
        (["--user", "", "--older-than", "0", "--yes"], "no user named ''"),
        (["--before", "01/02/2026", "--yes"], "YYYY-MM-DD"),
        (["--older-than", "-1", "--yes"], "whole number"),
    ],
)
def test_an_unclear_erasure_erases_nothing(history, args, message):
    with pytest.raises(CommandError, match=message):
        audit("erase", *args)
    assert verify().erased == 0


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE audit_event SET content = replace(content, 'RED', 'TAN') WHERE seq = 5",
        "UPDATE audit_event SET content = '' WHERE seq = 17",
        "UPDATE audit_event SET content = '{}' WHERE seq = 17",
        "UPDATE audit_generation SET title = 'harmless' WHERE seq = 1",
    ],
)
@pytest.mark.django_db(transaction=True)
def test_erasure_does_not_hide_tampering(history, member, change):
    sql(change)
    before = str(fault())
    with contextlib.suppress(Broken):
        erase(Scope(user_id=member.pk))
    assert str(fault()) == before


def test_an_erasure_record_cannot_be_stretched_over_more(history, other):
    erase(Scope(user_id=other.pk))
    sql(
        "UPDATE audit_event SET content = '' WHERE seq = 17",
        "UPDATE audit_event SET facts = replace(facts, '15]]', '17]]') WHERE type = 'audit.erased'",
    )
    assert "(audit.erased) was altered" in str(fault())


@sqlite_only
@pytest.mark.django_db(transaction=True)
def test_erased_words_are_gone_from_the_database_files(history, member, other):
    for number in range(30):
        generate(member if number % 2 else other, f"{'zanzibar' if number % 2 else 'quito'} {number}")
    erase(Scope(user_id=member.pk))
    database = Path(connection.settings_dict["NAME"])
    stored = b"".join(path.read_bytes() for path in database.parent.glob(f"{database.name}*")).lower()
    assert b"quito" in stored
    assert b"anzibar" not in stored
    verify()


@pytest.mark.parametrize("replacement", [None, b"damaged", Content.of("other text").gzipped])
def test_the_chain_covers_attached_content(db, replacement):
    event = record("generation.exported", text=attach("long " * 30_000))
    assert (len(event.content) < 21_000, Event.objects.get(seq=event.seq).data) == (
        True,
        {"text": "long " * 30_000},
    )
    verify()
    if replacement:
        Content.objects.update(gzipped=replacement)
    else:
        Attachment.objects.all().delete()
        drop_unused()
    assert fault().seq == event.seq


def test_a_key_is_redacted_from_attached_content(db, settings):
    settings.AI_API_KEY = "12345678"
    text = json.dumps({"number": 1.12345678, "pad": "x" * 100_000, "key": "12345678"})
    data = record("x", text=attach(text), value=attach(text, is_json=True)).data
    assert ("12345678" in data["text"], data["value"]["key"], data["value"]["number"]) == (
        False,
        "[redacted]",
        1.12345678,
    )
