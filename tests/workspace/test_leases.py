from datetime import timedelta
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from storage import jobs
from storage.models import Job
from workspace.models import Conversation, Message

pytestmark = pytest.mark.django_db


def test_a_sweep_renews_its_own_leases_and_closes_only_those_of_others_that_ran_out():
    conversation = Conversation.objects.create(owner=User.objects.create(username="ada"))
    now = timezone.now()
    held = [Job.objects.create(kind="reply", lease=now + timedelta(seconds=left)) for left in (5, -5, 5, -5)]
    for job in held:
        Message.objects.create(conversation=conversation, job=job.id, state="streaming")
    own, stopped = {job.id for job in held[:2]}, uuid4()
    assert jobs.sweep({*own, stopped}) == own
    leases = dict(Job.objects.values_list("id", "lease"))
    due, late, alive, dead = (leases.get(job.id) for job in held)
    assert min(due, late) >= now + jobs.LEASE
    assert (alive, dead) == (held[2].lease, None)
    assert [message.state for message in conversation.messages.all()] == ["streaming"] * 3 + ["failed"]
