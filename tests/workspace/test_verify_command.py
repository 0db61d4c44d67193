import json

import pytest
from django.core.management import call_command

from codegen.options import Options
from team.models import TeamSite
from tests.support.samples import PACKETS
from workspace.management.commands import verify

pytestmark = pytest.mark.django_db
HEADER, POINT = PACKETS


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(files, *flags):
        for name, content in files.items():
            if content is not None:
                (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            call_command("verify", *flags, *files)
            status = 0
        except SystemExit as stop:
            status = stop.code
        lines = capsys.readouterr().out.splitlines()
        return status, [json.loads(line) for line in lines] if "--json" in flags else lines

    return run


def test_one_line_for_each_file(run):
    files = {"a.js": "\ufeffviewer.render();\r\n", "b.CZML": json.dumps(PACKETS)}
    files["c.json"] = json.dumps({"description": "A point", "czml": PACKETS})
    clean = {"verified": True, "violations": [], "warnings": []}
    assert run(files, "--json", "--strict") == (
        0,
        [
            {"file": name, **clean, "entity_count": count}
            for name, count in zip(files, [None, 1, 1], strict=True)
        ],
    )


def test_strict_turns_warnings_into_violations(run):
    files = {"a.js": "\nviewer.entities.clear();"}
    status, [own] = run(files, "--json")
    strict_status, [generated] = run(files, "--json", "--strict")
    assert (status, own["verified"], strict_status, generated["verified"]) == (0, True, 1, False)
    assert own["warnings"] == generated["violations"]
    assert generated["violations"][0].keys() >= {"rule", "message", "hint", "line"}


@pytest.mark.parametrize(
    ("name", "content", "status", "cause"),
    [
        ("gone.js", None, 2, "No such file"),
        ("notes.txt", "a", 2, "not a script or a CZML file"),
        ("wide.js", "viewer.render();".encode("utf-16"), 1, "not UTF-8"),
        ("huge.czml", b" " * 101, 1, "larger than"),
    ],
)
def test_a_file_that_cannot_be_read_does_not_stop_the_rest(run, monkeypatch, name, content, status, cause):
    monkeypatch.setattr(verify, "MAX_BYTES", 100)
    found, [bad, good] = run({name: content, "good.js": "viewer.render();"}, "--json")
    assert (found, bad["verified"], good["verified"]) == (status, False, True)
    assert cause in bad["violations"][0]["message"]


def test_the_teams_settings_and_sites_apply(run, settings):
    settings.CODEGEN_OPTIONS = Options(max_code_length=5)
    TeamSite.objects.create(name="Depot Nine", longitude=1, latitude=2)
    at_site = json.dumps([HEADER, POINT | {"position": {"$place": "Depot Nine"}}])
    _, [script, document] = run({"a.js": "viewer.render();", "b.czml": at_site}, "--json", "--strict")
    assert ([found["rule"] for found in script["violations"]], document["violations"]) == (
        ["script-size"],
        [],
    )


def test_text_output_cannot_drive_the_terminal(run):
    status, lines = run({"a.js": 'Cesium.Color.fromCssColorString("\\x1b[2J");'}, "--strict")
    assert (status, lines[0]) == (1, "a.js: refused")
    assert lines[1].startswith('  line 1: "?[2J" is not a CSS colour')
