"""A layer's name, place and opacity, and the inputs that it carries."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.samples import BLUE_POINT, PACKETS, POINT

ISS = """ISS (ZARYA)
1 25544U 98067A   19343.69339541  .00001764  00000-0  38792-4 0  9991
2 25544  51.6439 211.2001 0007417  17.6667  85.6398 15.50103472202482"""
VANGUARD = """VANGUARD 1
1 00005U 58002B   00179.78495062  .00000023  00000-0  28098-4 0  4753
2 00005  34.2682 348.7242 1859667 331.7664  19.3264 10.82419157413667"""
PAST = "2020-03-04T05:06:00Z"


def document(position, title=None, size=8):
    header = PACKETS[0] | ({"name": title} if title else {})
    return json.dumps([header, {"id": "a", "position": position, "point": {"pixelSize": size}}])


def orbit(size=8, **options):
    return document({"$orbit": {"duration": "2 h", **(options or {"altitude": 500})}}, size=size)


def positions(client, generation):
    assert generation["status"] == "verified", generation
    packets = client.get(f"/api/generations/{generation['id']}/artifact/").json()
    return [packet["position"] for packet in packets[1:]]


@pytest.fixture
def path(conversation):
    return f"conversations/{conversation}"


@pytest.fixture
def paste(member, path):
    return lambda source, kind="czml", **body: member.call(
        f"{path}/sources", kind=kind, source=source, **body
    )


def set_time(client, path, time):
    return client.patch(f"/api/{path}/", json={"scenario_time": time})


def test_renaming_moving_and_fading_can_be_undone_and_go_into_a_fork(
    member, people, conversation, path, paste
):
    def after(op, **body):
        member.call(f"{path}/scene", op=op, **body)
        return [(each["name"], each["opacity"]) for each in member.read(path)["layers"]]

    a, _, c = (paste(POINT, "script", name=name)["layer"] for name in "abc")
    revision = member.read(path)["revision"]
    assert after("rename", layer=a, name=" <b>Ports\n2 ") == [("<b>Ports 2", 1), ("b", 1), ("c", 1)]
    assert [each["name"] for each in member.read(path, since=revision)["generations"]] == ["<b>Ports 2"]
    assert after("move", layer=c, index=0) == [("c", 1), ("<b>Ports 2", 1), ("b", 1)]
    final = after("opacity", layer=a, opacity=0.25)
    assert final == [("c", 1), ("<b>Ports 2", 0.25), ("b", 1)]
    fork = people["other"].fork(member, conversation)
    assert ([(each["name"], each["opacity"]) for each in fork["layers"]], fork["can_undo"]) == (final, False)
    assert [after("undo") for _ in range(3)][-1] == [("a", 1), ("b", 1), ("c", 1)]
    assert [after("redo") for _ in range(3)][-1] == final


@pytest.mark.parametrize(
    "change",
    [{"op": "rename"}, {"op": "rename", "name": " "}, {"op": "move", "index": -1}]
    + [{"op": "opacity", "opacity": value} for value in (1.5, "nan")],
)
def test_a_change_with_no_usable_value_is_refused(member, path, paste, change):
    body = {"layer": paste(POINT, "script")["layer"], **change}
    assert member.post(f"/api/{path}/scene/", json=body).status_code == 400


def test_a_layer_follows_its_generators_title_until_a_person_names_it(member, conversation, path, model):
    model.script(f"// Red tower\n{POINT}", f"// Blue tower\n{BLUE_POINT}", f"// Red again\n{POINT}")
    first = member.generate("please draw, if you would, a red point", conversation=conversation)
    second = member.generate("blue", conversation=conversation, revises=first["layer"])
    assert (first["name"], second["name"]) == ("Red tower", "Blue tower")
    member.call(f"{path}/scene", op="rename", layer=first["layer"], name="Mine")
    assert member.generate("red", conversation=conversation, revises=first["layer"])["name"] == "Mine"


def test_a_document_is_named_by_its_file_or_else_by_its_own_name(member, paste, model):
    source = document({"$place": "Oslo"}, "Oslo\n harbour")
    model.script(source)
    assert member.generate("a point at the harbour of Oslo", "czml")["name"] == "Oslo harbour"
    assert [paste(source)["name"], paste(source, name="oslo.czml")["name"]] == ["Oslo harbour", "oslo.czml"]


def test_a_revision_keeps_the_scenario_time_and_the_generator_is_told_it(member, conversation, path, model):
    assert member.read(path)["scenario_time"] is None
    set_time(member, path, PAST).raise_for_status()
    model.script(orbit(), orbit(size=12))
    first = member.generate("a satellite", "czml", conversation=conversation)
    second = member.generate("larger", "czml", conversation=conversation, revises=first["layer"])
    assert positions(member, first) == positions(member, second)
    assert positions(member, second)[0]["epoch"] == second["scenario_time"] == PAST
    assert PAST in model.requests[-1].last


def test_the_first_layer_pins_the_present(member, path, paste):
    epoch = positions(member, paste(orbit()))[0]["epoch"]
    assert member.read(path)["scenario_time"] == epoch
    assert timedelta(0) <= datetime.now(UTC) - datetime.fromisoformat(epoch) < timedelta(minutes=3)


def test_a_new_scenario_time_rebuilds_what_depends_on_it_as_one_step(member, path, paste, model):
    paste(orbit())
    paste(document({"$place": "Oslo"}))
    script = paste("viewer.clock.currentTime = Cesium.JulianDate.now();", "script")
    member.call(f"{path}/scene", op="hide", layer=script["layer"])
    before = member.read(path)
    assert set_time(member, path, "2020-03-04T07:06+02:00").json()["scenario_time"] == PAST
    scene = member.read(path)["scene"]
    assert [new == old for new, old in zip(scene, before["scene"], strict=True)] == [False, True, False]
    satellite, rebuilt = (member.read(f"generations/{scene[index]['version']}") for index in (0, 2))
    assert positions(member, satellite)[0]["epoch"] == rebuilt["scenario_time"] == PAST
    assert (rebuilt["origin"], scene[2]["visible"], model.requests) == ("rebuild", False, [])
    member.call(f"{path}/scene", op="undo")
    undone = member.read(path)
    assert (undone["scene"], undone["scenario_time"]) == (before["scene"], before["scenario_time"])


@pytest.mark.parametrize("time", ["soon", "0001-01-01T00:00:00Z", None])
def test_a_scenario_time_that_is_no_usable_time_is_refused(member, path, time):
    assert set_time(member, path, time).status_code == 400


def test_a_fork_of_a_pasted_satellite_can_be_changed_and_gets_none_of_the_chat(
    member, people, conversation, model
):
    model.script(orbit(tle="pasted"), orbit(12, tle="pasted"))
    member.call(f"conversations/{conversation}/messages", text=f"A secret word\n\n{ISS}", kind="czml")
    member.call(f"conversations/{conversation}/stop")
    first = member.generate("show it", "czml", conversation=conversation)
    other = people["other"]
    fork = other.fork(member, conversation)
    checked = other.call("verify", kind="czml", source=orbit(tle="25544"), conversation=fork["id"])
    revised = other.generate("larger", "czml", conversation=fork["id"], revises=fork["scene"][0]["layer"])
    assert (positions(other, revised), checked["verified"]) == (positions(member, first), True)
    assert "25544" in model.requests[-1].last and "secret" not in model.requests[-1].last


def test_a_satellite_pasted_for_another_layer_joins_a_revision_only_by_name(
    member, conversation, paste, model
):
    model.script(orbit(tle="pasted"), orbit(tle="5"))
    first = member.generate(f"show\n{ISS}", "czml", conversation=conversation)
    member.generate(f"and\n{VANGUARD}", "czml", conversation=conversation)
    larger = paste(orbit(12, tle="pasted"), origin="edit", revises=first["layer"])
    assert positions(member, larger) == positions(member, first)
    assert paste(orbit(tle="VANGUARD 1"), origin="edit", revises=first["layer"])["status"] == "verified"


def test_a_layer_can_be_changed_after_its_team_site_is_deleted(member, paste, server):
    sites = "from team.models import TeamSite as S; S.objects"
    server.shell(f"{sites}.create(name='Depot Q', longitude=5, latitude=6)")
    first = paste(document({"$place": "depot q"}))
    server.shell(f"{sites}.all().delete()")
    edited = paste(document({"$place": "depot q"}, size=12), origin="edit", revises=first["layer"])
    assert positions(member, edited) == [{"cartographicDegrees": [5, 6, 0]}]
    assert paste(document({"$place": "depot q"}))["status"] == "failed"


def test_a_clock_time_saved_under_another_scenario_time_is_left_out(member, path):
    set_time(member, path, PAST)
    view = {"scenarioTime": PAST, "clock": {"time": "2020-03-04T09:09:09Z", "multiplier": 60}}
    member.patch(f"/api/{path}/", json={"view": view})
    assert member.read(path)["view"] == view
    set_time(member, path, "2031-01-01T00:00Z")
    assert member.read(path)["view"]["clock"] == {"multiplier": 60}
    assert "09:09:09" not in member.get(f"/api/{path}/export/").text
