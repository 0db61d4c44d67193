"""The frame on a real server: who may load it, and that it cannot act as the user."""

import httpx
import pytest

from tests.support.server import Server

OPEN = """async (frameUrl) => {
  const { Globe } = await import("/static/globe/globe.js");
  const container = document.body.appendChild(document.createElement("div"));
  Object.assign(container.style, { width: "200px", height: "150px", position: "fixed", top: "0" });
  await new Globe(container, { frameUrl }).ready;
}"""
TRY_EVERYTHING = """async (app) => {
  const attempt = async (action) => { try { return await action(); } catch (error) { return error.name; } };
  return {
    cookie: await attempt(() => document.cookie),
    page: await attempt(() => parent.document.title),
    api: await attempt(() => fetch(`${app}/api/conversations/`, { credentials: "include", mode: "no-cors" }).then(() => "sent")),
  };
}"""
FRAME_URL = """
from django.test import RequestFactory
from workspace.globe.views import frame_url
print(frame_url(RequestFactory(headers={"host": "127.0.0.1:PORT"}).get("/")))"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(
        tmp_path_factory.mktemp("frame"), {"CODEGEN_ALLOWED_ORIGINS": "https://tiles.example.com"}
    )
    server.env["GLOBE_ORIGIN"] = f"http://localhost:{server.port}"
    with server:
        yield server


@pytest.fixture(scope="module")
def hosted_url(server):
    return server.shell(FRAME_URL.replace("PORT", str(server.port))).strip()


def open_frame(server, page, url):
    page.context.add_cookies(
        [{"name": name, "value": value, "url": server.url} for name, value in server.client().cookies.items()]
    )
    page.goto(f"{server.url}/review/")
    page.evaluate(OPEN, url)
    return page.main_frame.child_frames[-1]


def test_the_frame_needs_a_login_and_lists_the_allowed_origins(server):
    assert httpx.get(f"{server.url}/globe/").status_code == 302
    policy = dict(
        part.split(" ", 1)
        for part in server.client().get("/globe/").headers["Content-Security-Policy"].split("; ")
    )
    assert policy["sandbox"] == "allow-scripts"
    vendor, *others = policy["connect-src"].split()
    assert others == ["data:", "blob:", "https://tiles.example.com"]
    headers = httpx.head(vendor + "libraries.js", headers={"Accept-Encoding": "gzip"}).headers
    assert (headers["Content-Encoding"], headers["Access-Control-Allow-Origin"]) == ("gzip", "*")
    assert "immutable" in headers["Cache-Control"]


def test_the_frame_cannot_use_the_session(server, page):
    frame = open_frame(server, page, "/globe/")
    assert frame.evaluate(TRY_EVERYTHING, server.url) == {
        "cookie": "SecurityError",
        "page": "SecurityError",
        "api": "TypeError",
    }


def test_on_its_own_host_it_has_an_origin_but_no_session(server, hosted_url, page):
    frame = open_frame(server, page, hosted_url)
    assert frame.evaluate("origin") == server.env["GLOBE_ORIGIN"]
    assert frame.evaluate(TRY_EVERYTHING, server.url) == {
        "cookie": "",
        "page": "SecurityError",
        "api": "TypeError",
    }


def test_the_hosted_frame_needs_its_ticket_and_its_host(hosted_url):
    assert httpx.get(hosted_url).status_code == 200
    assert httpx.get(hosted_url + "x").status_code == 403
    assert httpx.get(hosted_url.replace("localhost", "127.0.0.1")).status_code == 403


def test_missing_webgl_is_explained(server, page):
    page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    with pytest.raises(Exception, match="needs WebGL"):
        open_frame(server, page, "/globe/")
