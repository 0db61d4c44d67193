import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from skills_app import library, schemas
from skills_app.exchange import bundles
from skills_app.models import EvalCase, Skill
from tests.skills.samples import MISTAKEN_BODY, POINT, admin_url, generation, save_skill, skill_file

pytestmark = pytest.mark.django_db


def edit(client, row, body, button="publish", **fields):
    form = {
        "kind": "script",
        "description": "Kites.",
        "body": body,
        "version": row.version,
        button: "",
        **fields,
    }
    url = admin_url("skill_change", row.pk) if row.pk else admin_url("skill_add")
    return client.post(url, form, follow=True)


def words(response):
    return " ".join(re.sub(r"<[^>]*>", " ", response.text).split())


def test_saving_makes_a_revision_and_shows_violations_at_their_lines(editor, events):
    page = edit(editor, Skill(), MISTAKEN_BODY.replace("\n", "\r\n"), "draft", name="kites", note="First go")
    assert [problem.line for problem in page.context["problems"]] == [6]
    assert "flyToo" in words(page).partition("Line 6")[2]
    latest = Skill.named("kites").latest
    assert (latest.body, latest.author, latest.note) == (MISTAKEN_BODY, "edith", "First go")
    assert events("skill.revised")[0]["note"] == "First go"
    assert library.current().skills == []


def test_a_czml_violation_is_placed_on_its_line(editor):
    body = '```json\n[{"id": "document", "version": "1.0"},\n{"id": "a",\n"pointt": {}}]\n```'
    page = editor.post(admin_url("skill_preview"), {"kind": "czml", "body": body})
    assert [problem.line for problem in page.context["problems"] if "pointt" in problem.message] == [4]


def test_the_preview_keeps_html_as_text(editor):
    body = "<script>x</script> ![i](https://a.test/i.png) [l](javascript:x)\n```html\n<img src=x>\n```"
    html = editor.post(admin_url("skill_preview"), {"body": body}).text
    assert not re.search(r'<script|<img|href="javascript', html)


def test_a_second_editor_is_told_and_keeps_their_text(editor):
    opened = Skill.named(save_skill().name)
    save_skill(body="Theirs")
    page = edit(editor, opened, "Mine")
    assert "has changed since you opened it" in page.text
    assert (Skill.named("kites").latest.body, page.context["form"]["body"].value()) == ("Theirs", "Mine")
    edit(editor, opened, "Mine", version=page.context["form"]["version"].value())
    assert [revision.body for revision in opened.revisions.all()] == ["Mine", "Theirs", "# Kites"]


def test_a_new_skill_cannot_take_an_existing_name(editor):
    save_skill()
    assert "already a skill named kites" in edit(editor, Skill(), "Mine", name="kites").text


def test_history_has_figures_a_diff_and_rollback(editor):
    save_skill(body="One")
    row = save_skill(body="Two")
    for outcome in ({}, {"ran": False}, {"rule": "unknown-member"}, {}):
        generation(editor.user, skill=("kites", 1), **outcome)
    page = words(editor.get(admin_url("skill_history", row.pk), {"from": 2, "to": 1}))
    assert "4 75% of 4 67% of 3 unknown-member × 1" in page
    assert "- Two + One" in page
    for version, published in ((row.version - 1, "Two"), (row.version, "One")):
        editor.post(admin_url("skill_act", row.pk), {"rollback": 1, "version": version})
        assert Skill.named("kites").published.body == published


def test_try_a_request_shows_published_or_draft_text(editor):
    save_skill(body="Published words", requests=("fly a kite",))
    save_skill(body="Draft words", requests=("fly a kite",), publish=False)
    ask = {"intent": "fly a kite and gliders", "kind": "script"}
    assert "Published words" in editor.post(admin_url("skill_try"), ask).text
    page = words(editor.post(admin_url("skill_try"), {**ask, "drafts": "on"}))
    assert re.search(r"kites Used 2 \d\.\d\d kite, .* tokens .*Draft words", page)


def test_requests_that_matched_nothing_are_listed(editor):
    generation(editor.user, "<b>zeppelins</b>")
    generation(editor.user, "a found kite", skill=("kites", 1))
    page = editor.get(admin_url("skill_unmatched")).text
    assert "&lt;b&gt;zeppelins" in page
    assert "a found kite" not in page


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "not JSON"), ('{"type": 5}', "invalid"), ('{"$ref": "https://schemas.test/a.json"}', "remote")],
)
def test_an_unusable_schema_cannot_be_saved(synced, editor, text, cause):
    row = schemas.document()
    form = {"schema": text, "version": row.version, "publish": ""}
    assert (
        cause in editor.post(admin_url("czmlschema_change", row.pk), form).context["form"].errors["schema"][0]
    )
    assert row.revisions.count() == 1


def test_a_schema_edit_and_its_rollback_apply_at_once(synced, editor, events):
    row, before = schemas.document(), schemas.current().hash
    form = {"schema": '{"type": "array"}', "version": row.version, "publish": ""}
    editor.post(admin_url("czmlschema_change", row.pk), form)
    assert schemas.current().accepts([5])
    editor.post(admin_url("czmlschema_act", row.pk), {"rollback": 1, "version": schemas.document().version})
    assert schemas.current().hash == before
    assert len(events("schema.published")) == 3


def test_an_import_is_previewed_and_previewed_again_if_someone_edits_meanwhile(editor):
    def confirm(preview):
        answer = {"packed": preview.context["packed"], "seen": preview.context["seen"], "publish": ""}
        return editor.post(admin_url("skill_import"), answer)

    save_skill(body="Old")
    preview = editor.post(
        admin_url("skill_import"), {"file": SimpleUploadedFile("a.md", skill_file(body="New"))}
    )
    assert "- Old + New" in words(preview)
    save_skill(body="Meanwhile")
    preview = confirm(preview)
    assert Skill.named("kites").published.body == "Meanwhile"
    confirm(preview)
    assert Skill.named("kites").published.body == "New"


def test_a_reviewer_turns_a_generation_into_a_case_and_a_draft_example_once(log_in):
    row, reviewer = save_skill(), log_in("rev", "reviewer")
    source, runner_up = f"// ```\n{POINT}", save_skill("balloons").name
    id = generation(log_in("ada").user, "a red\nkite", skill=("kites", 1), also=[runner_up], source=source)
    for name in ("case", "example") * 2:
        response = reviewer.post(reverse(f"skills:{name}-from-generation", args=[id]) + "?user=ada")
        assert response.url == reverse("audit:generation", args=[id]) + "?user=ada"
    row.refresh_from_db()
    assert EvalCase.objects.get().request == "a red\nkite"
    assert [(e.title, e.source) for e in row.latest.as_skill().examples] == [("a red kite", source)]
    assert (row.published.number, row.latest.number) == (1, 2)


def test_only_a_verified_generation_becomes_an_example(editor):
    for id in (generation(editor.user, rule="no-eval", source="eval()"), generation(editor.user)):
        editor.post(reverse("skills:example-from-generation", args=[id]))
    assert [example.source for example in Skill.named("team-script-examples").latest.as_skill().examples] == [
        POINT
    ]


@pytest.mark.parametrize(("role", "status"), [((), 403), (("skill editor",), 404)])
def test_others_cannot_use_a_members_generation(log_in, role, status):
    id, client = generation(log_in("ada").user), log_in("bob", *role)
    for name in ("case", "example"):
        assert client.post(reverse(f"skills:{name}-from-generation", args=[id])).status_code == status


def test_a_reviewer_cannot_open_any_of_the_pages(log_in):
    row, reviewer = save_skill(), log_in("rev", "reviewer")
    lists = "changelist add preview export try unmatched import".split()  # noqa: SIM905
    urls = [admin_url(f"skill_{name}") for name in lists]
    urls += [admin_url(f"skill_{name}", row.pk) for name in ("change", "history", "act")]
    urls += [admin_url(name) for name in ("czmlschema_import", "evalrun_start", "evalcase_changelist")]
    assert {reviewer.post(url).status_code for url in urls} == {403}


def test_a_skill_is_exported_and_disabled_from_its_page(editor):
    chosen = {"_selected_action": save_skill().pk}
    download = editor.post(admin_url("skill_changelist"), {**chosen, "action": "export"}).content
    assert list(bundles.read_file("a.zip", io.BytesIO(download), "*")) == ["skills/kites/SKILL.md"]
    editor.post(admin_url("skill_changelist"), {**chosen, "action": "disable"})
    assert library.current().skills == []
