from datetime import UTC, datetime
from statistics import median

import pytest

from codegen import prompts
from codegen.options import Options
from codegen.skills import builtin_library, checks, files
from codegen.skills.library import builtin_files
from tests.skills.labelled import labelled_requests, ranking_rates
from tests.support.shared import corpus, needs_shared

LIBRARY = builtin_library()


@pytest.mark.parametrize("skill", LIBRARY.skills, ids=lambda skill: skill.name)
def test_every_example_passes_strict_verification(skill):
    assert skill.examples or skill.core or skill.addon
    assert [str(problem) for problem in checks.problems(skill, Options(ion_available=True))] == []


def test_each_skill_is_in_the_folder_of_its_name_and_within_the_budget():
    for path in builtin_files():
        skill = files.parse(path.read_bytes())
        assert skill.name == path.parent.name
        assert prompts.count_tokens(skill.body) <= Options().skill_token_budget


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("add a polygon over France", "France"),
        ("draw a red point at the Eiffel Tower", "Eiffel"),
        ("animate a satellite orbit over Europe for 24 hours", "orbit"),
        ("3d buildings coloured by height", "no tileset"),
    ],
)
def test_with_no_model_words_find_an_example_that_needs_no_network(words, shown):
    assert shown in LIBRARY.examples(words)[0].title


def test_with_no_words_the_examples_are_a_sample_of_the_skills():
    assert len({example.skill for example in LIBRARY.examples("", limit=4)}) == 4


@pytest.mark.parametrize("source", ["own", pytest.param("corpus", marks=needs_shared)])
def test_a_fitting_skill_leads_the_ranking(source):
    cases = (
        labelled_requests() if source == "own" else [(c["intent"], c["skills"]) for c in corpus("scripts")]
    )
    first, first_three = ranking_rates(LIBRARY, cases)
    assert first >= 0.8
    assert first_three >= 0.95


@pytest.mark.parametrize(("kind", "limit"), [("script", 2900), ("czml", 2200)])
def test_the_median_prompt_is_small(kind, limit):
    def size(intent):
        selection = LIBRARY.select(kind, intent, Options())
        messages = prompts.first_prompt(kind, intent, selection, Options(), now=datetime.now(UTC))
        return sum(prompts.count_tokens(message["content"]) for message in messages)

    assert median(size(intent) for intent, _ in labelled_requests()) <= limit
