import gc
import json
from collections import Counter

import pytest

from codegen import targets
from codegen.options import Options
from tests.support.samples import PACKETS, POINT

ROUNDS = 40
DESCRIBED = json.dumps([*PACKETS, {**PACKETS[1], "id": "b", "description": "<a href='x'>a link</a>"}])


def living():
    gc.collect()
    return Counter(map(type, gc.get_objects()))


@pytest.mark.parametrize(("kind", "source"), [("script", POINT), ("czml", DESCRIBED)], ids=["script", "czml"])
def test_a_verification_leaves_nothing_behind(kind, source):
    targets.verify(kind, source, Options())
    before = living()
    for _ in range(ROUNDS):
        assert targets.verify(kind, source, Options()).verified
    grown = living() - before
    assert [
        each for each, count in grown.items() if count >= ROUNDS and each.__module__.startswith("codegen")
    ] == []
