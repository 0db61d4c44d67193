"""Tells the model what the user's words refer to, so that it need not retype or guess it."""

import json
from collections.abc import Sequence

from codegen.data.element_sets import ElementSet
from codegen.geo.orbits.pasted import Pasted
from codegen.geo.places.place import Site
from codegen.geo.places.sites import site_index
from codegen.geo.places.spelling import normal

MAX_LISTED = 12
MAX_NAME_WORDS = 8
RECENT_CHARACTERS = 20_000


def briefing(text: str, earlier: str, sites: Sequence[Site]) -> str:
    lines, pasted = [], Pasted(text, earlier)
    if pasted.current:
        lines.append(
            f"Pasted satellites {_listed(pasted.current)}. Do not retype their elements: the orbit "
            '{"tle":"pasted"} gives them all, and {"tle":"NUMBER"} gives one.'
        )
    if pasted.older:
        lines.append(f"Satellites pasted earlier, to pick by number only {_listed(pasted.older)}.")
    if named := _sites_in(text[-RECENT_CHARACTERS:], sites):
        listed = ", ".join(json.dumps(name, ensure_ascii=False) for name in named[-MAX_LISTED:])
        lines.append(f"Team sites, to use as place names: {listed}.")
    return "\n".join(lines)


def _listed(satellites: list[ElementSet]) -> str:
    names = ", ".join(f"{json.dumps(each.name)} ({each.number})" for each in satellites[-MAX_LISTED:])
    return f"({len(satellites)}): {names}"


def _sites_in(text: str, sites: Sequence[Site]) -> list[str]:
    index = site_index(sites)
    words = normal(text).split() if index else []
    phrases = (" ".join(words[i : i + n + 1]) for i in range(len(words)) for n in range(MAX_NAME_WORDS))
    return list(dict.fromkeys(site.name for phrase in phrases for site in index.get(phrase, ())))
