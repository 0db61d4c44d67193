"""Changes to eval cases, recorded."""

from django.db import transaction
from django.forms import model_to_dict

from audit.record import Actor, record
from skills_app.models import EvalCase


@transaction.atomic
def save(case: EvalCase, *, actor: Actor) -> None:
    case.save()
    record("eval.case_saved", actor=actor, case=model_to_dict(case))


@transaction.atomic
def delete(case: EvalCase, *, actor: Actor) -> None:
    record("eval.case_deleted", actor=actor, case=model_to_dict(case))
    case.delete()
