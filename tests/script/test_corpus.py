import pytest

from codegen.script import verify_script
from tests.script.case_files import OPTIONS
from tests.support.shared import corpus, needs_shared

pytestmark = needs_shared
JUDGED = [case for case in corpus("scripts") + corpus("guards") if case["expect"] in ("verified", "refused")]


@pytest.mark.parametrize("case", JUDGED, ids=lambda case: case["id"])
def test_verdict(case):
    verdict = verify_script(case["code"], OPTIONS)
    assert verdict.verified == (case["expect"] == "verified"), verdict.violations


@pytest.mark.parametrize("case", corpus("script-mistakes"), ids=lambda case: case["id"])
def test_a_mistake_is_named_and_its_fix_verifies(case):
    assert any(case["token"] in v.message for v in verify_script(case["code"], OPTIONS).violations)
    assert verify_script(case["fixed"], OPTIONS).violations == ()
