import pytest

from codegen.skills import builtin_library
from skills_app import builtin, library, revisions, schemas
from skills_app.models import EvalCase, Skill
from tests.skills.samples import save_skill, skill_file

pytestmark = pytest.mark.django_db


def bodies(**options):
    return [skill.body for skill in library.current(**options).skills]


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Starts the product with one built-in skill that has the given body."""
    path = tmp_path / "kites" / "SKILL.md"
    path.parent.mkdir()
    monkeypatch.setattr(builtin, "builtin_files", lambda: [path])

    def start(body):
        path.write_bytes(skill_file(body=body))
        builtin.sync()

    return start


def test_the_library_follows_drafts_publishing_rollback_and_disabling(events):
    save_skill(body="One")
    row = save_skill(body="Two", publish=False)
    assert (bodies(), bodies(drafts=True)) == (["One"], ["Two"])
    revisions.publish_draft(row, actor=None)
    assert bodies() == ["Two"]
    revisions.roll_back(row, row.revisions.get(number=1), actor=None)
    assert [(skill.body, skill.revision) for skill in library.current().skills] == [("One", 3)]
    revisions.set_enabled(row, False, actor=None)
    assert bodies() == bodies(drafts=True) == []
    assert [event["revision"] for event in events("skill.published")] == [1, 2, 3]
    assert events("skill.disabled") == [{"name": "kites"}]


def test_an_unchanged_library_and_schema_cost_one_query_each(synced, django_assert_num_queries):
    first = library.current(), schemas.current()
    assert [skill.hash for skill in first[0].skills] == [skill.hash for skill in builtin_library().skills]
    with django_assert_num_queries(2):
        assert (library.current(), schemas.current()) == first


def test_a_revision_cannot_be_changed_or_deleted():
    revision = save_skill().latest
    for change in (revision.save, revision.delete):
        with pytest.raises(TypeError):
            change()


def test_of_two_writers_who_loaded_the_same_version_only_one_wins():
    stale = Skill.named(save_skill(body="One").name)
    save_skill(body="Two")
    with pytest.raises(revisions.Conflict):
        revisions.revise(stale, stale.latest.content | {"body": "Three"}, actor=None, publish=True)
    assert bodies(drafts=True) == ["Two"]


def test_an_upgrade_refreshes_a_skill_that_nobody_edited(release):
    release("One")
    release("One")
    release("Two")
    assert (bodies(), Skill.named("kites").revisions.count()) == (["Two"], 2)


@pytest.mark.parametrize("publish", [True, False])
def test_an_upgrade_leaves_an_edit_until_the_built_in_text_is_restored(release, publish):
    release("One")
    save_skill(body="Mine", publish=publish)
    release("Two")
    assert bodies(drafts=True) == ["Mine"]
    builtin.restore(Skill.named("kites"), actor=None)
    release("Three")
    assert bodies() == ["Three"]


def test_an_upgrade_leaves_the_teams_skill_that_has_a_new_built_ins_name(release):
    save_skill(body="Mine")
    release("Theirs")
    assert bodies() == ["Mine"]


def test_an_upgrade_leaves_disabled_skills_disabled_and_deleted_cases_deleted(release):
    release("One")
    assert EvalCase.objects.all().delete()[0] == 20
    revisions.set_enabled(Skill.named("kites"), False, actor=None)
    release("Two")
    assert (bodies(), EvalCase.objects.count()) == ([], 0)
