import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegen.options import Options
from codegen.skills import Library, Match, Skill

SKILLS = [
    Skill("basics", "script", "Smoke and clouds.", "Always.", core=True),
    Skill("smoke", "script", "Smoke plumes.", "Use ParticleSystem.", ("a volcano erupting", "烟雾效果")),
    Skill("scans", "script", "A point cloud of buildings.", "Colour a tileset.", ("edificios",)),
    Skill("crowds", "script", "Thousands of markers.", "Use a collection."),
    Skill("orbits", "script", "Satellite orbits.", "Call geo.", addon=True),
    Skill("walls", "czml", "Smoke screens and walls.", "Use wall."),
]
LIBRARY = Library(SKILLS)


def names(matches):
    return [match.skill.name for match in matches]


@pytest.mark.parametrize(
    ("intent", "first"),
    [
        ("volcanoes that erupt", "smoke"),
        ("particle", "smoke"),
        ("SMOKE", "smoke"),
        ("somke", "smoke"),
        ("biuldings", "scans"),
        ("pointcloud", "scans"),
        ("color it", "scans"),
        ("edifícios", "scans"),
        ("添加烟雾", "smoke"),
        ("50k ships", "crowds"),
        ("20,000 meteors", "crowds"),
    ],
)
def test_a_request_finds_its_skill(intent, first):
    assert names(LIBRARY.select("script", intent, Options()).ranking) == [first]


@pytest.mark.parametrize("intent", ["", "the of and", "3000 metres", "smile"])
def test_a_request_that_matches_nothing_still_gets_the_core(intent):
    selection = LIBRARY.select("script", intent, Options())
    assert (selection.ranking, selection.matches, selection.core) == ([], [], SKILLS[:1])


def test_the_limit_and_the_threshold_choose_from_the_ranking():
    def used(**options):
        return names(LIBRARY.select("script", "smoke plumes near buildings", Options(**options)).matches)

    assert used() == ["smoke"]
    assert used(max_skills=2) == ["smoke", "scans"]
    assert used(max_skills=2, min_skill_score=2) == ["smoke"]
    assert used(max_skills=0) == []


def test_an_addon_joins_without_taking_a_place():
    selection = LIBRARY.select("script", "smoke plumes seen from satellite orbits", Options())
    assert (names(selection.ranking), names(selection.addons)) == (["smoke"], ["orbits"])
    assert (
        LIBRARY.select("script", "smoke plumes of a volcano erupting, by satellite", Options()).addons == []
    )


def test_a_match_names_its_terms():
    [match] = LIBRARY.select("script", "the volcano, please, with a particle", Options()).ranking
    assert match.terms == ("volcano", "particle")


@pytest.mark.parametrize("skills", [[], [Skill("x", "script", "", "")]])
def test_an_empty_library_matches_nothing(skills):
    assert Library(skills).select("script", "smoke", Options()).ranking == []
    assert Library(skills).examples("smoke") == []


def test_the_matcher_can_be_replaced():
    library = Library(SKILLS, matcher=lambda skills: lambda intent: [Match(skills[0], 5.0)])
    assert names(library.select("script", "smoke", Options()).matches) == ["crowds"]


@given(st.text(st.characters()))
def test_any_request_gets_an_ordered_ranking(intent):
    scores = [match.score for match in LIBRARY.select("script", f"smoke {intent}", Options()).ranking]
    assert scores
    assert scores == sorted(scores, reverse=True)
