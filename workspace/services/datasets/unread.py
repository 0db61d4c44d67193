"""Reads the files that format 1 stored as bytes alone. It runs after a migration, in its transaction."""

import sys
from collections.abc import Sequence
from typing import Any

from django.apps.registry import Apps

from codegen import workers
from codegen.data import DataError
from codegen.data.stored import ingest
from storage.packing import Packed, pack
from workspace.services.datasets import catalogue

UNREADABLE = (
    "This file can no longer be read. {cause} Its layers still show, and it can be downloaded or replaced."
)


def read_all(*, using: str, apps: Apps | None = None, plan: Sequence[Any] = (), **_: Any) -> None:
    """A file that cannot be read is tried again after each later upgrade, whose reader may do better."""
    if not (apps and plan):
        return
    try:
        unread = apps.get_model("workspace", "DatasetVersion").objects.using(using).filter(table=None)
    except LookupError:
        return
    contents = apps.get_model("storage", "Content").objects.using(using)
    for id in list(unread.values_list("id", flat=True)):
        row = unread.filter(id=id)
        version = row.select_related("dataset", "original").get()
        name, original = version.dataset.name, version.original
        print(f"Reading the stored file {id} into a table...", file=sys.stderr)
        data = Packed(original.hash, original.size, bytes(original.gzipped)).unpack()
        try:
            found = workers.run(ingest, name, data, version.choices)
        except (DataError, workers.JobFailed) as error:
            row.update(error=UNREADABLE.format(cause=error))
        else:
            table = pack(found.table)
            contents.get_or_create(hash=table.hash, defaults={"size": table.size, "gzipped": table.gzipped})
            row.update(table=table.hash, error="", **catalogue.facts(found))
