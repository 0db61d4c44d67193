import json
import shutil
import subprocess
import sys

import pytest

from tests.support import first_release, heavy, released, services
from tests.support.samples import BLUE_POINT, POINT
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Installation, Server
from tests.support.shared import ROOT

#: It can be read only with the answer to a question. Without that, it is unreadable.
UNCLEAR = 'name,location\nnear,"10.5, 20.5"'
ORBIT = json.dumps([heavy.HEADER, {"id": "a", "position": {"$orbit": {"altitude": 500}}, "point": {}}])
KILLED_BEFORE_RECORDING = """
import os
from django.db.migrations.recorder import MigrationRecorder
record = MigrationRecorder.record_applied
MigrationRecorder.record_applied = (
    lambda self, app, name: os.kill(os.getpid(), 9) if name == os.environ["AT"] else record(self, app, name)
)
from config.cli import main
main()
"""


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=services.NEEDED)])
def database(request):
    if request.param == "sqlite":
        yield {}
    else:
        with services.Postgres() as postgres:
            yield {"DATABASE_URL": postgres.create("upgraded"), "PATH": services.SEARCH_PATH}


def test_the_first_releases_scenes_open_with_their_undo_and_redo(database, tmp_path):
    server = Server(tmp_path, database)
    subprocess.run([sys.executable, "-m", first_release.__name__], env=server.env, cwd=ROOT, check=True)
    with server:
        ada, path = server.client("ada"), f"conversations/{first_release.CONVERSATION}"

        def after(op):
            ada.call(f"{path}/scene", op=op)
            return ada.read(path)["scene"]

        scenes = [after(op) for op in ["redo"] * 2 + ["undo"] * 4]
        assert scenes == [first_release.scene(count) for count in (3, 4, 3, 2, 1, 0)]
        assert ada.get(f"/api/generations/{first_release.LAYERS[0]}/artifact/").text == POINT


def kill_migration(data, name, source=ROOT):
    env = {**data.env, "AT": name, "PYTHONPATH": str(source)}
    dying = Installation(data.data_dir, env, (sys.executable, "-c", KILLED_BEFORE_RECORDING))
    assert dying.command("audit", "verify").returncode == -9


def test_a_first_start_that_is_killed_while_it_migrates_can_be_run_again(database, tmp_path):
    data = Installation(tmp_path, database)
    for name in ("0001_initial", "0002_saved_scenes", "0002_search_index"):
        kill_migration(data, name)
    assert data.command("audit", "verify").returncode == 0


@pytest.mark.parametrize("name", ["0001_initial", "0002_saved_scenes", "0003_drop_stack_columns"])
def test_a_folder_where_format_1_was_killed_while_it_migrated_opens(tmp_path, name):
    (old := tmp_path / "old").mkdir()
    released.program(released.FORMAT_1, old)
    kill_migration(data := Installation(tmp_path / "data"), name, old)
    done = data.command("audit", "verify")
    assert done.returncode == 0, done.stderr


def everything(client, conversation):
    snapshot = client.read(f"conversations/{conversation}")
    shown = [snapshot[key] for key in ("scene", "uploads", "messages", "can_undo", "can_redo", "view")]
    for id in (generation["id"] for generation in snapshot["generations"]):
        artifact = client.get(f"/api/generations/{id}/artifact/").text
        shown += [client.read(f"generations/{id}"), artifact, client.read(f"audit/generations/{id}")]
    return shown


def narrowed(new, old):
    """`new` without the fields that format 1 did not have."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: narrowed(value, old[key]) for key, value in new.items() if key in old}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [narrowed(*pair) for pair in zip(new, old, strict=True)]
    return new


def history(client, conversation):
    """Every scene that undo and redo reach. It ends where it began."""
    path, scenes = f"conversations/{conversation}", []
    start = client.read(path)["scene"]
    for op in ("redo", "undo"):
        while client.read(path)[f"can_{op}"]:
            client.call(f"{path}/scene", op=op)
            scenes.append(client.read(path)["scene"])
    for _ in range(scenes[::-1].index(start)):
        client.call(f"{path}/scene", op="redo")
    return scenes


def test_what_format_1_wrote_opens_whole_and_can_be_erased(database, tmp_path):
    (tmp_path / "old").mkdir()
    program = released.program(released.FORMAT_1, tmp_path / "old")
    with (
        ScriptedModel(POINT, POINT) as model,
        Server(tmp_path / "data", model.env() | database, program) as old,
    ):
        old.add_users({"ada": "member", "bo": "member"})
        ada, bo, admin = map(old.client, ("ada", "bo", "admin"))
        layer = ada.generate("the confidential site in Zürich")
        conversation, geo = layer["conversation"], f"generations/{layer['id']}/geo"
        path = f"conversations/{conversation}"
        ada.upload(conversation, "sites.csv", "name,lat,lon\nfirst,1,2").raise_for_status()
        ada.upload(conversation, "sites.csv", heavy.table(2000) + "\nconfidential,1,2").raise_for_status()
        answered = {"files": {"file": ("odd.csv", UNCLEAR)}, "data": {"choices": '{"order": "latitude"}'}}
        ada.post(f"/api/{path}/uploads/", **answered).raise_for_status()
        ada.call(f"{path}/sources", kind="script", source="oops(")
        orbit = ada.call(f"{path}/sources", kind="czml", source=ORBIT)
        ada.call(f"{path}/sources", kind="script", source=BLUE_POINT, origin="edit", revises=layer["layer"])
        for op in ("hide", "remove", "undo"):
            ada.call(f"{path}/scene", op=op, layer=orbit["layer"])
        ada.call(f"generations/{orbit['id']}/outcome", build=1, ok=True, entity_count=1)
        waiting = ada.call("generations", intent="later", kind="script", conversation=conversation)
        now = ada.call(geo, function="route", args=[["Paris, FR", "Rome, IT"]])
        fork = bo.fork(ada, conversation)["id"]
        for button in ("eval-case", "skill-example"):
            assert admin.post(f"/review/{layer['id']}/{button}/").status_code == 302
        scenes = history(ada, conversation)
        before = [everything(ada, conversation), everything(bo, fork)]

        # Neither a backup nor an upgrade that is killed changes the database under the old server.
        new = Server(old.data_dir, model.env() | database)
        assert new.command("backup", tmp_path / "backup").returncode == 0
        kill_migration(new, "0010_drop_divided_columns")
        assert [everything(ada, conversation), everything(bo, fork)] == before
        old.kill()
        old.shell("from workspace.models import Upload; Upload.objects.update(choices={})")
        head = json.loads(old.command("audit", "verify", "--json").stdout)["head"]

        assert json.loads(new.command("audit", "verify", "--json").stdout)["head"] == head
        with new:
            ada, bo = map(new.client, ("ada", "bo"))
            assert narrowed([everything(ada, conversation), everything(bo, fork)], before) == before
            assert history(ada, conversation) == scenes
            assert ada.call(geo, function="route", args=[["Paris, FR", "Rome, IT"]]) == now
            assert ada.call(geo, function="data", args=["sites.csv"])["answer"][-1]["name"] == "confidential"
            for client, id in ((ada, conversation), (bo, fork)):
                check_files_and_inputs(client, client.read(f"conversations/{id}"))
            edited = ada.call(f"{path}/sources", kind="czml", source=ORBIT, revises=orbit["layer"])
            first, second = (
                ada.get(f"/api/generations/{each['id']}/artifact/").json() for each in (orbit, edited)
            )
            assert first[1]["position"]["epoch"] == second[1]["position"]["epoch"]
            ada.call(f"generations/{waiting['id']}/approve")
            assert ada.settled(waiting["id"])["status"] == "verified"
            if not database:
                copy = shutil.copytree(new.data_dir / "before-upgrade", tmp_path / "kept")
                kept = Installation(copy, {}, program)
                assert json.loads(kept.command("audit", "verify", "--json").stdout)["head"] == head

            # This puts the names of the copied layers on the fork's own record.
            bo.call(f"conversations/{fork}/scene", op="undo")
            assert new.command("audit", "erase", "--user", "ada", "--yes").returncode == 0
            assert [bo.read(f"conversations/{fork}")[key] for key in ("layers", "uploads")] == [[], []]
    assert (new.holds("confidential"), "confidential" in new.command("dumpdata").stdout) == ([], False)
    assert new.command("audit", "verify", "--head", head).returncode == 0


def check_files_and_inputs(client, snapshot):
    path, (first, second, odd) = f"conversations/{snapshot['id']}", snapshot["uploads"]
    assert (first["error"], second["error"], odd["layers"]) == ("", "", ["odd.csv"])
    assert "can no longer be read" in odd["error"] and "which comes first" in odd["error"]
    assert client.get(f"/api/{path}/uploads/{odd['id']}/").text == UNCLEAR
    source = client.read(f"generations/{snapshot['layers'][3]['version']}")["source"]
    assert (
        "can no longer be read"
        in client.call(f"{path}/sources", kind="czml", source=source)["violations"][0]["message"]
    )
    # Format 1 would have given this layer the rows of the second file of its name.
    layer = snapshot["layers"][1]
    source = client.read(f"generations/{layer['version']}")["source"]
    edited = client.call(f"{path}/sources", kind="czml", source=source, revises=layer["id"])
    assert (edited["entity_count"], edited["datasets"][0]["id"]) == (1, first["id"])


def test_format_1s_listings_are_restated_and_still_verify(database, tmp_path):
    (tmp_path / "old").mkdir()
    old = Installation(tmp_path / "data", database, released.program(released.FORMAT_1, tmp_path / "old"))
    old.shell("""
from django.contrib.auth.models import User
from team import roles
roles.assign(User.objects.create(username="rae"), ["reviewer"])
from audit.record import record
from tests.audit.stories import generate
repaired, disliked, settled = (generate(None, globe=ok).id for ok in (False, True, False))
record("generation.finished", generation=repaired, outcome="verified")
for id in (disliked, settled):
    record("review.recorded", generation=id, verdict="good")
record("generation.rated", generation=disliked, rating="down")
""")
    new = Installation(old.data_dir, database)
    assert (done := new.command("audit", "verify")).returncode == 0, done.stderr
    assert (
        new.shell("""
from audit.review.dashboard import Figures
from audit.models import Listing
print(Figures(1).on_globe, *Listing.objects.order_by("seq").values_list("priority", flat=True))
""")
        == "Rate(passed=1, total=3) 1 2 None\n"
    )
    may_review = """
from django.contrib.auth.models import Permission, User
print(User.objects.get(username="rae").has_perm("audit.review"), end=" ")
print(Permission.objects.filter(codename="review").count())
"""
    assert new.shell(may_review) == "True 1\n"


def test_format_1s_logins_last_and_its_running_eval_is_closed(database, tmp_path):
    (tmp_path / "old").mkdir()
    old = Installation(tmp_path / "data", database, released.program(released.FORMAT_1, tmp_path / "old"))
    session = old.shell("""
from django.contrib.auth.models import User
from django.test import Client
from skills_app.evals import runs
from skills_app.models import EvalCase
run = runs.begin(model="m", total=2, drafts=False, actor=None)
runs.begin_case(run, EvalCase.objects.first(), actor=None)
(client := Client()).force_login(User.objects.get())
print(client.session.session_key, end="")
""")
    new = Installation(old.data_dir, database)
    assert json.loads(new.command("evals", "list", "--json").stdout)["status"] == "interrupted"
    whose = f"from team.people.sessions import session_user; print(session_user({session!r}))"
    assert new.shell(whose) == "admin\n"
