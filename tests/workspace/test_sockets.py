import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.support.samples import BANNED, POINT
from tests.support.scripted_model import Say
from tests.support.server import act, frame


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        frame(socket, type="never")
    return closed.value.rcvd and closed.value.rcvd.code


@pytest.mark.parametrize(
    "origin", ["http://127.0.0.1:1", "https://127.0.0.1:{port}", "http://elsewhere.test", "null"]
)
def test_only_our_own_origin_may_connect(member, conversation, server, origin):
    with pytest.raises(InvalidStatus):
        member.socket(f"conversations/{conversation}", origin.format(port=server.port))


def test_logging_out_ends_an_open_socket_and_lets_no_other_open(server, conversation):
    client = server.client("member")
    session = client.cookies["sessionid"]
    with client.socket(f"conversations/{conversation}") as socket:
        frame(socket, type="changed")
        client.post("/logout/")
        assert close_code(socket) == 4401
    client.cookies.set("sessionid", session)
    with client.socket(f"conversations/{conversation}") as socket:
        assert close_code(socket) == 4401


@pytest.mark.parametrize("name", ["other", "reviewer", "editor", "admin"])
def test_nobody_else_can_follow_or_act_on_a_members_work(people, member, conversation, name):
    id = member.call("generations", intent="a point", kind="script", conversation=conversation)["id"]
    stranger = people[name]
    with stranger.socket(f"conversations/{conversation}") as socket:
        assert close_code(socket) == 4404
    with stranger.socket(f"conversations/{stranger.call('conversations')['id']}") as socket:
        for action in ("approve", "reject", "stop", "retry", "outcome"):
            assert act(socket, action, generation=id)["status"] == 404
        assert act(socket, "scene", op="restore", version=id)["status"] == 404
        assert act(socket, "message", text="change it", revises=id)["status"] == 404
        assert act(socket, "message", text="my own", kind="script")["ok"]
    assert member.read(f"generations/{id}")["status"] == "proposed"


@pytest.mark.parametrize("name", ["member", "editor"])
def test_the_approval_queue_is_for_reviewers(people, name):
    with people[name].socket("approvals") as socket:
        assert close_code(socket) == 4404


def test_two_tabs_hear_of_each_others_changes(member, conversation):
    path = f"conversations/{conversation}"
    with member.socket(path) as one, member.socket(path) as two:
        frame(two, type="changed", revision=0)
        act(one, "message", text="a point", kind="script")
        assert frame(two, type="changed")["revision"] == 1


def test_the_changes_that_announcements_carry_add_up_to_what_rest_reads(member, conversation, model):
    path = f"conversations/{conversation}"
    model.script(Say("Here.", tools=[("executeCesiumCode", {"intent": "a point"})]), BANNED, POINT)
    with member.socket(path) as socket:
        frame(socket, type="changed", revision=0)
        member.call(f"{path}/messages", text="a point, please")
        id = member.quiet(conversation)["generations"][0]["id"]
        member.call(f"generations/{id}/approve")
        member.settled(id)
        member.call(f"generations/{id}/outcome", build=1, ok=True)
        member.post(f"/api/{path}/uploads/", files={"file": ("a.csv", b"lat,lon\n1,2\n")})
        member.call(f"{path}/scene", op="undo")
        member.patch(f"/api/{path}/", json={"title": "Points"})
        whole = member.read(path)
        frames = [frame(socket, type="changed") for _ in range(whole["revision"])]
    # On a busy machine the next change can overtake one, which a client must then read.
    assert sum("changes" in each for each in frames) > len(frames) / 2
    carried = [
        each.get("changes") or member.read(path, since=each["revision"] - 1)
        for each in sorted(frames, key=lambda each: each["revision"])
    ]
    rows = {
        name: list({row["id"]: row for changes in carried for row in changes[name]}.values())
        for name in ("messages", "generations")
    }
    assert carried[-1] | rows | {"owner": "member", "view": None, "share_url": None} == whole
    assert [len(whole[name]) for name in ("generations", "uploads", "scene")] == [2, 1, 1]


def test_a_reply_names_the_revision_that_its_action_made(member, conversation):
    path = f"conversations/{conversation}"
    id = member.call(f"{path}/sources", kind="script", source=POINT)["id"]
    with member.socket(path) as socket:
        assert act(socket, "outcome", generation=id, build=1, ok=True, thumbnail="\ud800")["status"] == 400
        reply = act(socket, "outcome", generation=id, build=1, ok=True)
        assert (reply["revision"], reply["result"]["run"]["ok"]) == (2, True)
        assert act(socket, "edit", view={"camera": 1})["revision"] == 2
    assert member.read(path)["view"] == {"camera": 1}


def test_a_change_that_a_frame_cannot_hold_is_only_announced(member, conversation):
    path = f"conversations/{conversation}"
    with member.socket(path) as socket:
        frame(socket, type="changed", revision=0)
        member.call(f"{path}/share")
        assert frame(socket, type="changed") == {"type": "changed", "revision": 1}
        member.call(f"{path}/messages", text="🌍" * 20_000, kind="script")
        assert frame(socket, type="changed") == {"type": "changed", "revision": 2}


@pytest.mark.faults
@pytest.mark.parametrize(
    "data",
    [
        "{",
        "[]",
        b"\xff\x00",
        '{"action": 1}',
        '{"action": "dance"}',
        '{"action": "ping", "ref": NaN}',
        '{"action": "approve", "generation": {}}',
        '{"action": "message", "text": "a\\u0000"}',
        "[" * 100_000,
        json.dumps({"action": "message", "text": "a" * 500_000}),
    ],
    ids=lambda data: repr(data[:40]),
)
def test_a_bad_frame_is_refused_and_the_socket_lives_on(member, conversation, data):
    with member.socket(f"conversations/{conversation}") as socket:
        socket.send(data)
        assert 400 <= frame(socket, type="reply", ok=False)["status"] < 500
        assert act(socket, "ping")["ok"]


@pytest.mark.faults
@pytest.mark.parametrize("frames", [['{"action": "ping"}'] * 3000, ["a" * 3_000_000]], ids=["flood", "huge"])
def test_abuse_closes_only_that_socket(member, conversation, frames):
    path = f"conversations/{conversation}"
    with member.socket(path) as bystander, member.socket(path) as socket:
        with pytest.raises(ConnectionClosed):
            for data in frames:
                socket.send(data)
            frame(socket, type="never")
        assert act(bystander, "ping")["ok"]
