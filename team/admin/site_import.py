"""Reads the team's sites from any file that the workspace can read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from audit.record import record
from codegen import workers
from codegen.data import DataError
from codegen.data.stored import Points, read_points
from team.models import TeamSite

MAX_SITES = 20_000
NAME_COLUMNS = ("name", "sitename", "site", "stationname", "station", "placename", "place", "title", "label")
ALIAS_COLUMNS = ("aliases", "alias", "othernames", "alternatenames")


@dataclass(frozen=True)
class Report:
    added: int
    updated: int
    skipped: list[str]


def import_sites(name: str, content: bytes, choices: Mapping[str, str], *, actor: User) -> Report:
    """Adds each named point, or moves the site that has its name. What the file omits is kept.

    Raises DataError.
    """
    try:
        dataset = workers.run(read_points, name, content, dict(choices), MAX_SITES)
    except workers.JobFailed as failure:
        raise DataError(str(failure)) from None
    found, skipped = _sites(dataset, _name_column(dataset, choices))
    if not found:
        raise DataError(f"The file has no named points. {' '.join(skipped[:3])}")
    with transaction.atomic():
        updated = 0
        for old in TeamSite.objects.all():
            if site := found.get(old.name.casefold()):
                site.pk, site.aliases, updated = old.pk, site.aliases or old.aliases, updated + 1
                site.height = old.height if site.height is None else site.height
        for site in found.values():
            site.height = site.height or 0
        columns = ["name", "latitude", "longitude", "height", "aliases", "updated"]
        TeamSite.objects.bulk_create(
            found.values(), update_conflicts=True, unique_fields=["id"], update_fields=columns
        )
        report = Report(len(found) - updated, updated, [*dataset.skipped, *skipped])
        record("site.imported", actor=actor, file=name, added=report.added, updated=updated)
    return report


def _sites(dataset: Points, name_column: str) -> tuple[dict[str, TeamSite], list[str]]:
    alias_column = _column(dataset, ALIAS_COLUMNS)
    found: dict[str, TeamSite] = {}
    skipped = []
    for number, (row, position) in enumerate(zip(dataset.records, dataset.positions, strict=True), 1):
        site = TeamSite(name=_text(row.get(name_column)), aliases=_text(row.get(alias_column or "")))
        try:
            _place(site, position)
            if found.setdefault(site.name.casefold(), site) is not site:
                raise ValidationError("An earlier one has the same name.")
        except ValidationError as error:
            skipped.append(f"Record {number} ({site.name[:40] or 'no name'}): {error.messages[0]}")
    return found, skipped


def _place(site: TeamSite, position: tuple[float, ...] | None) -> None:
    if not site.name:
        raise ValidationError("It has no name.")
    if not position:
        raise ValidationError("It is not a point.")
    padded: list[Any] = [*position, None]
    site.longitude, site.latitude, site.height = padded[:3]
    site.clean_fields(exclude=["height"])


def _name_column(dataset: Points, choices: Mapping[str, str]) -> str:
    if column := choices.get("site_name") or _column(dataset, NAME_COLUMNS):
        return column
    texts = list(
        {key: None for row in dataset.records for key, value in row.items() if isinstance(value, str)}
    )
    if len(texts) == 1:
        return texts[0]
    if not texts:
        raise DataError("The file has no column of names.")
    text = "Which column holds the sites' names?"
    options = [{"value": column, "label": column} for column in texts[:30]]
    raise DataError(text, question={"key": "site_name", "text": text, "options": options})


def _column(dataset: Points, wanted: tuple[str, ...]) -> str | None:
    plain = {re.sub(r"[\W_]", "", column).casefold(): column for column in sorted(dataset.columns)}
    return next((plain[name] for name in wanted if name in plain), None)


def _text(value: Any) -> str:
    return "" if value is None else " ".join(str(value).replace("\0", "").split())
