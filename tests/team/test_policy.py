from datetime import timedelta

import pytest

from codegen.options import SETTABLE, Options
from codegen.origins import url_problem
from team import checks, policy
from team.models import TeamPolicy
from workspace.chat.tools import TOOLS

PAGE = "/admin/team/teampolicy/"


def save(admin, **changes):
    """Submits the form as the page shows it, with some fields changed."""
    shown = {field.name: field.value() for field in admin.get(PAGE).context["adminform"].form}
    values = {name: value for name, value in (shown | changes).items() if value is not None}
    return admin.post(PAGE, values, follow=True)


def test_the_policy_knows_the_workspaces_tools():
    assert set(policy.TOOLS) == set(TOOLS)


def test_reading_the_policy_is_one_query(db, django_assert_num_queries, settings):
    with django_assert_num_queries(1):
        assert policy.current().options == settings.CODEGEN_OPTIONS


def test_overrides_apply_are_shown_and_recorded_and_can_be_dropped(admin, settings, events):
    settings.CODEGEN_OPTIONS = Options(max_attempts=2)
    assert "<strong>2</strong> (CODEGEN_MAX_ATTEMPTS)" in admin.get(PAGE).text
    page = save(admin, max_attempts=5, reviewer_approval="on", approval_hours=0.5).text
    assert "<strong>5</strong> (set here; CODEGEN_MAX_ATTEMPTS is 2)" in page
    rules = policy.current()
    assert (rules.options.max_attempts, rules.reviewer_approval) == (5, True)
    assert rules.approval_ttl == timedelta(minutes=30)
    changed = {
        "CODEGEN_MAX_ATTEMPTS": [None, 5],
        "reviewer_approval": [False, True],
        "approval_hours": [24, 0.5],
    }
    assert events("policy.changed") == [{"changes": changed}]
    save(admin, max_attempts="")
    assert policy.current().options.max_attempts == 2


def test_zero_no_and_nothing_are_overrides_and_survive_another_save(admin, settings, events):
    settings.CODEGEN_OPTIONS = Options(extra_instructions="Be brief.", allowed_origins=("https://a.test",))
    save(admin, max_skills=0, allow_numeric_index="False", extra_instructions="None", allowed_origins="none")
    save(admin)
    assert policy.current().options == Options(max_skills=0, allow_numeric_index=False)
    assert len(events("policy.changed")) == 1


def test_the_storage_quota_is_set_in_gigabytes_and_read_in_bytes(admin):
    assert policy.current().storage_quota == 10_000_000_000
    save(admin, storage_gigabytes=0.25)
    assert policy.current().storage_quota == 250_000_000
    save(admin, storage_gigabytes="")
    assert policy.current().storage_quota is None


def test_every_option_can_be_overridden(admin):
    assert {option.name for option in SETTABLE} <= set(admin.get(PAGE).context["adminform"].form.fields)


def test_tools_follow_the_environment_until_they_are_changed(admin, settings):
    settings.ENABLED_CESIUM_TOOLS = ["flyTo", " generateCzml"]
    save(admin)
    assert (TeamPolicy.load().enabled_tools, policy.current().enabled_tools) == (
        None,
        {"flyTo", "generateCzml"},
    )
    save(admin, enabled_tools=[])
    assert policy.current().enabled_tools == frozenset()


def test_origins_are_tidied_and_base_maps_allow_their_own(admin):
    tiles = "https://{s}.tiles.test/{z}/{x}/{y}.png"
    save(
        admin,
        allowed_origins="HTTPS://Models.test/,\r\nb.test:8443",
        base_maps=f"\r\nStreets | {tiles} | © Us",
    )
    save(admin)
    rules = policy.current()
    assert rules.options.allowed_origins == (
        "https://models.test",
        "https://b.test:8443",
        "https://*.tiles.test",
    )
    assert rules.base_maps == [policy.BUNDLED_MAP, {"name": "Streets", "url": tiles, "credit": "© Us"}]
    assert url_problem("https://a.tiles.test/1/2/3.png", rules.options) is None


@pytest.mark.parametrize(
    "change",
    [
        {"max_attempts": 0},
        {"min_skill_score": "nan"},
        {"approval_hours": 0},
        {"cost_budget": -1},
        {"storage_gigabytes": -1},
        {"storage_gigabytes": 1e300},
        {"requests_per_minute": 0},
        {"allowed_origins": "*"},
        {"allowed_origins": "https://a.test/tiles"},
        {"allowed_origins": "https://a.test;script-src"},
        {"base_maps": "Streets | https://a.test/map.png"},
        {"base_maps": "Streets | https://a.test;x/{z}/{x}/{y}"},
        {"base_maps": "natural earth | https://a.test/{z}/{x}/{y}"},
    ],
    ids=str,
)
def test_a_bad_value_is_refused_at_its_field(admin, change):
    before = policy.current()
    assert list(save(admin, **change).context["adminform"].form.errors) == list(change)
    assert policy.current() == before


def test_mistaken_tools_and_origins_in_the_environment_get_hints(settings):
    settings.ENABLED_CESIUM_TOOLS = ["flyto"]
    settings.CODEGEN_OPTIONS = Options(allowed_origins=("https://a.test/tiles", "https://b.test"))
    assert [problem.id for problem in checks.variables()] == ["team.unknown-tool", "team.origin"]
