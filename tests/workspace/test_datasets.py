"""Files of one name, replacing and deleting them, and what is stored."""

import gzip
import json
import threading

import pytest

from tests.support import heavy
from tests.support.samples import PACKETS, POINT
from tests.support.scripted_model import Say
from tests.support.server import frame, wait_for

MONDAY = "name,lat,lon,tons\nOslo,59.9,10.7,5\nRome,41.9,12.5,9\n"
TUESDAY = "name,lat,lon,tons\nLima,-12,-77,3\n"
NO_TONS = "title,lat,lon\nQuito,0,-78.5\n"
STYLED = json.dumps(
    [PACKETS[0], {"id": "s", "$each": "export", "name": "{name}", "point": {"color": {"$scale": "tons"}}}]
)
SCRIPT = 'for (const row of await geo.data("export.csv")) viewer.entities.add({ name: row.name });'
INDIRECT = 'const file = "exp" + "ort"; viewer.entities.add({ name: (await geo.data(file))[0].name });'


class Work:
    def __init__(self, client, conversation):
        self.client, self.path = client, f"conversations/{conversation}"

    def send(self, content, name="export.csv", **data):
        return self.client.post(f"/api/{self.path}/uploads/", files={"file": (name, content)}, data=data)

    def upload(self, *args, **data):
        return self.send(*args, **data).raise_for_status().json()

    def paste(self, source, **body):
        kind = "czml" if source.startswith("[") else "script"
        return self.client.call(f"{self.path}/sources", kind=kind, source=source, **body)

    def read(self):
        return self.client.read(self.path)

    def change(self, op, **body):
        self.client.call(f"{self.path}/scene", op=op, **body)

    def shown(self):
        """The names in each layer, as its artifact or its script's call gives them."""
        return [[row["name"] for row in self.rows(layer)] for layer in self.read()["layers"]]

    def rows(self, layer):
        address = f"generations/{layer['version']}"
        if layer["kind"] == "script":
            return self.client.call(f"{address}/geo", function="data", args=["export.csv"])["answer"]
        return self.client.get(f"/api/{address}/artifact/").json()[1:]


@pytest.fixture
def work(member, conversation):
    return Work(member, conversation)


def test_a_second_file_of_a_name_is_kept_beside_the_first(work):
    first = work.upload(MONDAY)
    work.paste(SCRIPT)
    names = [work.upload(TUESDAY, name)["upload"]["name"] for name in ("export.csv", "EXPORT.csv")]
    assert names == ["export (2).csv", "EXPORT (3).csv"]
    styled = work.paste(STYLED, origin="edit", revises=first["generation"]["layer"])
    assert styled["datasets"] == [{"id": first["upload"]["id"], "name": "export.csv", "version": 1}]
    assert work.shown() == [["Oslo", "Rome"]] * 2 + [["Lima"]] * 2
    assert [layer["name"] for layer in work.read()["layers"]] == ["export.csv", "Pasted source", *names]


def test_replacing_rebuilds_every_dependent_layer_with_no_model_and_can_be_undone(work, member, model):
    work.upload(MONDAY)
    styled, *_ = (work.paste(source) for source in (STYLED, SCRIPT, INDIRECT))
    work.change("hide", layer=styled["layer"])
    assert work.shown() == [["Oslo", "Rome"]] * 4
    before = work.read()

    replaced = work.upload(TUESDAY, "Export.csv", same_name="replace")
    assert [each["status"] for each in replaced["rebuilt"]] == ["verified"] * 4
    after = work.read()
    assert [(each["name"], each["version"], each["rows"]) for each in after["uploads"]] == [
        ("export.csv", 2, 1)
    ]
    assert [each | {"version": 0} for each in after["layers"]] == [
        each | {"version": 0} for each in before["layers"]
    ]
    assert (work.shown(), model.requests) == ([["Lima"]] * 4, [])
    finish = member.read(f"audit/generations/{replaced['rebuilt'][1]['id']}")["finishes"][0]
    assert [(each["name"], each["version"]) for each in finish["datasets"]] == [("export.csv", 2)]

    work.change("undo")
    assert [work.read()[key] for key in ("layers", "uploads")] == [before["layers"], before["uploads"]]
    work.change("redo")
    assert [work.read()[key] for key in ("layers", "uploads")] == [after["layers"], after["uploads"]]
    work.change("undo")
    work.paste(STYLED)
    assert work.shown() == [["Oslo", "Rome"]] * 5


def test_a_layer_that_the_new_file_does_not_fit_stays_and_says_why(work, people, member, conversation):
    work.upload(MONDAY)
    work.paste(STYLED)
    unstyled, styled = work.upload(NO_TONS, same_name="replace")["rebuilt"]
    assert (unstyled["status"], styled["status"]) == ("verified", "failed")
    assert "has no column" in styled["violations"][0]["message"]
    for each in (work, Work(people["other"], people["other"].fork(member, conversation)["id"])):
        assert each.shown() == [["Quito"], ["Oslo", "Rome"]]
        assert [layer["outdated"] for layer in each.read()["layers"]] == [False, True]


def test_a_replacement_that_cannot_be_read_changes_nothing(work):
    work.upload(MONDAY)
    before = work.read()
    assert (work.send("%PDF-1.4", same_name="replace").status_code, work.read()) == (400, before)


def test_a_czml_file_is_replaced_like_any_other(work):
    for name, how in (("Old", "keep"), ("New", "replace")):
        work.upload(json.dumps([PACKETS[0], PACKETS[1] | {"name": name}]), "plan.czml", same_name=how)
    assert work.shown() == [["New"]]


def test_a_reviewer_approves_the_version_of_a_file_that_was_there_when_it_was_asked(
    work, people, model, set_policy
):
    set_policy(reviewer_approval=True)
    work.upload(MONDAY)
    asked = work.client.call(f"{work.path}/messages", text="colour it", kind="czml")["generation"]
    work.upload(TUESDAY, same_name="replace")
    model.script(STYLED)
    people["reviewer"].call(f"generations/{asked}/approve")
    assert work.client.settled(asked)["datasets"][0]["version"] == 1
    assert "Oslo" in model.requests[0].last and "Lima" not in model.requests[0].last


def test_a_deleted_file_takes_its_layers_along_and_reaches_no_fork(work, member, people, conversation):
    own = work.paste(json.dumps([PACKETS[0], PACKETS[1] | {"name": "Tower"}]), name="Mine")
    file = work.upload(MONDAY)["upload"]
    work.paste(STYLED, origin="edit", revises=own["layer"])
    work.paste(SCRIPT, name="Scripted")
    address = f"/api/{work.path}/uploads/{file['id']}/"
    assert work.read()["uploads"][0]["layers"] == ["export.csv", "Mine", "Scripted"]
    assert member.get(address).text == MONDAY

    assert [member.delete(address).status_code for _ in "12"] == [204, 404]
    assert (work.shown(), work.read()["uploads"]) == ([["Tower"]], [])
    assert work.read()["messages"][-1]["action"]["name"] == "erased"
    fork = people["other"].fork(member, conversation)
    assert (len(fork["scene"]), fork["uploads"]) == (1, [])
    work.change("undo")
    assert (work.shown(), work.read()["can_undo"]) == ([], False)


def test_a_deleted_file_no_longer_titles_its_conversation(work, member):
    member.delete(f"/api/{work.path}/uploads/{work.upload(MONDAY)['upload']['id']}/").raise_for_status()
    assert work.read()["title"] == ""


def test_a_file_is_not_deleted_under_a_running_generation(work, member, conversation, model):
    file, hold = work.upload(MONDAY)["upload"], threading.Event()
    model.script(Say(STYLED, hold=hold))
    id = member.call("generations", intent="colour it", kind="czml", conversation=conversation)["id"]
    member.call(f"generations/{id}/approve")
    refusal = member.delete(f"/api/{work.path}/uploads/{file['id']}/")
    hold.set()
    assert (refusal.status_code, member.settled(id)["status"]) == (409, "verified")


def test_a_deleted_conversation_frees_its_room_and_leaves_the_record_and_its_forks(
    work, member, people, conversation, server
):
    used = member.read("storage")["used"]
    layer = work.upload(heavy.table(3000, seed="deleted"))["generation"]
    fork = Work(people["other"], people["other"].fork(member, conversation)["id"])
    waiting = member.call(f"{work.path}/messages", text="a point", kind="script")["generation"]
    assert member.read("storage")["used"] > used + 30_000
    with member.socket(work.path) as socket:
        frame(socket, type="changed")
        assert member.delete(f"/api/{work.path}/").status_code == 204
        frame(socket, type="deleted")
    assert (member.get(f"/api/{work.path}/").status_code, member.read("storage")["used"]) == (404, used)
    assert member.read(f"audit/generations/{waiting}")["outcome"] == "stopped"
    assert len(fork.shown()[0]) == 3000

    count = "from storage.models import Content; print(Content.objects.count())"
    before = int(server.shell(count))
    fork.client.delete(f"/api/{fork.path}/").raise_for_status()
    assert before - int(server.shell(count)) == 3, "the file, its table and its layer's source"
    assert len(json.loads(member.read(f"audit/generations/{layer['id']}")["artifact"])) == 3001


def test_a_full_quota_refuses_more_until_something_is_deleted(work, member, set_policy):
    set_policy(storage_gigabytes=(member.read("storage")["used"] + 150_000) / 1e9)
    refusal = work.send(heavy.table(20_000, seed="large"))
    assert (refusal.status_code, work.read()["uploads"]) == (413, [])
    assert "Delete a file or a conversation" in refusal.json()["detail"]
    file = work.upload(heavy.table(500, seed="small"))["upload"]
    set_policy(storage_gigabytes=(member.read("storage")["used"] - 2000) / 1e9)
    id = member.call("generations", intent="a point", kind="script")["id"]
    assert member.post(f"/api/generations/{id}/approve/").status_code == 413
    assert (
        member.post(f"/api/{work.path}/sources/", json={"kind": "script", "source": POINT}).status_code == 413
    )
    member.delete(f"/api/{work.path}/uploads/{file['id']}/").raise_for_status()
    assert work.paste(POINT)["status"] == "verified"


def test_restyling_and_forking_store_little_and_artifacts_travel_compressed(
    work, member, people, conversation
):
    def growth(action, client=member):
        before = client.read("storage")["used"]
        return action(), client.read("storage")["used"] - before

    added, first = growth(lambda: work.upload(heavy.table(5000, width=2, seed="restyled")))
    style = STYLED.replace("tons", "c1")
    styled, second = growth(lambda: work.paste(style, origin="edit", revises=added["generation"]["layer"]))
    assert second < first / 15

    address = f"/api/generations/{styled['id']}/artifact/"
    plain = member.get(address, headers={"Accept-Encoding": "gzip;q=0"})
    with member.stream("GET", address) as sent:
        wire = b"".join(sent.iter_raw())
    assert (gzip.decompress(wire), "Content-Encoding" in plain.headers) == (plain.content, False)
    assert len(plain.json()) == 5001 and len(wire) < len(plain.content) / 4
    tag = {"If-None-Match": sent.headers["ETag"]}
    assert [client.get(address, headers=tag).status_code for client in (member, people["other"])] == [
        304,
        404,
    ]


def test_deleting_a_conversation_does_not_keep_a_reply_under_way_off_the_record(
    work, member, conversation, model, server
):
    model.script(Say("Half an answer", hold=threading.Event()))
    with member.socket(work.path) as socket:
        member.call(f"{work.path}/messages", text="a question")
        frame(socket, type="delta")
    member.delete(f"/api/{work.path}/").raise_for_status()
    [(_, reply)] = wait_for(lambda: server.events(conversation_id=conversation, type="chat.replied"))
    assert (reply["reply"], reply["finish_reason"]) == ("Half an answer", "stopped")


def test_replacing_a_file_that_no_layer_shows_draws_it_in_the_same_step(work):
    work.change("remove", layer=work.upload(MONDAY)["generation"]["layer"])
    before = work.read()
    assert work.upload(TUESDAY, same_name="replace")["generation"]["name"] == "export.csv"
    assert work.shown() == [["Lima"]]
    work.change("undo")
    assert (work.shown(), work.read()["uploads"][0]["rows"]) == ([], before["uploads"][0]["rows"])


def test_the_answers_of_two_scripts_share_their_columns(work, member):
    work.upload(heavy.table(5000, width=2, seed="answered"))
    used = [member.read("storage")["used"]]
    for column in ("c0", "c1"):
        id = work.paste(SCRIPT)["id"]
        member.call(f"generations/{id}/geo", function="data", args=["export.csv", {"color": column}])
        used.append(member.read("storage")["used"])
    assert used[2] - used[1] < (used[1] - used[0]) / 10
