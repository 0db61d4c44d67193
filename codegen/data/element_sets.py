"""Finds satellites' element sets, as TLE or OMM, in text that people paste or save."""

import csv
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import orjson

# Pasting often collapses runs of spaces, so fields are found by shape and put back in their columns.
_GAP = r"[ \t\xa0]"
_POWER = r"[+-]?\d{5}[ +-]\d"
FIRST_LINE = re.compile(
    rf"(?<![\w.])1{_GAP}+(\w{{1,5}}?)([UCS]?){_GAP}+(?:(\d{{5}}[A-Z]{{0,3}}){_GAP}+)?"
    rf"(\d\d[ \d]{{3}}\.\d{{8}}){_GAP}+([+0-]?\.\d{{8}}){_GAP}+({_POWER}){_GAP}+({_POWER})"
    rf"{_GAP}+(?:(\d){_GAP}+|(\d){_GAP}(?=\d{{5}}))?(\d{{1,5}})(?![\w.])"
)
_ANGLE = rf"{_GAP}+(\d{{1,3}}\.\d{{4}})"
SECOND_LINE = re.compile(
    rf"[\s\"',`>]{{1,40}}2{_GAP}+(\w{{1,5}}){_ANGLE}{_ANGLE}{_GAP}+(\d{{7}}){_ANGLE}{_ANGLE}"
    rf"{_GAP}+(\d{{1,2}}\.\d{{8}}){_GAP}*(\d{{1,6}})(?![\w]|\.\d)"
)
#: Every sound TLE has this, and it is far quicker to search for than a whole line.
EPOCH_AND_DECAY = re.compile(rf"\.\d{{8}}{_GAP}+[+0-]?\.\d{{8}}")
LOOSE_FIRST_LINE = re.compile(r"(?<![\w.])1[ \t\xa0]+(\w{1,5})[UCS][ \t\xa0]+\d{5}")
OMM_FIELD = re.compile(r"^[ \t]*([A-Z_]{4,24})[ \t]*=[ \t]*([^\r\n\[]*)|<([A-Z_]{4,24})>([^<]*)<", re.M)
OMM_REQUIRED = (
    "EPOCH",
    "MEAN_MOTION",
    "ECCENTRICITY",
    "INCLINATION",
    "RA_OF_ASC_NODE",
    "ARG_OF_PERICENTER",
    "MEAN_ANOMALY",
)
OMM_USED = ("OBJECT_NAME", "NORAD_CAT_ID", *OMM_REQUIRED, "BSTAR")
MAX_NAME_LENGTH = 40


@dataclass(frozen=True)
class ElementSet:
    """One satellite: a TLE's two `lines`, or else the fields of an `omm`."""

    name: str
    number: str
    lines: tuple[str, ...] = ()
    omm: Mapping[str, Any] = field(default_factory=dict)
    #: Why it cannot be used, or "".
    problem: str = ""

    def to_json(self) -> dict[str, Any]:
        """The value of an `$orbit` that gives this satellite."""
        return {"tle": list(self.lines)} if self.lines else {"omm": dict(self.omm)}

    def to_text(self) -> str:
        """A three-line TLE, or one line of JSON with only the fields that are used."""
        if self.lines:
            return "\n".join([f"0 {self.name}", *self.lines])
        fields = json.dumps({key: self.omm[key] for key in OMM_USED if key in self.omm})
        # A brace in a name would hide the object from `_omm_json`.
        return "{" + fields[1:-1].replace("{", "\\u007b").replace("}", "\\u007d") + "}"


def find_element_sets(text: str) -> list[ElementSet]:
    """Every TLE (two or three lines) and OMM (JSON, XML, KVN or CSV) in `text`, faulty ones included."""
    found = list(_tles(text))
    if "MEAN_MOTION" in text:
        omms = _omm_json(text) or [(len(text), fields) for fields in _omm_tagged(text) or _omm_csv(text)]
        found += [(end, from_omm(fields)) for end, fields in omms]
    # They are ordered by where they end, so that an OMM comes after any TLE lines that it quotes.
    return [element_set for _, element_set in sorted(found, key=lambda pair: pair[0])]


def satellites_in(text: str) -> str:
    """The sound element sets in `text` and nothing else, as text that gives the same satellites again.

    Several results can be joined by newlines.
    """
    if "MEAN_MOTION" not in text and not EPOCH_AND_DECAY.search(text):
        return ""
    return "\n".join(each.to_text() for each in find_element_sets(text) if not each.problem)


def from_omm(fields: Mapping[str, Any]) -> ElementSet:
    omm = {key.upper(): value for key, value in fields.items() if value not in ("", None)}
    number = str(omm.get("NORAD_CAT_ID", ""))
    name = str(omm.get("OBJECT_NAME", f"Satellite {number}")).strip()
    missing = ", ".join(key for key in OMM_REQUIRED if key not in omm)
    return ElementSet(name, number, omm=omm, problem=missing and f"The OMM of {name} lacks {missing}.")


def _tles(text: str) -> Iterator[tuple[int, ElementSet]]:
    """Each TLE, with its place in the text."""
    starts = sorted({m.start() for pattern in (FIRST_LINE, LOOSE_FIRST_LINE) for m in pattern.finditer(text)})
    previous_end = 0
    for start in starts:
        first = FIRST_LINE.match(text, start)
        second = first and SECOND_LINE.match(text, first.end())
        number = text[start : start + 20].split()[1].rstrip("UCS").lstrip("0") or "0"
        name = _name_before(text[max(previous_end, start - 200) : start]) or f"Satellite {number}"
        if first and second:
            lines = _in_columns(first, second)
            yield start, ElementSet(name, number, lines, problem=_line_problem(name, lines))
            previous_end = second.end()
        else:
            line = 2 if first else 1
            problem = f"Line {line} of the TLE of {name} is missing, cut short or has a malformed field."
            yield start, ElementSet(name, number, problem=problem)


def _name_before(text: str) -> str:
    """The title line of a three-line set, as opposed to a sentence that leads up to the TLE."""
    lines = text.rstrip(" \t>").splitlines(keepends=True)
    if not lines or not lines[-1].endswith(("\n", "\r")):
        return ""
    title = lines[-1].rpartition(": ")[2].strip().strip("`\"',[> \t\xa0").removeprefix("0 ")
    prose = len(title) > MAX_NAME_LENGTH or title.endswith((":", "?"))
    return "" if prose else title


def _in_columns(first: re.Match[str], second: re.Match[str]) -> tuple[str, str]:
    number, grade, launch, epoch, decay, jerk, drag, model, other_model, tail = first.groups("")
    same, tilt, node, shape, perigee, anomaly, motion, turns = second.groups()
    return (
        f"1 {number:>5}{grade:1} {launch:8} {epoch} {decay:>10} {jerk:>8} {drag:>8} "
        f"{model or other_model:1} {tail:>5}",
        f"2 {same:>5} {tilt:>8} {node:>8} {shape} {perigee:>8} {anomaly:>8} {motion:>11}{turns:>6}",
    )


def _line_problem(name: str, lines: tuple[str, str]) -> str:
    for line in lines:
        total = sum(int(char) if char.isdigit() else char == "-" for char in line[:68]) % 10
        if str(total) != line[68]:
            return (
                f"Line {line[0]} of the TLE of {name} has a bad checksum: "
                f"it ends in {line[68]}, but its digits give {total}."
            )
    if lines[0][2:7] != lines[1][2:7]:
        return f"The two lines of the TLE of {name} have different catalogue numbers."
    return ""


def _omm_json(text: str) -> list[tuple[int, dict[str, Any]]]:
    """Each flat JSON object that is an OMM, with where it ends."""
    found = []
    for match in re.finditer(r"\{[^{}]*\}", text):
        try:
            found.append((match.end(), orjson.loads(match[0])))
        except orjson.JSONDecodeError:
            continue
    return [(end, fields) for end, fields in found if "MEAN_MOTION" in fields]


def _omm_tagged(text: str) -> list[dict[str, Any]]:
    """KVN and XML. A field that comes round again starts the next satellite."""
    found: list[dict[str, Any]] = [{}]
    for match in OMM_FIELD.finditer(text):
        key, value = match[1] or match[3], (match[2] or match[4] or "").strip()
        if key == "COMMENT":
            continue
        if key in found[-1]:
            found.append({})
        found[-1][key] = value
    return [fields for fields in found if "MEAN_MOTION" in fields]


def _omm_csv(text: str) -> list[dict[str, Any]]:
    lines = text.splitlines()
    header = next((index for index, line in enumerate(lines) if "MEAN_MOTION" in line), 0)
    try:
        rows = list(csv.DictReader(lines[header:]))
    except csv.Error:
        return []
    return [{key: value for key, value in row.items() if key} for row in rows if row.get("MEAN_MOTION")]
