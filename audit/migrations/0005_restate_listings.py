"""Brings the listings and totals in line with what their events now mean. No event changes.

A failure on the globe counts until a success is reported, and bad news after a verdict of "good" puts a
generation back in the queue.
"""

import json

from django.db import migrations
from django.db.models import F, Q


def restate(apps, schema_editor):
    database = schema_editor.connection.alias
    events, generations, tallies = (
        apps.get_model("audit", name).objects.using(database) for name in ("Event", "Generation", "Tally")
    )
    news = events.filter(type__in=["generation.ran", "generation.rated", "review.recorded"]).order_by("seq")
    ran = events.filter(type="generation.ran").values("generation_id")
    affected = generations.filter(Q(review="good") | Q(globe_ok=None, id__in=ran))
    for id in list(affected.values_list("id", flat=True)):
        row = generations.get(pk=id)
        was_unreported = row.globe_ok is None
        for type, facts in news.filter(generation_id=id).values_list("type", "facts"):
            facts = json.loads(facts)
            if type == "generation.ran" and was_unreported:
                row.globe_ok = bool(facts.get("ok"))
            is_bad = not facts.get("ok") if type == "generation.ran" else facts.get("rating") == "down"
            row.reopened = type != "review.recorded" and (row.reopened or is_bad)
        row.reopened = row.reopened and row.review == "good"
        if was_unreported and row.globe_ok is not None and row.uses_model and row.origin != "eval":
            cell = {"measure": "globe", "key": "passed" if row.globe_ok else "failed", "day": row.day}
            tallies.get_or_create(**cell, defaults={"value": 0})
            tallies.filter(**cell).update(value=F("value") + 1)
        row.priority = priority(row)
        row.save(update_fields=["globe_ok", "reopened", "priority"])


def priority(row):
    is_judged = row.review and not row.reopened
    if is_judged or row.erased or row.origin == "eval" or row.outcome in ("proposed", "running"):
        return None
    failed = row.outcome in ("failed", "error") or row.globe_ok is False
    return 4 * row.broke_policy + 2 * (row.rating == "down") + failed


class Migration(migrations.Migration):
    dependencies = [("audit", "0004_reopened")]
    operations = [migrations.RunPython(restate)]
