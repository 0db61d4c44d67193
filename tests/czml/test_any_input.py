"""Verification never raises, and what it says can be stored."""

import copy
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegen.czml import verify_czml
from tests.czml.cases import OPTIONS, WORKING, packets

DOCUMENTS = [packets(text) for text in WORKING.values()]
ODD = [
    None,
    True,
    0,
    -1,
    1e300,
    -1e300,
    1e-300,
    2**64,
    "",
    "\0",
    "#",
    "/",
    "document",
    [],
    {},
    [[]],
    [{}],
    [None],
]


def places(node):
    for key in range(len(node)) if isinstance(node, list) else node if isinstance(node, dict) else ():
        yield node, key
        yield from places(node[key])


def mutate(chance):
    """A working document with a few values replaced, removed or renamed, using parts of another."""
    document = copy.deepcopy(chance.choice(DOCUMENTS))
    donors = list(places(chance.choice(DOCUMENTS)))
    for _ in range(chance.randint(1, 3)):
        holder, key = chance.choice(list(places(document)) or [([0], 0)])
        donor, name = chance.choice(donors)
        value = copy.deepcopy(chance.choice([donor[name], chance.choice(ODD), [holder[key]]]))
        action = chance.random()
        if action < 0.15:
            del holder[key]
        else:
            holder[name if action < 0.4 and isinstance(holder, dict) and isinstance(name, str) else key] = (
                value
            )
    return json.dumps(document)


def check(text, strict):
    verdict = verify_czml(text, OPTIONS, strict=strict)
    assert bool(verdict.artifact) == verdict.verified
    for violation in verdict.violations + verdict.warnings:
        assert b"\0" not in str(violation).encode()


@pytest.mark.parametrize("seed", range(4))
def test_damaged_documents(seed):
    chance = random.Random(seed)
    for _ in range(150):
        check(mutate(chance), strict=seed % 2 == 0)


@given(st.text(st.characters()), st.booleans())
def test_any_text(text, strict):
    check(text, strict)


@given(
    st.recursive(st.none() | st.floats() | st.text(), lambda v: st.lists(v) | st.dictionaries(st.text(), v))
)
def test_any_json(value):
    check(json.dumps([{"id": "document", "version": "1.0"}, value]), strict=True)
