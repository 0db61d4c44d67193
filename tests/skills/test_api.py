import pytest

from skills_app import library
from tests.skills.samples import MISTAKEN_BODY, save_skill

pytestmark = pytest.mark.django_db

URL = "/api/skills/"
JSON = "application/json"


def test_a_skill_is_added_edited_published_and_rolled_back(editor):
    added = editor.post(URL, {"name": "kites", "description": "Kites.", "body": "One", "publish": True}, JSON)
    assert (added.status_code, added.json()["published"]["author"]) == (201, "edith")
    edited = editor.patch(
        f"{URL}kites/", {"version": added.json()["version"], "body": MISTAKEN_BODY}, JSON
    ).json()
    assert (edited["draft"]["description"], [p["line"] for p in edited["problems"]]) == ("Kites.", [6])
    published = editor.post(f"{URL}kites/publish/", {"version": edited["version"]}, JSON).json()
    assert library.current().skills[0].body == MISTAKEN_BODY
    editor.post(f"{URL}kites/rollback/", {"version": published["version"], "revision": 1}, JSON)
    assert [r["body"] for r in editor.get(f"{URL}kites/revisions/").json()["results"]] == [
        "One",
        MISTAKEN_BODY,
        "One",
    ]


def test_refusals_name_their_cause(editor):
    version = save_skill().version
    new = {"description": "x", "body": "x"}
    for response, status, cause in [
        (editor.patch(f"{URL}kites/", {"version": version - 1, "body": "x"}, JSON), 409, "has changed"),
        (editor.patch(f"{URL}kites/", {"body": "x"}, JSON), 400, "version"),
        (editor.post(URL, {"name": "kites", **new}, JSON), 409, "already"),
        (editor.post(URL, {"name": "Two Words", **new}, JSON), 400, "lower-case"),
        (editor.delete(f"{URL}kites/"), 405, "DELETE"),
    ]:
        assert (response.status_code, cause in response.json()["detail"]) == (status, True)


def test_the_list_takes_a_constant_number_of_queries(synced, editor, django_assert_max_num_queries):
    with django_assert_max_num_queries(8):
        assert editor.get(URL).json()["count"] > 30


def test_a_prompt_can_be_tried(synced, editor):
    answer = editor.post("/api/prompt/", {"kind": "czml", "intent": "a fence"}, JSON).json()
    assert answer["skills"][0] == "czml-walls"


@pytest.mark.parametrize("role", [(), ("reviewer",)])
def test_only_skill_editors_may_use_it(log_in, role):
    client = log_in("ada", *role)
    assert {
        client.get(URL).status_code,
        client.post(URL).status_code,
        client.post("/api/prompt/").status_code,
    } == {403}
