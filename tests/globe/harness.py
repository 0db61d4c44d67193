"""A headless globe, and ways to look inside its frame."""

from contextlib import contextmanager
from datetime import timedelta

from codegen.geo import Geo
from codegen.options import Options
from team.policy import BUNDLED_MAP, Policy
from workspace.globe.headless import HeadlessGlobe, serve_globe

#: Software WebGL pays for every pixel, and this is enough for tests that look only at the centre.
TINY = {"width": 64, "height": 48}
#: A function of the Viewer that draws until all is loaded, and gives the red, green and blue at the centre.
CENTRE_COLOUR = """async (viewer) => {
  const copy = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const { scene, canvas, clock, dataSourceDisplay } = viewer;
  for (let settled = 0; settled < 2; ) {
    await new Promise((resolve) => setTimeout(resolve, 10));
    scene.requestRender();
    viewer.render();
    copy.drawImage(canvas, canvas.width / 2, canvas.height / 2, 1, 1, 0, 0, 1, 1);
    settled = scene.globe.tilesLoaded && dataSourceDisplay.update(clock.currentTime) ? settled + 1 : 0;
  }
  return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}"""


def policy_allowing(*origins, base_maps=()):
    return Policy(
        Options(allowed_origins=origins), None, [BUNDLED_MAP, *base_maps], False, timedelta(hours=1), None
    )


class Globe(HeadlessGlobe):
    def call(self, method, *args):
        return self.page.evaluate("([method, args]) => globe[method](...args)", [method, args])

    def add(self, layer, source, kind="script", **options):
        return self.call(
            "addLayer", {"id": layer, "kind": kind, "source": source, "present": False, **options}
        )

    def inside(self, body, argument=None):
        """Runs the body of an async function natively in the frame, with `viewer`, `layers` and `argument`."""
        return self.page.main_frame.child_frames[-1].evaluate(
            f"""async (argument) => {{
              const {{ viewer }} = await import("/static/globe/frame/viewer/viewer.js");
              const layers = await import("/static/globe/frame/layers/layer-list.js");
              {body}
            }}""",
            argument,
        )

    def centre_colour(self):
        return self.inside(f"return ({CENTRE_COLOUR})(viewer);")

    def wait_for(self, kind, count=1):
        script = "([kind, count]) => events.filter((event) => event.type === kind).length >= count"
        self.page.wait_for_function(script, arg=[kind, count], timeout=90_000)
        return self.events(kind)[count - 1]

    def printed(self):
        return [event["text"] for event in self.events("console")]

    def reset(self):
        for layer in self.call("describe")["entities"]:
            self.call("removeLayer", layer)
        self.call("setOrder", [])
        self.clear()


@contextmanager
def open_globe(browser, policy=None, width=240, height=200):
    with serve_globe(policy or policy_allowing()) as url:
        globe = Globe(browser, url, Geo(), width=width, height=height)
        with globe.page:
            yield globe
