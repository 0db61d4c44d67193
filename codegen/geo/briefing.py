"""Tells the model what the user's words refer to, so that it need not retype or guess it."""

import json
from collections.abc import Sequence

from codegen.geo.names import normal
from codegen.geo.place import Site
from codegen.geo.sites import site_index
from codegen.geo.tle import find_element_sets

MAX_LISTED = 12
MAX_NAME_WORDS = 8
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
    if named := _sites_in(pasted[-RECENT_CHARACTERS:], sites):
        listed = ", ".join(json.dumps(name, ensure_ascii=False) for name in named[-MAX_LISTED:])
        lines.append(f"Team sites, to use as place names: {listed}.")
    return "\n".join(lines)


def _sites_in(text: str, sites: Sequence[Site]) -> list[str]:
    index = site_index(sites)
    words = normal(text).split() if index else []
    phrases = (" ".join(words[i : i + n + 1]) for i in range(len(words)) for n in range(MAX_NAME_WORDS))
    return list(dict.fromkeys(site.name for phrase in phrases for site in index.get(phrase, ())))
