import asyncio
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from team.models import Counter
from team.people import accounts, logins, sessions
from tests.support.server import PASSWORD

NEW_PASSWORD = "another long password"


def log_in(password, name="ada", path="/login/", address="192.0.2.1"):
    return Client().post(path, {"username": name, "password": password}, REMOTE_ADDR=address)


def change_password(client, old=PASSWORD, new=NEW_PASSWORD):
    return client.post(
        "/account/password/", {"old_password": old, "new_password1": new, "new_password2": new}
    )


def test_logins_and_logouts_are_recorded_without_what_was_typed(ada, events):
    log_in("wrong")
    log_in("x", name="my-real-password")
    client = log_in(PASSWORD).client
    assert client.post("/logout/").url == "/login/"
    assert [event["username"] for event in events("account.login_failed")] == ["ada", None]
    assert (events("account.login"), events("account.logout")) == ([{"address": "192.0.2.1"}], [{}])


@pytest.mark.parametrize("path", ["/login/", "/admin/login/"])
def test_wrong_passwords_at_either_door_close_both_for_a_while(root, path):
    assert [log_in("wrong", "root", path).status_code for _ in range(5)] == [200] * 5
    for door in ("/login/", "/admin/login/"):
        refused = log_in(PASSWORD, "root", door)
        assert (refused.status_code, "Too many" in refused.text) == (429, True)
        assert 0 < int(refused["Retry-After"]) <= 300
    Counter.objects.update(ends=timezone.now() - timedelta(seconds=1))
    assert log_in(PASSWORD, "root", path).status_code == 302


def test_one_address_cannot_lock_a_person_out_but_many_are_slowed(ada, monkeypatch):
    monkeypatch.setattr(logins, "FAILURES", {"pair": 2, "name": 4, "address": 100})
    for _ in range(5):
        log_in("wrong")
    assert log_in(PASSWORD, address="192.0.2.2").status_code == 302
    codes = [log_in("wrong", address=f"198.51.100.{n}").status_code for n in range(3)]
    assert codes == [200, 200, 429]


def test_right_passwords_never_add_up_to_a_refusal(ada, monkeypatch):
    monkeypatch.setattr(logins, "FAILURES", {"pair": 2, "name": 6, "address": 6})
    assert [log_in(password).status_code for password in ["wrong", PASSWORD] * 5] == [200, 302] * 5


def test_a_member_who_opens_the_admin_is_refused_and_not_sent_in_circles(ada, client_of):
    assert client_of(ada).get("/admin/", follow=True).status_code == 403


def test_login_does_not_lead_off_the_site(ada):
    assert log_in(PASSWORD, path="/login/?next=https://example.com/").url == "/"


def test_changing_the_password_ends_only_the_other_sessions(ada, client_of, events):
    here, elsewhere = client_of(ada), client_of(ada)
    assert "too common" in change_password(here, new="password123").text
    assert change_password(here).status_code == 302
    assert sessions.session_user(here.session.session_key) == ada
    assert sessions.session_user(elsewhere.session.session_key) is None
    assert log_in(NEW_PASSWORD).status_code == 302
    assert len(events("account.password_changed")) == 1


def test_the_old_password_cannot_be_guessed_freely(ada, client_of):
    client = client_of(ada)
    for _ in range(5):
        change_password(client, old="wrong")
    assert "Too many" in change_password(client).text


@pytest.mark.parametrize("how", ["logout", "deactivation", "reset", "removal"])
def test_the_end_of_a_login_is_announced_to_its_sockets(
    ada, root, client_of, how, django_capture_on_commit_callbacks
):
    client, layer = client_of(ada), get_channel_layer()
    key = client.session.session_key
    async_to_sync(layer.group_add)(sessions.user_group(ada.pk), f"socket-{how}")
    assert sessions.session_user(key) == ada
    with django_capture_on_commit_callbacks(execute=True):
        if how == "logout":
            client.post("/logout/")
        elif how == "deactivation":
            ada.is_active = False
            accounts.update(ada, role_names=[], actor=root)
        else:
            (accounts.reset if how == "reset" else accounts.remove)(ada, actor=root)
    assert asyncio.run(asyncio.wait_for(layer.receive(f"socket-{how}"), 10)) == {"type": "session.check"}
    assert sessions.session_user(key) is None
    asyncio.run(layer.flush())


@pytest.mark.django_db
def test_the_first_admin_is_made_once(settings):
    settings.ADMIN_PASSWORD = ""
    password = accounts.ensure_first_admin()
    assert log_in(password, "admin").status_code == 302
    assert accounts.ensure_first_admin() is None
    assert User.objects.get().is_superuser


@pytest.mark.django_db
def test_a_given_first_password_is_used_and_not_returned(settings):
    settings.ADMIN_PASSWORD = "given"
    assert accounts.ensure_first_admin() is None
    assert log_in("given", "admin").status_code == 302
