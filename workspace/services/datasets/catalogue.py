"""A conversation's datasets by name, and what models are told of them."""

from itertools import count
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from codegen.data.stored import Ingested
from workspace.models import Dataset, DatasetVersion

SUMMARISED = 8
MAX_NAME_LENGTH = 255


def current(conversation_id: UUID) -> list[DatasetVersion]:
    found = DatasetVersion.objects.filter(current_of__conversation=conversation_id)
    return list(found.select_related("dataset"))


def with_ids(ids: list[int]) -> list[DatasetVersion]:
    return list(DatasetVersion.objects.filter(id__in=ids).select_related("dataset"))


def summaries(datasets: list[DatasetVersion]) -> list[str]:
    latest = {each.dataset.name: each.summary for each in datasets if not each.error}
    return list(latest.values())[-SUMMARISED:]


def namesake(conversation_id: UUID, name: str) -> Dataset | None:
    datasets = Dataset.objects.filter(conversation=conversation_id).order_by("-created")
    return next((each for each in datasets if each.name.casefold() == name.casefold()), None)


def free_name(conversation_id: UUID, name: str) -> str:
    """`name`, or if a dataset has it, "export (2).csv" and so on."""
    names = Dataset.objects.filter(conversation=conversation_id).values_list("name", flat=True)
    taken, suffix = {each.casefold() for each in names}, PurePosixPath(name).suffix[:20]
    stem = name.removesuffix(suffix)[: MAX_NAME_LENGTH - len(suffix) - len(" (100)")]
    candidates = (f"{stem} ({number}){suffix}" if number > 1 else name for number in count(1))
    return next(each for each in candidates if each.casefold() not in taken)


def facts(found: Ingested) -> dict[str, Any]:
    """The fields of a dataset version that describe what was read."""
    return {name: getattr(found, name) for name in ("format", "rows", "skipped", "skipped_count", "summary")}
