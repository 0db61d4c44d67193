"""TLE and OMM files. Their rows have no geometry: "$each" gives each its orbit."""

import re

from codegen.data.element_sets import find_element_sets
from codegen.data.readers.rows import Rows

LINE = re.compile(r"(?:^|\r)\s?1 +\w{1,5}[UCS]? +\d{5}", re.M)


def read_satellites(text: str) -> Rows | None:
    rows = Rows("TLE")
    for number, found in enumerate(find_element_sets(text), 1):
        place = f"Element set {number}"
        if found.problem:
            rows.skip(f"{place}:", found.problem.removesuffix("."))
        else:
            elements = dict(zip(("line1", "line2"), found.lines, strict=False)) or found.omm
            rows.add(place, {"name": found.name, "number": found.number, **elements}, None)
    return rows if rows.records or rows.skipped else None
