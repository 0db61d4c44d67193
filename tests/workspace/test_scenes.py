import json

import pytest

from tests.support.samples import BANNED, BLUE_POINT, DOCUMENT, POINT

STATIONS = "name;lat;lon;capacity\nNord;48,88;2,355;40\nEst;48,877;2,359;25\nNowhere;;;3\n"


@pytest.fixture
def paste(member, conversation):
    return lambda source, **body: member.call(
        f"conversations/{conversation}/sources", **{"kind": "script", "source": source, **body}
    )


def upload(client, conversation, name, content, **choices):
    path = f"/api/conversations/{conversation}/uploads/"
    return client.post(path, files={"file": (name, content.encode())}, data={"choices": json.dumps(choices)})


def test_pasted_source_passes_the_same_gate_with_no_model(paste, model, server):
    good, bad = paste(DOCUMENT, kind="czml"), paste(BANNED)
    assert (good["status"], good["uses_model"], bad["status"], model.requests) == (
        "verified",
        False,
        "failed",
        [],
    )
    assert [type for type, _ in server.events(generation_id=bad["id"])] == [
        "generation.proposed",
        "attempt.judged",
        "generation.finished",
    ]


def test_words_find_examples_that_verify(member, paste):
    example = member.read("examples", q="add a polygon over France")[0]
    assert "polygon" in example["source"].lower()
    assert paste(example["source"], kind=example["kind"], origin="example")["status"] == "verified"


def test_every_scene_change_can_be_undone_and_redone(member, conversation, paste):
    def after(op, **body):
        member.call(f"conversations/{conversation}/scene", op=op, **body)
        return [(e["version"], e["visible"]) for e in member.read(f"conversations/{conversation}")["scene"]]

    red = paste(POINT)["id"]
    blue = paste(BLUE_POINT, origin="edit", revises=red)["id"]
    assert after("hide", layer=red) == [(blue, False)]
    assert after("remove", layer=red) == []
    assert [after("undo") for _ in range(4)] == [[(blue, False)], [(blue, True)], [(red, True)], []]
    assert member.post(f"/api/conversations/{conversation}/scene/", json={"op": "undo"}).status_code == 409
    assert [after("redo") for _ in range(2)] == [[(red, True)], [(blue, True)]]
    assert after("restore", version=red) == [(red, True)]


def test_an_unverified_version_cannot_be_restored(member, conversation, paste):
    body = {"op": "restore", "version": paste(BANNED)["id"]}
    assert member.post(f"/api/conversations/{conversation}/scene/", json=body).status_code == 404


def test_conversations_are_titled_found_renamed_and_archived(member, conversation, paste):
    def found(**query):
        return [row["title"] for row in member.read("conversations", **query)["results"]]

    paste(POINT, words="Lighthouses of Brittany")
    assert found(search="brittany light") == ["Lighthouses of Brittany"]
    edit = {"title": "Coast", "archived": True, "view": {"camera": 1}}
    member.patch(f"/api/conversations/{conversation}/", json=edit)
    assert (found(search="brittany"), found(search="brittany", archived=True)) == ([], ["Coast"])
    assert member.read(f"conversations/{conversation}")["view"] == {"camera": 1}


def test_an_upload_shows_at_once_and_the_model_gets_only_its_summary(member, model, conversation):
    added = upload(member, conversation, "stations.csv", STATIONS + "Sud;48,8;2,3;9\n" * 2000).json()
    assert (added["generation"]["entity_count"], added["upload"]["skipped_count"], model.requests) == (
        2002,
        1,
        [],
    )
    model.script(DOCUMENT)
    member.generate("colour the stations by capacity", "czml", conversation=conversation)
    assert "stations.csv" in model.requests[0].text
    assert model.requests[0].text.count("Sud") < 10


def test_an_unreadable_upload_is_named(member, conversation):
    response = upload(member, conversation, "shapes.geojson", "{nope")
    assert response.status_code == 400
    assert "JSON" in response.json()["detail"]


def test_a_geo_answer_is_kept_with_its_layer(member, conversation, paste, server):
    def capacities():
        answer = member.call(f"generations/{id}/geo", function="data", args=["stations.csv"])["answer"]
        return [row["capacity"] for row in answer]

    upload(member, conversation, "stations.csv", STATIONS)
    id = paste('console.log(await geo.data("stations.csv"));')["id"]
    assert capacities() == [40, 25]
    upload(member, conversation, "stations.csv", STATIONS.replace("40", "41"))
    assert capacities() == [40, 25]
    assert [type for type, _ in server.events(generation_id=id)].count("generation.computed") == 1


def test_a_link_is_read_only_forkable_and_revocable(people, member, conversation, paste):
    other, id = people["other"], paste(POINT)["id"]
    upload(member, conversation, "stations.csv", STATIONS)
    member.call(f"conversations/{conversation}/scene", op="hide", layer=id)
    link = member.call(f"conversations/{conversation}/share")["share_url"]
    share = {"share": link.split("/")[-2]}

    assert other.read(f"conversations/{conversation}", **share)["share_url"] is None
    assert other.get(f"/api/generations/{id}/artifact/", params=share).text == POINT
    assert (
        other.post(f"/api/conversations/{conversation}/scene/", params=share, json={"op": "undo"}).status_code
        == 404
    )
    fork = other.post(f"/api/conversations/{conversation}/fork/", params=share).json()
    assert ([e["visible"] for e in fork["scene"]], fork["owner"], len(fork["uploads"])) == (
        [False, True],
        "other",
        1,
    )

    member.delete(f"/api/conversations/{conversation}/share/")
    assert other.get(link).status_code == 404
    assert other.get(f"/api/generations/{id}/artifact/", params=share).status_code == 404
    assert other.get(f"/api/generations/{fork['scene'][0]['version']}/artifact/").text == POINT


def test_a_rating_is_recorded(member, paste, server):
    id = paste(POINT)["id"]
    assert member.call(f"generations/{id}/rate", rating="down", comment="Wrong city")["rating"] == "down"
    assert server.events(generation_id=id)[-1] == (
        "generation.rated",
        {"rating": "down", "comment": "Wrong city"},
    )


def test_undo_keeps_the_last_fifty_changes_and_a_new_change_ends_redo(member, conversation, paste):
    def status(op):
        body = {"op": op, "layer": layer}
        return member.post(f"/api/conversations/{conversation}/scene/", json=body).status_code

    layer = paste(POINT)["id"]
    assert {status(op) for op in ["hide", "show"] * 27} == {204}
    assert [status("undo") for _ in range(51)] == [204] * 50 + [409]
    assert [status(op) for op in ("remove", "redo")] == [204, 409]
    state = member.read(f"conversations/{conversation}")
    assert (state["can_undo"], state["can_redo"]) == (True, False)
