"""The satellites that the user has pasted, now and earlier, and which of them a name picks."""

from codegen.data.element_sets import ElementSet, find_element_sets
from codegen.geo.places.spelling import normal

EVERY_ONE = {"", "pasted", "all", "true", "tle", "user", "above"}


class Pasted:
    def __init__(self, text: str = "", earlier: str = "") -> None:
        self._recent, self._earlier = find_element_sets(text), find_element_sets(earlier)
        repasted = set(map(_identity, self._recent))
        kept = [each for each in self._earlier if _identity(each) not in repasted]
        #: Every element set, oldest first, except earlier ones of a satellite that was pasted again.
        self.all = kept + self._recent
        #: The satellites that "pasted" means, and those that only a name or number picks.
        self.current = _latest(self._recent or kept)
        self.older = _latest(kept) if self._recent else []

    def called(self, name: str) -> list[ElementSet]:
        """The satellites with this name or number or, failing that, with these words in their names."""
        key = normal(name)
        if key in EVERY_ONE:
            return self.current
        groups = _latest(self._recent), _latest(self._earlier)
        exact = [
            [s for s in g if key == normal(s.name) or key.lstrip("0") == normal(s.number)] for g in groups
        ]
        partial = [s for group in groups[::-1] for s in group if f" {key} " in f" {normal(s.name)} "]
        newest = {_identity(each): each for each in self.all}
        return _latest([newest[_identity(each)] for each in exact[0] or exact[1] or partial])


def _identity(satellite: ElementSet) -> str:
    return satellite.number or satellite.name


def _latest(satellites: list[ElementSet]) -> list[ElementSet]:
    """Of several pastes of one satellite the last counts, because it may correct an earlier one."""
    return list({_identity(each): each for each in satellites}.values())
