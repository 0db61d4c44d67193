import io
import zipfile

import pytest
from django.core.management import CommandError

from codegen.skills import builtin_library
from skills_app import library, schemas
from skills_app.exchange import bundles
from skills_app.models import Skill
from tests.skills.samples import run_json, save_skill, skill_file
from tests.support.shared import SHARED, needs_shared

pytestmark = pytest.mark.django_db


def write(root, contents):
    for name, content in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def test_prompt_reads_one_intent_a_line(synced, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\ufeffadd a polygon over France\r\n\nqqq\n"))
    polygon, nothing = run_json("prompt", "--kind", "script")
    assert polygon["intent"] == "add a polygon over France"
    assert polygon["skills"] == polygon["ranking"][:1] == ["cesiumjs-entities"]
    assert Skill.named("cesiumjs-entities").published.body in polygon["messages"][0]["content"]
    assert nothing["skills"] == []
    assert Skill.named("cesiumjs-basics").published.body in nothing["messages"][0]["content"]


def test_a_checkout_imports_whole_with_example_problems_as_warnings(tmp_path):
    save_skill("cesiumjs-camera", requests=("take me there",))
    body = '# Camera\n```js\nimport { Viewer } from "cesium";\n```\n' + "## More\nWords.\n" * 1200
    contents = {
        "skills/cesiumjs-camera/SKILL.md": skill_file(
            "cesiumjs-camera", body, f'description: "{"A: b. " * 99}"'
        ),
        "skills/cesiumjs-camera/REFERENCE.md": b"\xff",
        "skills/kites/skill.md": skill_file(),
        "plugin/skills/kites/SKILL.md": skill_file(body="An old copy"),
        "candidates/kites/001/SKILL.md": b"An experiment",
        "node_modules/x/SKILL.md": b"not ours",
    }
    changes = {line["name"]: line for line in run_json("skills", "import", write(tmp_path, contents))}
    assert [(line["change"], line["revision"]) for line in changes.values()] == [("updated", 2), ("added", 1)]
    assert changes["cesiumjs-camera"]["warnings"][0].startswith("line 3 of the body")
    assert library.current().skills[0].requests == ("take me there",)
    assert {line["change"] for line in run_json("skills", "import", tmp_path)} == {"unchanged"}


def test_broken_files_are_all_named_and_nothing_is_imported(tmp_path):
    contents = {"a/SKILL.md": skill_file(), "b/SKILL.md": b"# No", "c/SKILL.md": skill_file(body="Other")}
    with pytest.raises(
        CommandError, match=r"b/SKILL.md: It must start.*\nc/SKILL.md: a/SKILL.md is also named"
    ):
        run_json("skills", "import", write(tmp_path, contents))
    assert not Skill.objects.exists()


def test_a_dry_run_and_a_draft_import_publish_nothing(tmp_path):
    file = write(tmp_path, {"any name.md": skill_file()}) / "any name.md"
    assert run_json("skills", "import", file, "--dry-run")[0]["change"] == "added"
    assert not Skill.objects.exists()
    run_json("skills", "import", file, "--draft")
    assert (len(library.current().skills), len(library.current(drafts=True).skills)) == (0, 1)


@pytest.mark.parametrize("target", ["folder", "all.zip"])
def test_an_export_imports_unchanged(synced, tmp_path, target):
    exported = run_json("skills", "export", tmp_path / target)
    assert len(exported) == len(builtin_library().skills)
    assert [line["change"] for line in run_json("skills", "import", tmp_path / target)] == [
        "unchanged"
    ] * len(exported)


def test_a_zip_is_refused_if_it_is_damaged_or_unpacks_past_the_limit(tmp_path):
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/SKILL.md", b" " * (bundles.MAX_BYTES + 1))
    write(tmp_path, {"cut.zip": (tmp_path / "big.zip").read_bytes()[:500]})
    for name, cause in [
        ("big.zip", "more than 30 MB"),
        ("cut.zip", "cannot be unzipped"),
        (".", "no SKILL.md"),
    ]:
        with pytest.raises(CommandError, match=cause):
            run_json("skills", "import", tmp_path / name)


@needs_shared
def test_the_official_schema_folder_imports_as_it_is(synced):
    packets = [{"id": "document", "version": "1.0"}, {"id": "a", "pointt": {}}]
    assert not schemas.current().accepts(packets)
    assert run_json("schema", "import", SHARED / "data" / "czml-schema")[0]["revision"] == 2
    assert schemas.current().accepts(packets)
