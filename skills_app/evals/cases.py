"""Changes to eval cases, recorded."""

from uuid import UUID

from django.db import transaction
from django.forms import model_to_dict

from audit.record import Actor, record
from skills_app.models import EvalCase


@transaction.atomic
def save(case: EvalCase, *, actor: Actor, source: UUID | None = None) -> None:
    """`source` is the generation that it was made from, which erasure follows."""
    case.save()
    record("eval.case_saved", actor=actor, case_id=case.pk, source=source, case=model_to_dict(case))


@transaction.atomic
def delete(case: EvalCase, *, actor: Actor) -> None:
    record("eval.case_deleted", actor=actor, case_id=case.pk, case=model_to_dict(case))
    case.delete()
