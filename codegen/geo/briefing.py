"""Tells the model what the user's words refer to, so that it need not retype or guess it."""

import json
from collections.abc import Sequence

from codegen.geo.names import normal
from codegen.geo.place import Site
from codegen.geo.tle import find_element_sets

MAX_LISTED = 12
RECENT_CHARACTERS = 20_000


def briefing(pasted: str, sites: Sequence[Site]) -> str:
    lines = []
    if satellites := find_element_sets(pasted):
        listed = ", ".join(
            f"{json.dumps(satellite.name)} ({satellite.number})" for satellite in satellites[-MAX_LISTED:]
        )
        lines.append(
            f"Pasted satellites ({len(satellites)}): {listed}. Do not retype their elements: the orbit "
            '{"tle":"pasted"} gives them all, and {"tle":"NUMBER"} gives one.'
        )
    words = f" {normal(pasted[-RECENT_CHARACTERS:])} " if sites else ""
    named = [site for site in sites if any(f" {normal(n)} " in words for n in (site.name, *site.aliases))]
    if named:
        listed = ", ".join(json.dumps(site.name, ensure_ascii=False) for site in named[:MAX_LISTED])
        lines.append(f"Team sites, to use as place names: {listed}.")
    return "\n".join(lines)
