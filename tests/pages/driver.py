"""The workspace page as a user sees it, and replies for the scripted model to give."""

import json
from base64 import b64encode
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support.browser import accessibility_violations
from tests.support.scripted_model import Say
from tests.support.server import wait_for

RED, GREEN, YELLOW = (255, 0, 0), (0, 255, 0), (255, 255, 0)

# They leave a small globe, since software WebGL pays for every pixel.
WIDE_PANELS = """if (window === top && location.host) {
  for (const panel of ["chat", "layers"]) localStorage.setItem(`--${panel}-size`, "600px");
}"""
NEVER_READY = {
    "content_type": "text/javascript",
    "body": "export class Globe extends EventTarget { ready = new Promise(() => {}) }",
}
COUNT_PIXELS = """async ([png, colour]) => {
  const bytes = Uint8Array.from(atob(png), (character) => character.charCodeAt(0));
  const image = await createImageBitmap(new Blob([bytes]));
  const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
  canvas.drawImage(image, 0, 0);
  const { data } = canvas.getImageData(0, 0, image.width, image.height);
  let count = 0;
  for (let i = 0; i < data.length; i += 4) {
    count += colour.every((value, channel) => Math.abs(data[i + channel] - value) < 40);
  }
  return count;
}"""


def point_script(colour="RED", then=""):
    return (
        "viewer.entities.add({\n"
        '  name: "Eiffel Tower",\n'
        "  position: Cesium.Cartesian3.fromDegrees(2.2945, 48.8584, 330),\n"
        f"  point: {{ pixelSize: 24, color: Cesium.Color.{colour} }},\n"
        f"}});\n{then}"
    )


def document(description, *packets, **head):
    return json.dumps(
        {"description": description, "czml": [{"id": "document", "version": "1.0", **head}, *packets]}
    )


def orbit(colour):
    paint = {"rgba": [*colour, 255]}
    satellite = {
        "id": "satellite",
        "position": {"$orbit": {"altitude": 700000, "inclination": 98, "over": "Paris, FR"}},
        "point": {"pixelSize": 14, "color": paint},
        "path": {
            "width": 4,
            "material": {"solidColor": {"color": paint}},
            "leadTime": 6000,
            "trailTime": 6000,
        },
    }
    clock = {"interval": "2027-01-01T00:00:00Z/2027-01-02T00:00:00Z", "multiplier": 60}
    return document("A polar orbit that crosses Europe.", satellite, clock=clock)


def calls(tool, **arguments):
    return Say(tools=[(tool, arguments)])


def pixels(target, colour):
    """How many pixels of a page or an element have about this colour."""
    page = getattr(target, "page", target)
    return page.evaluate(COUNT_PIXELS, [b64encode(target.screenshot()).decode(), colour])


def axe_faults(page):
    """What axe-core finds on the page as it stands, in either theme."""
    found = []
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        expect(page.locator("html")).to_have_attribute("data-theme", theme)
        found += [f"{page.url} ({theme}): {fault}" for fault in accessibility_violations(page)]
    return found


class Workspace:
    def __init__(self, page, *, globe=True):
        self.page, self.errors = page, []
        self.box = page.get_by_role("textbox", name="Message")
        self.log = page.get_by_role("log")
        self.cards = self.log.get_by_role("article")
        self.card = self.cards.last
        self.layers = page.get_by_role("list", name="Layers").locator("> li")
        self.source = page.locator("#source")
        self.editor = page.get_by_role("textbox", name="Source")
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("console", self._note_refusal)
        if globe:
            page.add_init_script(WIDE_PANELS)
        else:
            page.route("**/static/globe/globe.js", lambda route: route.fulfill(**NEVER_READY))

    @property
    def path(self):
        return urlsplit(self.page.url).path

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def press(self, name, within=None):
        self.button(name, within).click()

    def type(self, text):
        expect(self.page.locator("#send")).to_be_enabled()
        self.box.fill(text)
        self.box.press("Enter")

    def say(self, text, kind="Chat"):
        self.page.get_by_role("radio", name=kind).check()
        self.type(text)
        expect(self.box).to_have_value("")

    def ask(self, text, kind="Chat"):
        self.say(text, kind)
        self.press("Approve")

    def expect_card(self, *texts):
        for text in texts:
            expect(self.card).to_contain_text(text)

    def paste(self, source):
        self.press("Paste code or CZML")
        self.editor.fill(source)
        self.press("Run")

    def upload(self, name, text):
        with self.page.expect_file_chooser() as chooser:
            self.press("Upload a file")
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})

    def download(self, control):
        with self.page.expect_download() as download:
            control.click()
        return download.value

    def wait_for_globe(self):
        expect(self.page.locator("#globe-status")).to_have_attribute("hidden", "")
        expect(self.page.locator("#globe-failure-reason")).to_be_empty()

    def shows(self, colour):
        return pixels(self.page.locator("#globe"), colour) > 60

    def wait_to_show(self, colour, shown=True):
        self.wait_for_globe()
        wait_for(lambda: self.shows(colour) == shown)

    def record(self):
        """The page of the last card's audit record."""
        return self.card.get_by_role("link", name="Open its record").get_attribute("href")

    def _note_refusal(self, message):
        # The frame has its own tests, and axe-core, which has no address, is refused a stylesheet.
        url = message.location["url"]
        if "Content Security Policy" in message.text and url and "/globe/" not in url:
            self.errors.append(message.text)
