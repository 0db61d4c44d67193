"""Headless Chromium with software WebGL."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]


class ChromiumMissing(Exception):
    def __init__(self) -> None:
        super().__init__("Chromium was not found: put it on PATH, or run `playwright install chromium`.")


@contextmanager
def chromium() -> Iterator[Browser]:
    """A Chromium on PATH, or else Playwright's own."""
    with sync_playwright() as playwright:
        program = next(filter(None, map(shutil.which, PROGRAMS)), playwright.chromium.executable_path)
        if not Path(program).exists():
            raise ChromiumMissing
        with closing(playwright.chromium.launch(executable_path=program, args=SOFTWARE_WEBGL)) as browser:
            yield browser
