"""Erasing a person, on a running server. "Zanzi" marks their words and cells, and must be found nowhere."""

import json
import signal
import threading

import pytest

from tests.support import heavy
from tests.support.samples import BLUE_POINT, POINT
from tests.support.scripted_model import Say, ScriptedModel
from tests.support.server import Server, wait_for

THEIRS = POINT.replace("Eiffel Tower", "Zanzitower")
EACH = json.dumps([heavy.HEADER, {"id": "r", "$each": "Secret", "name": "{name}", "point": {}}])
REMOVE = """
from team.people.accounts import User, remove
remove(User.objects.get(username={!r}), actor=User.objects.first())"""


@pytest.fixture
def model():
    with ScriptedModel(default=BLUE_POINT) as model:
        yield model


@pytest.fixture
def server(model, tmp_path):
    with Server(tmp_path, model.env()) as server:
        server.add_users({"ada": "reviewer", "bo": "member", "cy": "member"})
        yield server
        assert (server.command("audit", "verify").returncode, "Traceback" in server.log) == (0, False)


def erase(server, name):
    done = server.command("audit", "erase", "--user", name, "--yes")
    assert done.returncode == 0, done.stderr


def names(client, conversation):
    snapshot = client.read(f"conversations/{conversation}")
    named = {generation["id"]: generation["name"] for generation in snapshot["generations"]}
    return [named[entry["version"]] for entry in snapshot["scene"]], [
        each["name"] for each in snapshot["uploads"]
    ]


def test_it_reaches_forks_cases_and_examples_and_leaves_other_peoples_own_work(server, model):
    ada, bo, cy, admin = map(server.client, ("ada", "bo", "cy", "admin"))
    model.script(THEIRS)
    theirs = ada.generate("mark Zanziplace")
    ada.upload(theirs["conversation"], "secret.csv", "name,lat,lon\nZanzicell,1,2\n" + heavy.table(2000)[13:])
    for button in ("eval-case", "skill-example"):
        admin.post(f"/review/{theirs['id']}/{button}/")
    server.shell(
        "from skills_app import models, revisions\n"
        "models.EvalCase.objects.exclude(request__contains='Zanzi').update(enabled=False)\n"
        "[skill] = models.Skill.objects.filter(latest__body__contains='Zanzi')\n"
        "content = skill.latest.content | {'body': skill.latest.body + '\\n\\nAn editor added this.'}\n"
        "revisions.revise(skill, content, actor=None, publish=True)"
    )
    assert server.command("evals", "run").returncode == 0
    assert model.requests[-1].text.count("Zanzitower") == 1

    fork = bo.fork(ada, theirs["conversation"])
    here = {"conversation": fork["id"]}
    model.script(THEIRS.replace("14", "30"), EACH, BLUE_POINT, "The first row is Zanzicell.")
    bo.generate("make it bigger", revises=fork["scene"][0]["layer"], **here)
    assert bo.generate("draw the file again", "czml", **here)["status"] == "verified"
    own = bo.generate("my own blue point", **here)
    bo.call(f"conversations/{fork['id']}/messages", text="What is in the file?")
    bo.quiet(fork["id"])
    bo.upload(fork["id"], "mine.csv", "name,lat,lon\nOwn,1,2")
    ada.call(f"audit/generations/{own['id']}/reviews", verdict="good", comment="Zanzicomment")
    second = cy.fork(bo, fork["id"])["id"]

    counted = server.command("audit", "erase", "--user", "ada")
    assert counted.stderr.splitlines()[1:-1] == [
        "  Forks: 2",
        "  Layer versions in forks: 7",
        "  Files in forks: 2",
        "  Eval cases: 1",
        "  Eval results: 1",
        "  Skill examples: 1",
    ]
    assert admin.read("audit/generations", q="zanzitower")["count"] == 4
    erase(server, "ada")

    assert (server.holds("Zanzi"), server.holds("zanzi")) == ([], [])
    assert admin.read("audit/generations", q="zanzi")["count"] == 0
    for client, id in ((bo, fork["id"]), (cy, second)):
        assert names(client, id) == (["my own blue point", "mine.csv"], ["mine.csv"])
        assert "3 layers and 1 file" in client.read(f"conversations/{id}")["messages"][-1]["text"]
    assert "What is in the file?" in json.dumps(bo.read(f"conversations/{fork['id']}"))
    record = admin.read(f"audit/generations/{own['id']}")
    assert (record["erased"], record["artifact"], record["review"]) == (False, BLUE_POINT, "good")
    assert "Parts of this have been erased" in admin.get(f"/review/{own['id']}/").text
    assert server.holds("An editor added this.")

    # The fork goes on working, and a second erasure leaves it alone.
    later = bo.generate("another", **here)
    assert "Zanzi" not in model.requests[-1].text
    before = bo.read(f"conversations/{fork['id']}")
    erase(server, "ada")
    assert bo.read(f"conversations/{fork['id']}") == before
    assert admin.read(f"audit/generations/{later['id']}")["attempts"][0]["messages"]
    while bo.read(f"conversations/{fork['id']}")["can_undo"]:
        bo.call(f"conversations/{fork['id']}/scene", op="undo")
        names(bo, fork["id"])


def test_it_follows_a_fork_through_people_who_have_been_removed(server, model):
    ada, bo, cy = map(server.client, ("ada", "bo", "cy"))
    model.script(THEIRS)
    fork = bo.fork(ada, ada.generate("mark Zanziplace")["conversation"])["id"]
    bo.generate("my own blue point", conversation=fork)
    second = cy.fork(bo, fork)["id"]
    server.shell(REMOVE.format("ada") + REMOVE.format("bo"))
    erase(server, "ada")
    assert (server.holds("Zanzi"), names(cy, second)) == ([], (["my own blue point"], []))


@pytest.mark.parametrize("finishes", [True, False])
def test_what_is_running_leaves_its_cost_and_no_words(server, model, finishes):
    ada, release = server.client("ada"), threading.Event()
    model.default = Say(THEIRS, hold=release)
    generation = ada.call("generations", intent="mark Zanziplace", kind="script")
    ada.call(f"generations/{generation['id']}/approve")
    ada.call(f"conversations/{generation['conversation']}/messages", text="Zanzichat")
    model.wait_for_requests(2)
    if finishes:
        # The server then learns of the erasure and of the replies at the same moment.
        server.process.send_signal(signal.SIGSTOP)
    erase(server, "ada")
    if finishes:
        release.set()
        server.process.send_signal(signal.SIGCONT)

    wait_for(lambda: "chat.replied" in dict(server.events()))
    wait_for(lambda: {"attempt.replied", "attempt.call_failed"} & dict(server.events()).keys())
    assert server.holds("Zanzi") == []
    assert server.client().read(f"audit/generations/{generation['id']}")["outcome"] == "stopped"


def test_two_people_with_one_username_are_told_apart(server, model):
    old = server.client("bo").generate("the first bo's Zanziplace")
    server.shell(REMOVE.format("bo"))
    server.add_user("bo")
    new, admin = server.client("bo").generate("the second bo's work"), server.client()

    listed = admin.read("audit/generations", user="bo")["results"]
    assert [(each["user"], each["user_id"]) for each in listed] == [("bo#5", 5), ("bo", 3)]
    assert [each["id"] for each in admin.read("audit/generations", user="bo#3")["results"]] == [old["id"]]
    unclear = server.command("audit", "erase", "--user", "bo", "--yes")
    assert (unclear.returncode, "bo#3 (removed" in unclear.stderr, "bo#5 (the present" in unclear.stderr) == (
        1,
        True,
        True,
    )
    assert server.holds("Zanzi")

    erase(server, "bo#3")
    assert (server.holds("Zanzi"), admin.read(f"audit/generations/{new['id']}")["erased"]) == ([], False)
