import io
import json
from uuid import uuid4

from django.core.management import call_command
from django.urls import reverse

from audit.record import record_all
from codegen.skills import Skill
from skills_app import models, revisions

POINT = "viewer.entities.add({ position: Cesium.Cartesian3.fromDegrees(2, 48), point: { pixelSize: 9 } });"
MISTAKEN_BODY = f"# Kites\n\n## A kite\n```js\n{POINT}\nviewer.camera.flyToo({{}});\n```"


def skill_file(name="kites", body="# Kites\nFly them.", front="description: Kites and gliders."):
    return f"---\nname: {name}\n{front}\n---\n\n{body}\n".encode()


def save_skill(name="kites", body="# Kites", *, publish=True, kind="script", **fields):
    row = models.Skill.named(name)
    content = models.SkillRevision.content_of(Skill(name, kind, "Kites and gliders.", body, **fields))
    revisions.revise(row, content, actor=None, publish=publish)
    return row


def admin_url(name, *args):
    return reverse(f"admin:skills_app_{name}", args=args)


def run_json(*args):
    call_command(*map(str, args), "--json", stdout=(output := io.StringIO()))
    return [json.loads(line) for line in output.getvalue().splitlines()]


def generation(user, intent="a kite", *, skill=None, also=(), source=POINT, rule=None, ran=True):
    """Records a generation that passed at once or, with a `rule`, broke it and failed."""
    used = [{"name": skill[0], "revision": skill[1], "hash": "", "score": 2, "core": False}] if skill else []
    used += [{"name": name, "revision": 1, "hash": "", "score": 1, "core": False} for name in also]
    violations = [{"rule": rule, "message": "No.", "hint": ""}] if rule else []
    proposal = {"kind": "script", "words": intent, "intent": intent, "origin": "direct", "uses_model": True}
    events = [
        ("generation.proposed", proposal),
        ("generation.matched", {"skills": used, "matched": bool(used), "schema": None}),
        ("attempt.judged", {"number": 1, "source": source, "verified": not rule, "violations": violations}),
        ("generation.finished", {"outcome": "failed" if rule else "verified"}),
    ]
    record_all(
        events + [("generation.ran", {"ok": ran})] * (not rule), actor=user, generation=(id := uuid4())
    )
    return id
