"""Answers the `geo` calls that a replay makes and the record lacks, as when no browser has run the script."""

from typing import Any

from audit import documents
from audit import models as recorded
from codegen.geo import Geo
from team import sites
from workspace import rows
from workspace.errors import Conflict
from workspace.models import Generation
from workspace.services import geography


def answer(listed: recorded.Listing, *, function: str, args: list[Any]) -> str:
    """As JSON. It is not stored: the record keeps what the script was told when it ran for its owner."""
    record = documents.whole(
        listed, recorded.Event.objects.of(listed.id, "generation.").exclude(type="generation.computed")
    )
    if listed.kind != "script" or not record["artifact"]:
        raise Conflict("This generation has no script to replay.")
    if generation := Generation.objects.filter(pk=listed.pk).first():
        # Or a reviewer could read any of the member's files through this.
        named = [
            upload
            for upload in rows.UPLOADS.all(generation.conversation_id)
            if _is_named(upload.name, record)
        ]
        geo = geography.geo_of(generation, named)
    else:
        geo = Geo(sites=sites.current(), pasted=record["intent"] or "", now=listed.created)
    return geography.compute(geo, function, args)[0]


def _is_named(file: str, record: dict[str, Any]) -> bool:
    stem, script = file.rpartition(".")[0].casefold(), record["artifact"].casefold()
    return any(f"{quote}{name}{quote}" in script for name in (file.casefold(), stem) for quote in "\"'`")
