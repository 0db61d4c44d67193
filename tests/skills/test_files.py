from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegen.skills import Skill, files
from tests.skills.samples import skill_file

CLEAN = skill_file()


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + CLEAN,
        CLEAN.replace(b"\n", b"\r\n"),
        CLEAN.replace(b"\n", b"\r"),
        b"\n\n" + CLEAN.replace(b"---\n", b"---  \n") + b"\n\n",
        skill_file(front="description: >\n  Kites and\n  gliders."),
        skill_file(front='Description: "Kites and\n  gliders."\nlicense: MIT\nmetadata:\n  tags: [a, b]'),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert files.parse(content) == Skill("kites", "script", "Kites and gliders.", "# Kites\nFly them.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# Kites", "front matter"),
        (CLEAN.decode().encode("utf-16"), "UTF-8"),
        (skill_file(front="summary: x"), "`description`"),
        (skill_file(front="description: a: b"), "line 3"),
        (skill_file(name="../kites"), "cannot be used"),
        (skill_file(body=" "), "no Markdown"),
        (skill_file(front="description: x\nkind: kml"), "script or czml"),
        (skill_file(front="description: x\ncore: perhaps"), "true or false"),
        (skill_file(front="description: x\nrequests:\n  - a: b"), "list of sentences"),
        (skill_file(front='description: "\\0"'), "not a character"),
        (skill_file(front="description: " + "[" * 600), "not valid YAML"),
        (skill_file(body="x" * files.MAX_LENGTH), "longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(files.SkillError, match=cause):
        files.parse(content)


def test_omitted_fields_keep_the_values_of_the_skill_being_replaced():
    known = {"kites": Skill("kites", "czml", "Old.", "Old.", ("fly a kite",), addon=True)}
    skill = files.parse(CLEAN, known)
    assert (skill.kind, skill.requests, skill.addon) == ("czml", ("fly a kite",), True)
    assert files.parse(skill_file(front="description: x\nrequests: []"), known).requests == ()


WORDS = st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1) | st.sampled_from(
    ["---", "no", "1"]
)


@given(WORDS, WORDS, st.lists(WORDS))
def test_a_dumped_skill_reads_back_the_same(description, body, requests):
    skill = Skill("kites", "czml", description, f"{body}\n---\n{body}", tuple(requests), core=True)
    assert files.tidy(skill) == skill


@given(st.text(":-[]{}&*!|>'\"\n ab?%\\"))
def test_any_front_matter_is_read_or_refused(front):
    with suppress(files.SkillError):
        assert files.parse(skill_file(front=front)).body


def test_examples_are_the_blocks_in_the_skills_language():
    body = "# A\n```glsl\nx\n```\n## B\n- item\n\n  ```JavaScript network\n  one\n  two\n  ```"
    [example] = Skill("s", "script", "", body).examples
    assert (example.title, example.source, example.line, example.needs_network) == ("B", "one\ntwo", 9, True)
