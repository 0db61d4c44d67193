import json
import re
from importlib.resources import files

import pytest

from codegen.data.element_sets import find_element_sets
from tests.geo.support import GEOSTATIONARY, ISS, MOLNIYA, OMM


@pytest.mark.parametrize("lines", [ISS, GEOSTATIONARY, MOLNIYA])
@pytest.mark.parametrize(
    "paste",
    [
        "{}\n{}".format,
        "Show this one:\r\n```\r\n  {}  \r\n  {}\r\n```\r\nfor a day".format,
        "plot {} {}.".format,
        "> {}\n> {}".format,
        lambda *lines: re.sub(" +", " ", "\n".join(lines)),
        lambda *lines: "\n".join(lines).replace(" ", "\xa0"),
        lambda *lines: json.dumps(lines),
    ],
)
def test_a_tle_survives_being_pasted(lines, paste):
    [found] = find_element_sets(paste(*lines))
    assert (found.lines, found.problem) == (lines, "")
    assert found.name == f"Satellite {int(lines[0][2:7])}"


def test_the_published_verification_set_is_read_exactly():
    lines = [
        line[:69] for line in (files("sgp4") / "SGP4-VER.TLE").read_text().splitlines() if line[0] in "12"
    ]
    found = find_element_sets("\n".join(lines))
    assert [line for each in found for line in each.lines] == lines


def test_title_lines_name_the_satellites():
    text = "\n".join(["ISS (ZARYA)   ", *ISS, *GEOSTATIONARY, "0 MOLNIYA 2-14", *MOLNIYA])
    assert [each.name for each in find_element_sets(text)] == [
        "ISS (ZARYA)",
        "Satellite 25954",
        "MOLNIYA 2-14",
    ]


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        (
            (ISS[0], ISS[1].replace("51.6439", "51.6438")),
            "Line 2 .* bad checksum: it ends in 2, but its digits give 1",
        ),
        ((ISS[0], MOLNIYA[1]), "different catalogue numbers"),
        ((ISS[0],), "Line 2 .* missing"),
        ((ISS[0][:50], ISS[1]), "Line 1 .* cut short"),
    ],
)
def test_faults_are_named(lines, problem):
    [found] = find_element_sets("\n".join(lines))
    assert re.search(problem, found.problem)


@pytest.mark.parametrize(
    "text",
    [
        f"Show these: {json.dumps([OMM, OMM])}",
        "CCSDS_OMM_VERS = 2.0\n".join(["", *["".join(f"{k} = {v} [x]\n" for k, v in OMM.items())] * 2]),
        "".join(f"<{key}>{value}</{key}>" for key, value in OMM.items()) * 2,
        "\n".join([",".join(OMM), *[",".join(map(str, OMM.values()))] * 2]),
    ],
)
def test_every_spelling_of_an_omm(text):
    found = find_element_sets(text)
    assert [(each.name, each.number, each.problem) for each in found] == [("ISS (ZARYA)", "25544", "")] * 2
    assert float(found[1].omm["MEAN_MOTION"]) == OMM["MEAN_MOTION"]
