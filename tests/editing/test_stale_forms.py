"""Two people, or two tabs, with the same form open."""

import pytest
from django.contrib import admin as sites
from django.contrib.auth.models import User

from editing.admin import EditAdmin
from editing.forms import EditForm
from skills_app.admin.pages import PagesAdmin
from skills_app.models import EvalCase
from team.models import Allowance, Connection, TeamPolicy, TeamSite
from tests.support.forms import send

POLICY = "/admin/team/teampolicy/"


@pytest.fixture
def admin(client_of, person):
    return client_of(person("root", "admin"))


def test_every_form_of_the_admin_notices():
    for model, page in sites.site._registry.items():
        if not isinstance(page, PagesAdmin) and model._meta.app_label != "audit":
            assert isinstance(page, EditAdmin), model
            assert issubclass(page.form, EditForm), model


def test_an_old_policy_page_does_not_switch_approval_off(admin):
    maps = "Streets | https://a.test/{z}/{x}/{y}.png | Us\r\nDark | https://b.test/{z}/{x}/{y}.png | Us"
    old = admin.get(POLICY)
    send(admin, old, "max_attempts", reviewer_approval="on", base_maps=maps, enabled_tools=["flyTo"])
    theirs = TeamPolicy.objects.values().get()

    refused = send(admin, old, "max_attempts", max_attempts=5)
    assert "“A reviewer must approve” is now on" in refused.text
    assert TeamPolicy.objects.values().get() == theirs

    assert "The policy is saved" in send(admin, refused, "max_attempts").text
    assert TeamPolicy.objects.values().get() == theirs | {"overrides": {"max_attempts": 5}}


def test_a_clash_shows_their_value_and_keeps_yours(admin):
    old = admin.get(POLICY)
    send(admin, old, "max_attempts", max_attempts=7)
    refused = send(admin, old, "max_attempts", max_attempts=5)
    assert "“Max attempts” is now “7”, and you changed it too" in refused.text
    send(admin, refused, "max_attempts")
    assert TeamPolicy.load().overrides == {"max_attempts": 5}


@pytest.mark.parametrize(
    ("model", "row", "theirs", "yours"),
    [
        (EvalCase, {"request": "a\npoint"}, {"must_contain": "RED"}, {"request": "a dot"}),
        (TeamSite, {"name": "Pad", "latitude": 1, "longitude": 2}, {"height": 30}, {"aliases": "P"}),
        (
            Connection,
            {"name": "Ours", "provider": "ollama", "model": "m"},
            {"effort": "high"},
            {"model": "n"},
        ),
    ],
)
def test_both_changes_survive_on_each_kind_of_form(admin, model, row, theirs, yours):
    path = f"/admin/{model._meta.app_label}/{model._meta.model_name}/{model.objects.create(**row).pk}/change/"
    old, [field] = admin.get(path), yours
    assert "Someone else" not in send(admin, old, field, **theirs).text
    refused = send(admin, old, field, **yours)
    assert ("Someone else changed this" in refused.text, model.objects.filter(**yours).count()) == (True, 0)
    send(admin, refused, field)
    assert model.objects.filter(**theirs, **yours).count() == 1


def test_an_old_page_does_not_revive_a_person_or_their_role_or_drop_their_budget(admin, person):
    old = admin.get(f"/admin/team/person/{person('ada', 'reviewer').pk}/change/")
    send(admin, old, "email", is_active=[], roles=[], token_budget=10)
    send(admin, send(admin, old, "email", email="ada@example.org"), "email")
    ada = User.objects.get(username="ada")
    assert (ada.email, ada.is_active, ada.groups.count()) == ("ada@example.org", False, 0)
    assert Allowance.objects.get().token_budget == 10
