from datetime import timedelta
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from workspace.jobs import sweeper
from workspace.models import Conversation, Generation, Message
from workspace.services.changes import LEASE

pytestmark = pytest.mark.django_db

RUNNING = {Generation: {"status": "running", "layer": uuid4()}, Message: {"state": "streaming"}}


@pytest.mark.parametrize("table", RUNNING)
def test_a_sweep_renews_its_own_leases_and_closes_only_those_of_others_that_ran_out(table):
    conversation = Conversation.objects.create(owner=User.objects.create(username="ada"))
    now = timezone.now()
    rows = [
        table.objects.create(
            conversation=conversation, job=uuid4(), lease=now + timedelta(seconds=left), **RUNNING[table]
        )
        for left in (5, -5, 5, -5)
    ]
    own, stopped = {row.job for row in rows[:2]}, uuid4()
    assert sweeper.sweep({*own, stopped}) == own
    due, late, alive, dead = (table.objects.get(pk=row.pk).lease for row in rows)
    assert min(due, late) >= now + LEASE
    assert (alive, dead) == (rows[2].lease, None)
