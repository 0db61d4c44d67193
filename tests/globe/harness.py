"""A headless globe, and ways to look inside its frame."""

from contextlib import contextmanager
from datetime import timedelta

from codegen.geo import Geo
from codegen.options import Options
from team.policy import BUNDLED_MAP, Policy
from workspace.globe.headless import HeadlessGlobe, serve_globe


def policy_allowing(*origins, base_maps=()):
    return Policy(
        Options(allowed_origins=origins), None, [BUNDLED_MAP, *base_maps], False, timedelta(hours=1)
    )


class Globe(HeadlessGlobe):
    def call(self, method, *args):
        return self.page.evaluate("([method, args]) => globe[method](...args)", [method, args])

    def add(self, layer, source, kind="script", **options):
        return self.call(
            "addLayer", {"id": layer, "kind": kind, "source": source, "present": False, **options}
        )

    def inside(self, body, argument=None):
        """Runs the body of an async function natively in the frame, with `viewer`, `stage` and `argument`."""
        return self.page.main_frame.child_frames[-1].evaluate(
            f"""async (argument) => {{
              const {{ viewer }} = await import("/static/globe/frame/viewer.js");
              const stage = await import("/static/globe/frame/stage.js");
              {body}
            }}""",
            argument,
        )

    def wait_for(self, kind, count=1):
        script = "([kind, count]) => events.filter((event) => event.type === kind).length >= count"
        self.page.wait_for_function(script, arg=[kind, count], timeout=90_000)
        return self.events(kind)[count - 1]

    def printed(self):
        return [event["text"] for event in self.events("console")]

    def reset(self):
        for layer in self.call("describe")["entities"]:
            self.call("removeLayer", layer)
        self.clear()


@contextmanager
def open_globe(browser, policy=None, width=240, height=200):
    with serve_globe(policy or policy_allowing()) as url:
        globe = Globe(browser, url, Geo(), width=width, height=height)
        with globe.page:
            yield globe
