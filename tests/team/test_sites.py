import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from codegen.geo import Geo, Site
from team import sites
from team.models import TeamSite
from tests.support.forms import send

PAGE = "/admin/team/teamsite/"
PAD = Site("Pad 7", -80.5, 28.5, 0, ("The pad", "P7"))
FEATURE = {
    "type": "Feature",
    "properties": {"NAME": "Pad 7", "aliases": "The pad; P7"},
    "geometry": {"type": "Point", "coordinates": [-80.5, 28.5]},
}


def upload(admin, text, name="sites.csv", **fields):
    file = SimpleUploadedFile(name, text.encode())
    return admin.post(f"{PAGE}import/", {"file": file, **fields}, follow=True)


def test_an_edit_reaches_the_next_lookup(admin, events):
    fields = {"name": "Pad 7", "latitude": 28.5, "longitude": -80.5, "height": 0, "aliases": "The pad; P7;"}
    admin.post(f"{PAGE}add/", fields)
    assert sites.current() == [PAD]
    assert "has that name already" in admin.post(f"{PAGE}add/", fields | {"name": "PAD 7"}).text
    own = f"{PAGE}{TeamSite.objects.get().pk}"
    admin.post(f"{own}/change/", fields | {"latitude": 29})
    assert Geo(sites=sites.current()).locate("the pad").to_json()["latitude"] == 29
    admin.post(f"{own}/delete/", {"post": "yes"})
    assert (sites.current(), events("site.removed")) == ([], [{"names": ["Pad 7"]}])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "name,lat,lon,aliases\nPad 7,28.5,-80.5,The pad; P7\n"),
        (
            "a.csv",
            '\ufeffSites\r\n\r\nSite Name;Longitude;Latitude;Other names\r\n Pad 7 ;-80,5;28,5;"The pad;P7"',
        ),
        ("a.geojson", json.dumps({"type": "FeatureCollection", "features": [FEATURE]})),
    ],
)
def test_files_as_people_save_them_give_the_same_site(admin, name, text):
    upload(admin, text, name)
    assert sites.current() == [PAD]


def test_an_import_updates_by_name_and_reports_what_it_skipped(admin):
    TeamSite.objects.create(name="pad 7", latitude=0, longitude=0, aliases="The pad; P7")
    assert sites.current() != [PAD]
    page = upload(admin, "name,lat,lon\nPad 7,28.5,-80.5\nDock,1,2\nDOCK,3,4\n,5,6\nNowhere,,\n").text
    assert "Sites added: 1. Updated: 1." in page
    assert "Skipped: 3." in page
    assert sites.current() == [Site("Dock", 2, 1), PAD]


def test_an_unclear_name_column_is_asked_about(admin):
    text = "owner,called,lat,lon\nUs,Dock,1,2\nUs,Quay,3,4\n"
    answers = {label: value for value, label in upload(admin, text).context["answers"]}
    assert not TeamSite.objects.exists()
    upload(admin, text, choices=answers["called"])
    assert [site.name for site in sites.current()] == ["Dock", "Quay"]


@pytest.mark.parametrize("text", ["name,colour\nDock,red\n", "lat,lon\n1,2\n", "\0\0\0"])
def test_a_file_with_no_sites_is_refused(admin, text):
    assert upload(admin, text).context["form"].errors["file"]
    assert not TeamSite.objects.exists()


def test_an_import_keeps_the_heights_that_it_does_not_give(admin):
    upload(admin, "name,lat,lon,height\nMast,1,2,310\nPier,1,2,5\nHut,1,2,7\n")
    upload(admin, "name,lat,lon\nMast,3,4\nNew,3,4\n")
    upload(admin, "name,lat,lon,height\nPier,3,4,0\nHut,3,4,\n")
    assert {site.name: site.height for site in sites.current()} == {
        "Mast": 310,
        "Pier": 0,
        "Hut": 7,
        "New": 0,
    }


def test_thousands_of_sites_can_be_deleted_and_a_search_limits_which(admin):
    TeamSite.objects.bulk_create(TeamSite(name=f"Öl {n}", latitude=0, longitude=0) for n in range(3000))
    kept = TeamSite.objects.create(name="Dock", latitude=0, longitude=0)
    chosen = {"action": "delete_selected", "select_across": 1, "index": 0, "_selected_action": kept.pk + 1}
    asked = admin.post(f"{PAGE}?q=%C3%B6l", chosen)
    assert "Delete all 3,000 sites" in asked.text
    send(admin, asked, "post")
    assert list(TeamSite.objects.all()) == [kept]
