import pytest

from codegen.geo import Geo, GeoError, Site
from codegen.geo.places import gazetteer
from codegen.geo.places.spelling import normal
from tests.geo.support import expand, expanded, fault

SITES = [Site("Station Alpha", 10, 20, 300, ("Alpha",)), Site("Lyon", 1, 2)]


@pytest.mark.parametrize(
    ("name", "kind", "longitude", "latitude"),
    [
        ("Paris", "city", 2.35, 48.85),
        ("Paris, Texas", "city", -95.56, 33.66),
        ("paris tx", "city", -95.56, 33.66),
        ("Paris, Texas, USA", "city", -95.56, 33.66),
        ("Lyon, FR", "city", 4.85, 45.75),
        ("London, ON", "city", -81.23, 42.98),
        ("Los Angeles, CA", "city", -118.24, 34.05),
        ("München", "city", 11.58, 48.14),
        ("MUNCHEN", "city", 11.58, 48.14),
        ("東京", "city", 139.69, 35.69),
        ("Москва", "city", 37.62, 55.75),
        ("Bombay", "city", 72.88, 19.07),
        ("St Petersburg", "city", 30.31, 59.94),
        ("New York", "city", -74.0, 40.71),
        ("Washington, D.C.", "city", -77.04, 38.9),
        ("Barcelona", "city", 2.16, 41.39),
        ("Venice", "city", 12.33, 45.44),
        ("Tunis", "city", 10.17, 36.82),
        ("Luxembourg, LU", "city", 6.13, 49.61),
        ("Springfield, Virginia", "city", -77.19, 38.79),
        ("Central Park, Washington", "city", -123.69, 46.97),
        ("LIMA", "city", -77.03, -12.04),
        ("JFK", "airport", -73.78, 40.64),
        ("EGLL", "airport", -0.46, 51.47),
        ("FRA", "airport", 8.54, 50.03),
        ("Heathrow", "airport", -0.46, 51.47),
        ("Heathrow, London", "airport", -0.46, 51.47),
        ("Denver Airport", "airport", -104.67, 39.86),
        ("O'Hare", "airport", -87.9, 41.98),
    ],
)
def test_points(name, kind, longitude, latitude):
    place = Geo().locate(name)
    assert place.kind == kind
    assert (place.longitude, place.latitude) == pytest.approx((longitude, latitude), abs=0.05)


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("UK", "United Kingdom"),
        ("USA", "United States"),
        ("the Netherlands", "Netherlands"),
        ("Deutschland", "Germany"),
        ("Côte d’Ivoire", "Ivory Coast"),
        ("de", "Germany"),
        ("Georgia", "Georgia"),
        ("Georgia, US", "Georgia, United States"),
        ("Washington State", "Washington, United States"),
        ("Scotland", "Scotland, United Kingdom"),
        ("Bahia", "Bahia, Brazil"),
        ("Korea, Rep.", "South Korea"),
        ("Europe", "Europe"),
        ("the Pacific", "Pacific Ocean"),
    ],
)
def test_areas(name, label):
    place = Geo().locate(name)
    assert place.label == label
    assert place.rectangle


def test_a_favourite_says_what_it_is_not():
    assert Geo().locate("Georgia").note == "Georgia (not Georgia, United States)."
    assert Geo().locate("München").note == '"München" is Munich, Bavaria, Germany.'


@pytest.mark.parametrize("name", ["Springfield", "Valencia", "San Jose", "Congo", "Newcastle", "LA"])
def test_the_candidates_of_an_ambiguous_name_can_each_be_looked_up(name):
    violation = fault({"id": "a", "position": {"$place": name}})
    assert (violation.rule, violation.path) == ("ambiguous-place", "/1/position/$place")
    labels = violation.message.partition(": ")[2].removesuffix(".").split("; ")
    assert len(labels) > 1
    assert [Geo().locate(label).label for label in labels] == labels


@pytest.mark.parametrize(
    "name",
    [
        "Eiffel Tower",
        "Mount Everest",
        "Golden Gate Bridge",
        "Kennedy Space Center",
        "Pariss",
        "Lyon, DE",
        "Yellowstone",
        "?",
    ],
)
def test_a_landmark_or_near_miss_is_unknown(name):
    with pytest.raises(GeoError, match="No place called") as raised:
        Geo().locate(name)
    assert "coordinates" in raised.value.hint


@pytest.mark.parametrize("name", ["White House", "Central Park", "Lake Geneva", "Golden Gate"])
def test_a_landmark_does_not_become_a_small_town_of_its_name(name):
    with pytest.raises(GeoError, match="may be a landmark"):
        Geo().locate(name)


def test_a_slip_gets_a_suggestion():
    assert '"Marseille"' in fault({"position": {"$place": "Marseile, FR"}}).hint


def test_team_sites_come_first_and_keep_their_height():
    geo = Geo(sites=SITES)
    assert geo.locate("alpha").degrees == [10, 20, 300]
    assert geo.locate("Lyon").kind == "site"
    assert geo.locate("Lyon, FR").kind == "city"


def test_search_completes_names_by_prominence():
    geo = Geo(sites=SITES)
    assert geo.search("lond")[0].label == "London, England, United Kingdom"
    assert geo.search("stat")[0].name == "Station Alpha"
    assert geo.search("LHR")[0].kind == "airport"
    assert [place.name for place in geo.search("Springfield", 3)] == ["Springfield"] * 3
    assert geo.search("33.9°S, 18.4")[0].degrees == [18.4, -33.9, 0]
    assert geo.search(" ") == geo.search("qqqzzz") == []


def test_the_briefing_names_only_sites_that_the_user_did():
    assert Geo(sites=SITES, pasted="fly to alpha!").briefing().endswith('"Station Alpha".')
    assert Geo(sites=SITES, pasted="the alphabet").briefing() == ""


def test_every_name_is_filed_as_python_spells_it_and_in_order():
    keys = (gazetteer.FOLDER / "names.tsv").read_bytes().splitlines()
    assert keys == sorted(keys)
    filed = {line.partition(b"\t")[0].decode() for line in keys}
    rows = (gazetteer.FOLDER / "places.tsv").read_text().splitlines()[::3]
    assert [name for row in rows if normal(name := row.partition("\t")[0]) not in filed] == []


@pytest.mark.parametrize(
    "position",
    [
        {"$place": "Lyon, FR", "height": 500},
        {"$place": {"name": "Lyon", "country": "France", "altitude": "0.5 km"}},
    ],
)
def test_a_position_with_a_height(position):
    [_, packet] = expanded({"id": "a", "position": position})
    assert packet["position"] == {"cartographicDegrees": [4.84671, 45.74846, 500]}


@pytest.mark.parametrize(
    "positions", [{"$place": ["Lyon, FR", [1, 2]]}, [{"$place": {"name": "Lyon"}}, {"$place": [1, 2]}]]
)
def test_a_line_through_places(positions):
    [_, packet] = expanded({"id": "a", "polyline": {"positions": positions}})
    assert packet["polyline"]["positions"] == {"cartographicDegrees": [4.84671, 45.74846, 0, 1, 2, 0]}


def test_notes_tell_computed_positions_from_supplied_ones():
    tower = {"id": "t", "name": "Eiffel Tower", "position": {"cartographicDegrees": [2.29, 48.86, 0]}}
    supplied = 'Supplied by the author, not computed: the coordinates of "Eiffel Tower".'
    assert expand(tower).notes == [supplied]
    assert expand(tower, {"id": "j", "position": {"$place": "Nice, FR"}}).notes == [
        'Computed from the gazetteer: "Nice, FR" is Nice, Provence-Alpes-Côte d\'Azur, France.',
        supplied,
    ]


@pytest.mark.parametrize(
    ("text", "first"),
    [("Depot 1", "North depot"), ("nd", "North depot"), ("depot 10", "East depot"), ("Lyon", "Lyon")],
)
def test_search_puts_exact_names_and_aliases_first(text, first):
    sites = [
        Site("East depot", 1, 1, 0, ("Depot 10", "Grand Lyon")),
        Site("North depot", 2, 2, 0, ("Depot 1", "ND")),
    ]
    assert Geo(sites=sites).search(text)[0].name == first
