from django.test import Client

from audit.models import Event
from team.models import Token
from team.people import tokens


def bearing(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"}, enforce_csrf_checks=True)


def test_a_token_is_shown_once_and_kept_only_as_a_hash(ada, client_of):
    client = client_of(ada)
    secret = client.post("/account/tokens/", {"name": "<b>nightly</b>"}, follow=True).context["secret"]
    assert bearing(secret).get("/api/account/").json()["username"] == "ada"
    page = client.get("/account/").text
    assert Token.objects.count() == 1
    assert "&lt;b&gt;nightly" in page
    assert secret not in f"{page} {list(Token.objects.values())} {list(Event.objects.values())}"
    assert Token.objects.get().last_used


def test_tokens_are_made_listed_and_revoked_over_rest(ada, client_of):
    made = client_of(ada).post("/api/tokens/", {"name": "ci"}).json()
    client = bearing(made["token"])
    [listed] = client.get("/api/tokens/").json()["results"]
    assert (listed["name"], "token" in listed) == ("ci", False)
    assert client.post("/api/tokens/", {"name": "another"}).status_code == 403
    assert client.delete(f"/api/tokens/{made['id']}/").status_code == 204
    assert client.get("/api/tokens/").status_code == 401


def test_nobody_else_can_see_or_revoke_a_token(ada, admin, client_of):
    token, secret = tokens.create(ada, "ci")
    assert admin.get("/api/tokens/").json()["count"] == 0
    assert admin.delete(f"/api/tokens/{token.pk}/").status_code == 404
    assert "no such token" in admin.post(f"/account/tokens/{token.pk}/revoke/", follow=True).text
    assert tokens.use(secret)
    assert client_of(ada).post(f"/account/tokens/{token.pk}/revoke/").status_code == 302
    assert tokens.use(secret) is None


def test_a_token_stops_with_its_owner_and_opens_no_page(ada):
    client = bearing(tokens.create(ada, "ci")[1])
    assert client.get("/account/").status_code == 302
    ada.is_active = False
    ada.save()
    assert client.get("/api/account/").status_code == 401


def test_bad_names_and_too_many_tokens_are_refused(ada, client_of, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_TOKENS", 1)
    client = client_of(ada)
    codes = [
        client.post("/api/tokens/", {"name": name}).status_code for name in ("", "a\0", "a" * 101, "a", "b")
    ]
    assert codes == [400, 400, 400, 201, 429]
    assert "Revoke one first" in client.post("/account/tokens/", {"name": "c"}).text
