"""The real frame and sandbox in headless Chromium, served from loopback with no database session."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from socketserver import ThreadingMixIn
from typing import TYPE_CHECKING, Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from django.conf import settings
from django.http import HttpResponse, HttpResponseNotFound
from django.template.loader import render_to_string
from servestatic import ServeStatic

from codegen.geo import Geo, GeoError
from team.policy import Policy
from workspace.globe.frame import frame_response
from workspace.services.generations.run_reports import OUTSIDE_CAUSES

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

LAYER = "rendered"


@dataclass(frozen=True)
class Outcome:
    ok: bool
    error: str | None = None
    line: int | None = None
    cause: str | None = None
    entity_count: int = 0
    ms: float = 0


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 64


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def serve_globe(policy: Policy) -> Iterator[str]:
    """The address of a page that holds only a globe."""

    def pages(environ: dict[str, Any], start_response: Any) -> list[bytes]:
        response: HttpResponse = HttpResponseNotFound()
        if environ["PATH_INFO"] == "/":
            headers = {"Content-Security-Policy": "frame-src 'self'"}
            response = HttpResponse(render_to_string("globe/headless.html"), headers=headers)
        elif environ["PATH_INFO"] == "/frame/":
            response = frame_response(policy, origin=origin)
        start_response(f"{response.status_code} {response.reason_phrase}", list(response.items()))
        return [response.content]

    application = ServeStatic(pages, root=settings.BASE_DIR / "static", prefix=settings.STATIC_URL)
    with make_server("127.0.0.1", 0, application, _Server, _QuietHandler) as server:
        origin = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield origin
        finally:
            server.shutdown()


class HeadlessGlobe:
    """Runs layers one after another in one page. Each starts from the view that the globe opened with."""

    def __init__(self, browser: "Browser", url: str, geo: Geo, *, width: int, height: int) -> None:
        self.geo = geo
        self.centre = (width / 2, height / 2)
        # With reduced motion, the globe's own flights take no time.
        self.page: Page = browser.new_page(
            viewport={"width": width, "height": height}, reduced_motion="reduce"
        )
        self.page.expose_function("answerGeo", self._answer)
        self.page.goto(url)
        self.home = self.page.evaluate("globe.ready.then(() => globe.getView())")

    def run(self, kind: str, source: str) -> Outcome:
        """Adds a layer, clicks and moves the mouse once, and leaves the layer on the globe."""
        self.clear()
        # The layer is not brought into view yet, so that the click lands where it would on a plain Viewer.
        spec = {"id": LAYER, "kind": kind, "source": source, "present": False}
        result = self.page.evaluate("spec => globe.addLayer(spec)", spec)
        error, count = result["error"], 0
        if not error:
            count = self._interact()
            late = (event["error"] for event in self.events("layer-error"))
            error = next((each for each in late if each["cause"] not in OUTSIDE_CAUSES), None)
        ms = round(result["ms"], 1)
        if error:
            return Outcome(False, error["message"], error["line"], error["cause"], ms=ms)
        return Outcome(True, entity_count=count, ms=ms)

    def clear(self) -> None:
        script = """async ([id, home]) => {
            await globe.removeLayer(id);
            await globe.setView(home);
            events.length = 0;
        }"""
        self.page.evaluate(script, [LAYER, self.home])

    def events(self, kind: str) -> list[dict[str, Any]]:
        return self.page.evaluate("kind => events.filter((event) => event.type === kind)", kind)

    def screenshot_url(self) -> str:
        return self.page.evaluate("globe.screenshot()")

    def _interact(self) -> int:
        x, y = self.centre
        self.page.mouse.click(x, y)
        self.page.mouse.move(x + 12, y + 8)
        script = """async (id) => {
            const count = await globe.countEntities(id);
            // Some errors come only when the content is built and in view.
            await globe.presentLayer(id);
            await globe.countEntities(id);
            return count;
        }"""
        return self.page.evaluate(script, LAYER)

    def _answer(self, function: str, args: str) -> dict[str, str]:
        try:
            return {"answer": json.dumps(self.geo.answer(function, json.loads(args)))}
        except GeoError as error:
            return {"error": str(error)}
