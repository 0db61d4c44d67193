from tools import rules_reference


def test_the_page_is_up_to_date():
    page = rules_reference.PAGE.read_text(encoding="utf-8")
    assert page == rules_reference.render(), "Run `python -m tools.rules_reference`."


def test_rule_ids_are_unique():
    ids = [rule.id for rules in rules_reference.SECTIONS.values() for rule in rules]
    assert sorted(ids) == sorted(set(ids))
