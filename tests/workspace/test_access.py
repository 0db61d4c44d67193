"""Every URL in the URLconf, against every role and against another member's ids."""

import re

import httpx
import pytest
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.urls import get_resolver

from tests.support.samples import POINT

ROLES = ("other", "reviewer", "editor", "admin")
REVIEWERS, EDITORS, ADMINS = {"reviewer", "admin"}, {"editor", "admin"}, {"admin"}
EVERYONE, STAFF, NOBODY = set(ROLES), REVIEWERS | EDITORS, set()

# These have tests of their own, and some would end the sessions used here.
PUBLIC = r"/(healthz|join/.*|(admin/)?log(in|out)/)$"
# The first pattern that fits names the roles that may get in. Every id in a URL is a member's.
MAY_ENTER = {
    r"/(c|api/conversations|api/generations|api/tokens|account/tokens)/<": NOBODY,
    r"/globe/hosted/": NOBODY,
    r"/api/audit/export": EVERYONE,
    r"/($|shared/|account/|globe/)": EVERYONE,
    r"/api/(conversations|generations|verify|examples|places|policy|schema|docs)/": EVERYONE,
    r"/api/(account|tokens|storage)/": EVERYONE,
    r"/(review|api/audit/generations)/$": EVERYONE,
    r"/(approvals|api/approvals|review|api/audit|admin/audit)/": REVIEWERS,
    r"/api/skills/": EDITORS,
    r"/(api/prompt|admin/skills_app)/": EDITORS,
    r"/(metrics|admin/team/)": ADMINS,
    r"/admin/": STAFF,
}

URLS = sorted(
    url
    for url in {
        simplify_regex(view[1]) for view in extract_views_from_urlpatterns(get_resolver().url_patterns)
    }
    if not re.match(PUBLIC, url)
)


@pytest.fixture(scope="module")
def ids(people):
    member = people["member"]
    conversation = member.call("conversations", title="A secret plan")["id"]
    source = {"kind": "script", "source": POINT, "words": "A secret plan"}
    return {
        "conversation": conversation,
        "upload": member.upload(conversation, "plan.csv", "A secret plan\nx\n").json()["upload"]["id"],
        "generation": member.call(f"conversations/{conversation}/sources", **source)["id"],
        "token": member.call(f"conversations/{member.call('conversations')['id']}/share")["share_url"].split(
            "/"
        )[-2],
        "key": member.call("tokens", name="A secret plan")["id"],
    }


def filled(url, ids):
    subject = ids["conversation" if url.startswith(("/c/", "/api/conversations/")) else "generation"]
    values = {"id": subject, "token": ids["token"], "extension": "csv", "seq": 1, "name": "cesiumjs-camera"}
    values["upload"] = ids["upload"]
    values["pk"] = ids["key"] if "tokens" in url else 999
    return re.sub(r"<(?:\w+:)?(\w+)>", lambda found: str(values.get(found[1], 999)), url).replace("\\", "")


def is_refused(response):
    # The admin sends on, to its login or to a page that is itself in URLS, without doing anything.
    sent_on = re.search(r"/login/|^/admin/(.*/change/)?$|^/account/$", response.headers.get("Location", ""))
    return response.status_code in (401, 403, 404) or bool(sent_on)


def answers(client, path):
    """The answer to each method that the URL takes."""
    responses = (client.request(method, path) for method in ("GET", "POST", "PATCH", "DELETE"))
    return [response for response in responses if response.status_code != 405]


@pytest.mark.parametrize("url", URLS)
def test_only_the_right_roles_get_in(url, people, ids, server, model):
    allowed = next(roles for pattern, roles in MAY_ENTER.items() if re.match(pattern, url))
    path = filled(url, ids)
    with httpx.Client(base_url=server.url, verify=False) as anonymous:
        assert all(map(is_refused, answers(anonymous, path)))
    for role in EVERYONE - allowed:
        responses = answers(people[role], path)
        assert all(map(is_refused, responses)), (role, responses)
    for role in allowed:
        response = people[role].get(path)
        # The admin's forms and look-ups are given made-up ids, and some of its pages are closed to all.
        if not re.search(r"/admin/.*(<|add/|autocomplete|password_change)", url):
            assert not is_refused(response), (role, response)
        assert response.status_code < 500
        assert role in REVIEWERS or "A secret plan" not in response.text


def test_members_find_their_own_work_and_nobody_elses(people, ids):
    for path in (
        "/review/",
        "/api/conversations/",
        "/api/generations/",
        "/api/audit/generations/",
        "/account/",
    ):
        seen = {name: "A secret plan" in people[name].get(path).text for name in ("member", "other")}
        assert seen == {"member": True, "other": False}, path


def test_a_replay_reads_only_the_files_that_its_script_names(people, member, conversation):
    for name in ("shown.csv", "private.csv"):
        member.upload(conversation, name, "name,lat,lon\nDock,1,2\n").raise_for_status()
    script = 'for (const row of await geo.data("shown.csv")) viewer.entities.add({ name: row.name });'
    id = member.call(f"conversations/{conversation}/sources", kind="script", source=script)["id"]

    def ask(who, file):
        return people[who].post(
            f"/api/audit/generations/{id}/geo/", json={"function": "data", "args": [file]}
        )

    assert ask("reviewer", "shown.csv").json()["answer"][0]["name"] == "Dock"
    assert (ask("reviewer", "private.csv").status_code, ask("other", "shown.csv").status_code) == (400, 404)
    assert member.read(f"audit/generations/{id}")["computed"] == []
