import pytest
from django.contrib.auth.models import Permission, User
from django.core.management import call_command
from django.test import Client

from team import limits, roles
from team.models import Connection, TeamPolicy
from team.people import tokens
from tests.support.server import PASSWORD

PEOPLE = "/admin/team/person/"
CHOSEN = {"new_password1": "my own password", "new_password2": "my own password"}


def invite(admin, name="grace", role_names=()):
    return admin.post(f"{PEOPLE}add/", {"username": name, "roles": role_names}, follow=True)


def join(link):
    client = Client()
    page = client.get(link, follow=True)
    return page.context["validlink"] and client.post(page.request["PATH_INFO"], CHOSEN).client


def edit(client, user, **fields):
    return client.post(f"{PEOPLE}{user.pk}/change/", {"is_active": "on", **fields}, follow=True)


def test_a_link_lets_one_person_in_once_with_their_roles(admin, events):
    link = invite(admin, role_names=["reviewer"]).context["link"]
    assert join(link).get("/account/").context["role"] == "Reviewer"
    assert not join(link)
    assert events("account.created") == [{"username": "grace", "roles": ["reviewer"]}]
    assert len(events("account.joined")) == 1


def test_a_link_expires(admin, settings):
    link = invite(admin).context["link"]
    settings.PASSWORD_RESET_TIMEOUT = -1
    assert not join(link)


def test_a_deactivated_persons_link_is_dead(admin):
    link = invite(admin).context["link"]
    edit(admin, User.objects.get(username="grace"), is_active="")
    assert not join(link)


def test_a_new_link_ends_the_earlier_one_and_all_access(admin, ada, client_of):
    session, (_, secret) = client_of(ada), tokens.create(ada, "script")
    first, second = (admin.post(f"{PEOPLE}{ada.pk}/link/", follow=True).context["link"] for _ in range(2))
    assert (session.get("/account/").status_code, tokens.use(secret), join(first)) == (302, None, False)
    assert join(second)


def test_reloading_the_links_page_changes_nothing(admin):
    page = invite(admin)
    assert admin.get(page.request["PATH_INFO"]).context["link"] == page.context["link"]
    grace = join(page.context["link"])
    assert "has chosen a password" in admin.get(page.request["PATH_INFO"], follow=True).text
    assert grace.get("/account/").status_code == 200


def test_a_link_outlives_a_corrected_email(admin):
    link = invite(admin).context["link"]
    edit(admin, User.objects.get(username="grace"), email="grace@example.org")
    assert join(link)


def test_reactivation_revives_no_login_token_or_link(admin, ada, client_of):
    session, (_, secret), link = client_of(ada), tokens.create(ada, "script"), invite(admin).context["link"]
    for user in (ada, User.objects.get(username="grace")):
        edit(admin, user, is_active="")
        edit(admin, user)
    assert (session.get("/account/").status_code, tokens.use(secret), join(link)) == (302, None, False)
    assert Client().login(username="ada", password=PASSWORD)


def test_usernames_differ_by_more_than_case(admin, ada):
    assert "has that username already" in invite(admin, "ADA").text


def test_each_role_has_its_own_permissions_and_no_others(person):
    reviewer, editor = person("r", "reviewer"), person("e", "skill editor")
    assert person("m").get_all_permissions() == set()
    assert reviewer.get_all_permissions() == {"audit.review"}
    assert {name.partition(".")[0] for name in editor.get_all_permissions()} == {"skills_app"}


def test_role_changes_are_recorded_and_apply_at_once(admin, ada, client_of, events):
    client = client_of(ada)
    edit(admin, ada, roles=["admin"])
    assert client.get(PEOPLE).status_code == 200
    edit(admin, ada, roles=["reviewer", "skill editor"])
    assert client.get(PEOPLE).status_code == 403
    assert [event["changes"]["roles"] for event in events("account.changed")] == [
        [[], ["admin"]],
        [["admin"], ["reviewer", "skill editor"]],
    ]


def test_no_permission_short_of_admin_opens_a_team_page(person, root, client_of):
    user = person("eve", "reviewer", "skill editor")
    user.user_permissions.set(Permission.objects.all())
    client, connection = client_of(user), Connection.objects.create(name="c", model="m")
    paths = ["teampolicy/", "teampolicy/1/change/", "teamsite/import/", "connection/test/"]
    paths += [f"connection/{connection.pk}/{page}/" for page in ("change", "delete", "test", "history")]
    paths += [f"person/{user.pk}/change/", f"person/{root.pk}/link/", f"person/{root.pk}/delete/"]
    paths += [f"{model}/{page}" for model in ("person", "connection", "teamsite") for page in ("", "add/")]
    for path in paths:
        for send in (client.get, client.post):
            assert send(f"/admin/team/{path}", {"roles": "admin"}).status_code == 403, path
    assert [client.get(f"/admin/auth/{model}/").status_code for model in ("user", "group")] == [404, 404]


@pytest.mark.parametrize("how", ["demote", "deactivate", "delete"])
def test_the_last_admin_stays_until_another_can_log_in(admin, root, how):
    def attempt():
        if how == "delete":
            page = admin.post(f"{PEOPLE}{root.pk}/delete/", {"post": "yes"}, follow=True)
        else:
            page = edit(admin, root, **({} if how == "demote" else {"roles": ["admin"], "is_active": ""}))
        stayed = User.objects.filter(pk=root.pk, is_superuser=True, is_active=True).exists()
        assert ("needs an active admin" in page.text) == stayed
        return stayed

    link = invite(admin, role_names=[roles.ADMIN]).context["link"]
    assert attempt()
    join(link)
    assert not attempt()


def test_removing_a_person_leaves_their_record(admin, ada, events):
    tokens.create(ada, "script")
    assert admin.post(f"{PEOPLE}{ada.pk}/delete/", {"post": "yes"}).status_code == 302
    assert not User.objects.filter(username="ada").exists()
    assert (len(events("account.token_created")), events("account.removed")[0]["username"]) == (1, "ada")


def test_a_persons_own_limits_replace_the_teams(admin, ada, events):
    edit(admin, ada, token_budget=0)
    own = limits.of(ada, TeamPolicy(token_budget=9000, requests_per_minute=5))
    assert (own.token_budget, own.requests_per_minute) == (0, 5)
    assert events("policy.changed") == [{"username": "ada", "changes": {"token_budget": [None, 0]}}]


def test_the_list_of_people_takes_the_same_queries_for_more(admin, person, django_assert_max_num_queries):
    for number in range(15):
        person(f"p{number}", "reviewer")
    with django_assert_max_num_queries(10):
        assert admin.get(PEOPLE).text.count("Reviewer") == 15


def test_the_password_and_admin_commands_are_on_the_record(person, events, monkeypatch):
    ada = person("ada")
    monkeypatch.setattr("getpass.getpass", lambda prompt: "a-new-long-password")
    call_command("changepassword", "ada")
    call_command("createsuperuser", username="root", email="root@example.org", interactive=False)
    ada.refresh_from_db()
    assert ada.check_password("a-new-long-password")
    assert events("account.password_changed") == [{"username": "ada", "command": "changepassword"}]
    assert events("account.created")[-1] == {
        "username": "root",
        "roles": ["admin"],
        "command": "createsuperuser",
    }
