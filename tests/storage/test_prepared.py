from datetime import timedelta
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from storage.prepared import Prepared, create, update
from workspace.models import Conversation, Message

pytestmark = pytest.mark.django_db


@pytest.fixture
def ada():
    return User.objects.create(username="ada")


def columns(rows):
    return [{field.name: field.value_from_object(row) for field in row._meta.fields} for row in rows]


def test_it_reads_what_the_orm_reads_for_each_set_of_values(ada):
    other = User.objects.create(username="other")
    for owner in (ada, other):
        for revision in range(4):
            Conversation.objects.create(
                owner=owner, revision=revision, scene=[{"n": revision}], archived=revision == 2
            )
    rows = Conversation.objects.filter(archived=False, title="")
    # Not in the alphabetical order in which Django puts them in the SQL.
    query = Prepared(rows, "revision__gt", "owner", "created__lt")
    now = timezone.now()
    for revision, owner, before, count in [
        (0, ada, now, 2),
        (1, other, now, 1),
        (0, ada, now - timedelta(1), 0),
    ]:
        expected = rows.filter(revision__gt=revision, owner=owner, created__lt=before)
        assert columns(query.all(revision, owner.pk, before)) == columns(expected)
        assert len(expected) == count


def test_deferred_columns_load_when_used_and_values_stay_values(ada):
    stored = Conversation.objects.create(owner=ada, title="100% ' OR 1=1 --", view={"a": 1})
    query = Prepared(Conversation.objects.defer("view"), "title")
    found = query.get(stored.title)
    assert (found.get_deferred_fields(), found.view) == ({"view"}, {"a": 1})
    assert query.first("' OR 1=1 --") is None
    with pytest.raises(Conversation.DoesNotExist):
        query.get("")


def test_writes_prepare_values_as_save_does_and_touch_only_what_they_name(ada):
    one, _ = (create(Conversation(id=uuid4(), owner=ada, title=title)) for title in ("one", "two"))
    before, one.title, one.scene, one.revision = one.updated, "a\0b", [1], 9
    update(one, ["title", "scene", "updated"])
    stored = Conversation.objects.order_by("title")
    assert list(stored.values_list("title", "scene", "revision")) == [("a\ufffdb", [1], 0), ("two", [], 0)]
    assert stored[0].updated > before


def test_a_created_row_gets_its_key_and_a_limit_applies_across_a_join(ada):
    conversation = create(Conversation(owner=ada))
    made = [create(Message(conversation=conversation, text=text)) for text in ("a", "b\0", "c")]
    create(Message(conversation=create(Conversation(owner=User.objects.create(username="other")))))
    made[0].save()
    assert [message.pk for message in made] == [message.pk for message in conversation.messages.all()]
    latest = Prepared(Message.objects.values_list("text", "id").reverse(), "conversation__owner", limit=2)
    assert [text for text, _ in latest.tuples(ada.pk)] == ["c", "b\ufffd"]


def test_a_statement_means_the_same_each_time_it_runs():
    with connection.cursor() as cursor:
        for value in ("%s", "?"):
            assert cursor.execute("SELECT %s, '%%s'", [value]).fetchone() == (value, "%s")
        assert cursor.execute("SELECT %(a)s", {"a": 1}).fetchone() == (1,)
