"""The rules in force: the environment's, as overridden in the admin."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

from django.conf import settings

from codegen.options import SETTABLE, Options
from codegen.origins import origin_of
from codegen.targets import TARGETS
from team.models import TeamPolicy
from team.people import sessions

#: Each tool, and what it does in words for people.
TOOLS = {
    **{target.tool.name: target.tool.purpose for target in TARGETS.values()},
    "flyTo": "move the camera",
    "setClock": "set the clock",
    "setLighting": "set the lighting",
    "setBaseMap": "change the base map",
    "listEntities": "list what is on the globe",
    "setLayer": "show, hide or remove a layer",
}
# This base map ships with the globe, so it has no URL.
BUNDLED_MAP = {"name": "Natural Earth", "url": "", "credit": "Natural Earth"}
# The pattern is strict, because origins are written into the globe's Content-Security-Policy.
ORIGIN = re.compile(r"(https?://)?(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*(:\d{1,5})?/?", re.I | re.A)


@dataclass(frozen=True)
class Policy:
    options: Options
    #: None enables every tool.
    enabled_tools: frozenset[str] | None
    base_maps: list[dict[str, str]]
    reviewer_approval: bool
    approval_ttl: timedelta
    #: How many bytes each member may store. None is no limit.
    storage_quota: int | None


def current() -> Policy:
    return effective(TeamPolicy.load())


def effective(row: TeamPolicy) -> Policy:
    overrides = {
        option.name: row.overrides[option.name] for option in SETTABLE if option.name in row.overrides
    }
    options = replace(settings.CODEGEN_OPTIONS, **overrides)
    origins = [*options.allowed_origins, *(tile_origin(base_map["url"]) for base_map in row.base_maps)]
    tools = settings.ENABLED_CESIUM_TOOLS if row.enabled_tools is None else row.enabled_tools
    return Policy(
        options=replace(options, allowed_origins=tuple(dict.fromkeys(origins))),
        enabled_tools=None if tools is None else frozenset(map(str.strip, tools)),
        base_maps=[BUNDLED_MAP, *row.base_maps],
        reviewer_approval=row.reviewer_approval,
        approval_ttl=timedelta(hours=row.approval_hours),
        storage_quota=None if row.storage_gigabytes is None else round(row.storage_gigabytes * 10**9),
    )


def announce() -> None:
    """Has every open page, in every process, read the policy again once this transaction commits."""
    sessions.tell(sessions.EVERYONE, {"type": "relay", "frame": '{"type":"policy"}'})


def is_origin(text: str) -> bool:
    return bool(ORIGIN.fullmatch(text))


def tile_origin(template: str) -> str:
    """The origin of a tile URL, where `{s}` stands for any subdomain; empty if it is not a web address."""
    return origin_of(template.replace("://{s}.", "://*.")) or ""
