"""An export that comes back after others have gone on editing."""

import json
from io import StringIO

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from skills_app import revisions, schemas
from skills_app.exchange import bundles
from skills_app.models import Skill
from tests.support.forms import send

pytestmark = pytest.mark.usefixtures("synced")


def run(*args):
    call_command(*map(str, args), "--json", stdout=(out := StringIO()))
    return {line["name"]: line["change"] for line in map(json.loads, out.getvalue().splitlines())}


def changed(*args):
    return {name: change for name, change in run(*args).items() if change != "unchanged"}


def revise(name, body, publish=True):
    skill = Skill.named(name)
    revisions.revise(skill, skill.latest.content | {"body": body}, actor=None, publish=publish)


def bodies(name):
    skill = Skill.named(name)
    return skill.published.body, skill.latest.body


@pytest.fixture
def names():
    return list(Skill.objects.values_list("name", flat=True)[:3])


@pytest.fixture
def edit(tmp_path):
    run("skills", "export", tmp_path)

    def append(name, text):
        with (tmp_path / "skills" / name / "SKILL.md").open("a") as file:
            file.write(text)

    return append


def test_only_the_file_that_was_edited_changes_anything(tmp_path, edit, names):
    theirs, drafted, mine = names
    revise(theirs, "Theirs.")
    revise(theirs, "Their draft.", publish=False)
    revise(drafted, "A draft.", publish=False)
    before = bodies(drafted)
    for text in ("Mine.", "Mine again."):
        edit(mine, text)
        assert changed("skills", "import", tmp_path) == {mine: "updated"}
    assert (bodies(theirs), bodies(drafted)) == (("Theirs.", "Their draft."), before)
    revise(mine, "Theirs, after mine.")
    assert changed("skills", "import", tmp_path) == {}


def test_a_clash_stops_the_command_until_it_is_told(tmp_path, edit, names):
    both, mine, _ = names
    revise(both, "Theirs.")
    for name in (both, mine):
        edit(name, "Mine.")
    assert changed("skills", "import", tmp_path, "--dry-run") == {both: "clash", mine: "updated"}
    with pytest.raises(CommandError, match=rf"Nothing was imported.\n{both}: Revision 2"):
        run("skills", "import", tmp_path)
    assert changed("skills", "import", tmp_path, "--clashes", "keep") == {mine: "updated"}
    assert bodies(both)[0] == "Theirs."
    assert changed("skills", "import", tmp_path, "--clashes", "replace") == {both: "updated"}
    assert bodies(both)[0].endswith("Mine.")


def test_another_copy_of_the_same_export_is_someone_elses(tmp_path, tmp_path_factory, edit, names):
    run("skills", "export", other := tmp_path_factory.mktemp("other"))
    edit(names[0], "Theirs.")
    run("skills", "import", tmp_path)
    assert changed("skills", "import", other) == {}


@pytest.mark.parametrize("replace", [False, True])
def test_the_preview_leads_with_clashes_and_keeps_theirs_unless_told(tmp_path, edit, names, editor, replace):
    mine, theirs, both = names
    for name in (theirs, both):
        revise(name, "Theirs.")
    for name in (mine, both):
        edit(name, "Mine.")
    file = SimpleUploadedFile("skills.zip", bundles.as_zip(bundles.read_path(tmp_path, "SKILL.md")))
    preview = editor.post("/admin/skills_app/skill/import/", {"file": file})
    assert [change.document.name for change, _ in preview.context["changes"]] == [both, mine]
    done = send(editor, preview, "seen", publish="", replace=[both] * replace)
    assert f"Imported: {1 + replace} changed" in done.text
    assert [bodies(name)[0].endswith("Mine.") for name in names] == [True, False, replace]


def test_the_schemas_export_carries_its_base_too(tmp_path):
    run("schema", "export", path := tmp_path / "schema.json")
    assert changed("schema", "import", path) == {}
    revisions.revise(schemas.document(), schemas.as_content({"type": "array"}), actor=None, publish=True)
    assert changed("schema", "import", path) == {}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"title": "Mine"}))
    assert changed("schema", "import", path, "--dry-run") == {"czml": "clash"}


def test_try_a_request_starts_from_the_skills_kind_and_draft(editor):
    skill = Skill.objects.filter(latest__kind="czml", latest__core=True).first()
    revise(skill.name, "Only in the draft.", publish=False)
    page = editor.get(f"/admin/skills_app/skill/{skill.pk}/change/").text
    link = BeautifulSoup(page, "html.parser").find("a", string="Try a request")["href"]
    assert not (blank := editor.get(link)).context["form"].errors
    assert "Only in the draft." in send(editor, blank, "intent", intent="an orbit").text
