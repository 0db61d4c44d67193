import pytest

from tests.support.samples import BLUE_POINT, POINT


def report(client, generation, **run):
    run = run or {"ok": True, "entity_count": 1}
    client.call(
        f"generations/{generation['id']}/outcome", **{"build": generation["build"], "ok": False, **run}
    )
    return client.settled(generation["id"])


def shown(client, generation):
    scene = client.read(f"conversations/{generation['conversation']}")["scene"]
    return [(entry["version"], entry["visible"]) for entry in scene]


@pytest.fixture
def generation(member, model):
    model.script(POINT)
    model.default = BLUE_POINT
    return member.generate("a red point")


def test_an_error_on_the_globe_goes_back_to_the_model_with_its_line(member, model, generation, server):
    repaired = report(member, generation, error="TypeError: boom", line=3, cause="script")
    assert (repaired["status"], repaired["attempt"], repaired["build"], repaired["run"]) == (
        "verified",
        2,
        2,
        None,
    )
    assert "line 3: TypeError: boom" in model.requests[1].text
    assert shown(member, generation) == [(generation["id"], True)]
    types = [type for type, _ in server.events(generation_id=generation["id"])]
    assert (types.count("generation.approved"), types.count("generation.ran")) == (1, 1)


def test_a_second_tab_reporting_the_same_build_starts_no_second_repair(member, model, generation):
    for _ in range(2):
        report(member, generation, error="boom", cause="script")
    assert len(model.requests) == 2


def test_repair_stops_when_the_same_error_repeats(member, model, generation):
    for _ in range(2):
        generation = report(member, generation, error="boom", cause="script")
    assert (generation["status"], len(model.requests), shown(member, generation)) == ("failed", 2, [])
    assert generation["error"] == "It failed on the globe: boom. The repair met the same error."
    assert not member.read(f"conversations/{generation['conversation']}")["can_undo"]


def test_repair_stops_at_the_attempt_budget(member, model, generation):
    for error in ("one", "two", "three"):
        generation = report(member, generation, error=error, cause="render")
    assert (generation["status"], len(model.requests)) == ("failed", 3)


def test_a_render_error_just_after_a_good_start_is_repaired(member, generation):
    report(member, generation)
    assert report(member, generation, error="boom", cause="render")["build"] == 2


@pytest.mark.parametrize("cause", ["network", "ion"])
def test_what_no_rewrite_can_mend_is_not_sent_for_repair(member, model, generation, cause):
    after = report(member, generation, error="Request failed", cause=cause)
    assert (after["status"], after["run"]["cause"], len(model.requests)) == ("verified", cause, 1)


def test_a_late_error_waits_for_fix(member, model, generation):
    report(member, generation)
    report(member, generation, error="boom", line=2, cause="render", late=True)
    assert (len(model.requests), shown(member, generation)) == (1, [(generation["id"], False)])

    fixed = member.settled(member.call(f"generations/{generation['id']}/fix")["id"])
    assert (fixed["layer"], shown(member, generation)) == (generation["id"], [(fixed["id"], True)])
    assert "at line 2: boom" in model.requests[1].text
    assert POINT in model.requests[1].text


def test_a_revision_that_fails_on_the_globe_gives_way_to_the_earlier_version(member, generation):
    body = {"kind": "script", "source": BLUE_POINT, "origin": "edit", "revises": generation["layer"]}
    edited = member.call(f"conversations/{generation['conversation']}/sources", **body)
    assert report(member, edited, error="boom", cause="script")["status"] == "failed"
    assert shown(member, generation) == [(generation["id"], True)]


def test_a_layer_that_has_been_undone_is_not_repaired(member, model, generation):
    member.call(f"conversations/{generation['conversation']}/scene", op="undo")
    report(member, generation, error="boom", cause="script")
    assert (len(model.requests), shown(member, generation)) == (1, [])


def test_a_layer_that_freezes_the_globe_is_switched_off_each_time(member, generation):
    for _ in range(2):
        member.call(f"conversations/{generation['conversation']}/scene", op="show", layer=generation["layer"])
        report(member, generation, error="It froze the globe.", cause="limit", late=True)
        assert shown(member, generation) == [(generation["id"], False)]


def test_loading_in_another_tab_does_not_clear_an_error_in_a_callback(member, generation):
    report(member, generation, error="boom", cause="script", late=True)
    assert report(member, generation)["run"]["error"] == "boom"
