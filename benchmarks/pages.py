"""How soon the workspace can be used, what it downloads, and how fast it restores a scene.

Headless Chromium, with software WebGL, opens a conversation of 20 layers on a real server over loopback: ten
scripts of 20 points each and ten CZML documents (outlines, orbits and routes), with a card each in the chat.
Times are the page's own clock from the start of navigation, as medians of the visits. A first visit has an
empty HTTP cache; a return visit follows it in the same browser context.

"Chat usable" is when the Send button works and the whole chat has been drawn. "Restored" is when no layer's
card says Loading any more, counted from when the globe was ready.
"""

import json
import statistics
import tempfile
from contextlib import closing

from tests.support.browser import new_page
from tests.support.server import Server
from workspace.globe.chromium import chromium

VISITS = 3
COUNTRIES = ["France", "Spain", "Italy", "Poland"]

WATCH = """if (window === top) {
  const marks = (window.marks = {});
  const has = (selector) => document.querySelector(selector);
  new MutationObserver(() => {
    if (has("#send:enabled") && has("#log article")) marks.chat ??= performance.now();
    if (has("#globe-status[hidden]")) marks.globe ??= performance.now();
    if (marks.globe && has(".layer") && !has(".layer .spinner")) marks.restored ??= performance.now();
  }).observe(document, { subtree: true, childList: true, attributes: true });
}"""
DOWNLOADS = """performance.getEntriesByType("resource")
  .filter(({ name }) => name.includes("/static/"))
  .map(({ transferSize, decodedBodySize }) => [transferSize, decodedBodySize])"""


def script(number):
    return f"""for (let i = 0; i < 20; i++) {{
  viewer.entities.add({{
    position: Cesium.Cartesian3.fromDegrees(i, {40 + number}),
    point: {{ pixelSize: 6, color: Cesium.Color.ORANGE }},
  }});
}}"""


def documents():
    clock = {"interval": "2027-01-01T00:00:00Z/2027-01-02T00:00:00Z", "multiplier": 60}
    moving = {"point": {"pixelSize": 8}, "path": {"width": 2}}
    orbits = [{"$orbit": {"altitude": 700_000, "inclination": degrees}} for degrees in (28, 53, 98)]
    routes = [{"$route": {"via": ["LHR", airport], "speed": 250}} for airport in ("JFK", "HND", "CPT")]
    packets = [{"polygon": {"positions": {"$boundary": name}, "height": 0}} for name in COUNTRIES]
    packets += [{"position": position, **moving} for position in orbits + routes]
    head = {"id": "document", "version": "1.0", "clock": clock}
    return [json.dumps([head, {"id": "thing", **packet}]) for packet in packets]


def build_scene(client):
    """As a page leaves it: every layer has reported its outcome, and the view is saved."""
    conversation = f"conversations/{client.call('conversations')['id']}"
    for kind, source in [*(("script", script(n)) for n in range(10)), *(("czml", d) for d in documents())]:
        layer = client.call(f"{conversation}/sources", kind=kind, source=source)
        assert layer["status"] == "verified", layer["violations"]
        client.call(f"generations/{layer['id']}/outcome", build=layer["build"], ok=True)
    camera = {"longitude": 10, "latitude": 45, "height": 9e6}
    client.patch(f"/api/{conversation}/", json={"view": {"camera": camera}}).raise_for_status()
    return f"/c/{conversation.split('/')[1]}/"


def visit(page, url):
    page.goto(url, wait_until="commit")
    page.wait_for_selector("#globe-status[hidden]", state="attached")
    page.wait_for_selector("#layer-list:has(.layer):not(:has(.spinner))")
    assert page.locator(".layer").count() == 20 and not page.locator(".layer .notice").count()
    marks, downloads = page.evaluate("marks"), page.evaluate(DOWNLOADS)
    page.goto("about:blank")
    return {
        "Chat usable (ms; target 500)": marks["chat"],
        "Globe ready (ms)": marks["globe"],
        "20 layers restored after that (ms; target 2,000)": marks["restored"] - marks["globe"],
        "Static files downloaded (KB)": sum(sent for sent, _ in downloads) / 1000,
        "The same files uncompressed (KB)": sum(size for _, size in downloads) / 1000,
    }


def main():
    first, again = [], []
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as browser:
        with closing(server.client()) as client:
            url = server.url + build_scene(client)
            cookies = [
                {"name": name, "value": value, "url": server.url} for name, value in client.cookies.items()
            ]
        for _ in range(VISITS):
            with new_page(browser, 1280, 720) as page:
                page.context.add_cookies(cookies)
                page.add_init_script(WATCH)
                first.append(visit(page, url))
                again.append(visit(page, url))

    print(f"{'':50}{'First visit':>14}{'Return visit':>14}")
    for name in first[0]:
        medians = (statistics.median(figures[name] for figures in visits) for visits in (first, again))
        print(f"{name:50}" + "".join(f"{median:14,.0f}" for median in medians))


if __name__ == "__main__":
    main()
