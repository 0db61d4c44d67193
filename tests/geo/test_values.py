"""What holds for every computed value, and the typed parts of results."""

import subprocess
import sys

import pytest

from codegen.geo import Geo, registry
from codegen.geo.adapters.czml.drafts import WANTED
from codegen.geo.results import Legend, LegendEntry
from codegen.skills import builtin_library
from tests.geo.support import NOW, expand, points_file
from tests.geo.uploads import STATIONS
from tests.support.shared import ROOT


@pytest.mark.parametrize("value", registry.VALUES, ids=lambda value: value.name)
def test_every_value_is_taught_by_a_skill_and_documented(value):
    uses = [("czml", value.key)] * bool(value.fields) + [("script", f"geo.{value.name}")] * bool(
        value.typescript
    )
    assert uses
    assert set(value.fields) <= WANTED.keys()
    for kind, spelling in uses:
        assert any(spelling in skill.body for skill in builtin_library().skills if skill.kind == kind)
        assert spelling in (ROOT / "docs/computed-values.md").read_text()


NEW_VALUE = """
from codegen.geo.results import Feature, Result
from codegen.geo.spec import Keys
from codegen.geo.value import Value

VALUE = Value("pole", lambda call: Result([Feature(position=[0, 90, 0])]), Keys("$pole"), ("position",), "ts")
"""
USE = """
import sys
from codegen.geo import Geo, values
values.__path__.append(sys.argv[1])
print(Geo().expand([{"position": {"$pole": True}}]).packets, Geo().answer("pole", [True])["latitude"])
"""


def test_a_new_module_is_enough_for_documents_and_scripts(tmp_path):
    (tmp_path / "pole.py").write_text(NEW_VALUE)
    done = subprocess.run([sys.executable, "-c", USE, tmp_path], capture_output=True, text=True, cwd=ROOT)
    assert done.stdout == "[{'position': {'cartographicDegrees': [0, 90, 0]}}] 90\n", done.stderr


def test_scales_give_their_legends_as_data_and_as_notes():
    point = {
        "color": {"$scale": "x", "colors": ["blue", "white", "red"], "log": True},
        "pixelSize": {"$scale": "type", "range": {"wind": 4}},
    }
    expansion = expand({"$each": "rows.csv", "point": point}, files=STATIONS)
    ramp = LegendEntry("1", "#0000ff"), LegendEntry("", "#ffffff"), LegendEntry("5", "#ff0000")
    assert expansion.legends == [
        Legend("x", "colour", ramp, "logarithmic"),
        Legend("type", "size", (LegendEntry("wind", 4),), "categories"),
    ]
    assert expansion.notes[:2] == ["Colour by x: from 1 (#0000ff) to 5 (#ff0000).", 'Size by type: "wind" 4.']
    answer = Geo(files=STATIONS).answer_text("data", ["rows.csv", {"size": "x"}])
    assert answer.notes == ["Size by x: from 1 (6) to 5 (24)."]


def test_passes_are_a_table_that_agrees_with_the_links():
    orbit = {"walker": "2/2/1", "over": "Oslo", "access": "Oslo"}
    expansion = expand({"id": "s", "name": "Sat", "position": {"$orbit": orbit}})
    [table] = expansion.tables
    links = [packet["availability"] for packet in expansion.packets if "polyline" in packet]
    assert (table.name, table.columns) == ("passes", ("satellite", "site", "start", "stop"))
    for name, spans in zip(("Sat 1-1", "Sat 2-1"), links, strict=True):
        assert [f"{row[2]}/{row[3]}" for row in table.rows if row[:2] == (name, "Oslo")] == spans


def test_a_column_called_note_is_not_taken_for_a_note():
    rows = [{"id": "a", "t": f"2031-01-0{day}", "x": day, "y": 0, "note": "private"} for day in (1, 2)]
    answer = Geo(now=NOW, files=points_file(rows, time_column="t")).answer_text("tracks", ["rows.csv"])
    assert ("private" in answer.text, answer.notes) == (True, [])
