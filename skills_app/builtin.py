"""Loads what ships with the product, and refreshes what nobody has edited."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from django.contrib.auth.models import User
from django.db import transaction

from codegen.skills import files
from codegen.skills.library import builtin_files
from skills_app import revisions, schemas
from skills_app.models import CzmlSchema, Document, EvalCase, Revision, Skill, SkillRevision

CASES = Path(__file__).parent / "evals" / "cases.yaml"


def sync() -> None:
    seen = dict(Skill.objects.values_list("name", "builtin_digest"))
    shipped = {path.parent.name: _digest(path.read_bytes()) for path in builtin_files()}
    stale = {name: digest for name, digest in shipped.items() if seen.get(name) != digest}
    schema = schemas.document()
    schema_digest = _digest(shipped_content(schema)["text"].encode())
    if not stale and schema.builtin_digest == schema_digest:
        return
    # A conflict means that a server starting beside this one is doing the same work.
    with suppress(revisions.Conflict), transaction.atomic():
        for name, digest in stale.items():
            _refresh(Skill.named(name), digest)
        _refresh(schema, schema_digest)
        # Only at the first start, so that a case which an admin has deleted stays deleted.
        if not seen:
            EvalCase.objects.bulk_create(EvalCase(**case) for case in yaml.safe_load(CASES.read_bytes()))


def shipped_content(document: Document) -> dict[str, Any]:
    """The text that this release has for the document; empty if it has none."""
    if isinstance(document, CzmlSchema):
        from codegen.czml.schema import builtin_schema

        return schemas.as_content(builtin_schema())
    path = next((path for path in builtin_files() if path.parent.name == document.name), None)
    return SkillRevision.content_of(files.parse(path.read_bytes())) if path else {}


def restore(document: Document, *, actor: User | None) -> None:
    """Publishes the shipped text, after which the document follows upgrades again."""
    revisions.revise(
        document, shipped_content(document), actor=actor, publish=True, origin=Revision.Origin.BUILTIN
    )


def _refresh(document: Document, digest: str) -> None:
    if document.pk is None or _unedited(document):
        restore(document, actor=None)
    document.builtin_digest = digest
    document.save(update_fields=["builtin_digest"])


def _unedited(document: Document) -> bool:
    shipped = document.revisions.filter(origin=Revision.Origin.BUILTIN).first()
    return bool(shipped) and not document.has_draft and document.latest.content == shipped.content


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
