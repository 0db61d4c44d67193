import re

import pytest

from codegen.options import SETTABLE, setting_name
from tests.support.shared import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_generation_setting_is_documented_with_its_default():
    rows = re.findall(r"^\| `(CODEGEN_\w+)` \|(.*?)\|", (ROOT / "docs/configuration.md").read_text(), re.M)
    defaults = {setting_name(option.name): str(option.default or "").lower() for option in SETTABLE}
    assert {name: default.strip() for name, default in rows} == defaults
