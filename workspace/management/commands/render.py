import base64
import json
import sys
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from audit.management.terminal import REFUSED, WRONG_USAGE
from codegen.geo import Geo
from codegen.targets import TARGETS
from team import policy, sites
from workspace.globe.headless import HeadlessGlobe, Outcome, serve_globe
from workspace.management.commands.verify import Unreadable, check, read_source

# Software WebGL pays for every pixel, so the globe is small unless someone will look at it.
SIZE = {"width": 400, "height": 300}
SCREENSHOT_SIZE = {"width": 800, "height": 600}


class Command(BaseCommand):
    help = "Runs scripts (.js) and CZML documents (.czml, .json) on the globe in headless Chromium."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE")
        parser.add_argument("--screenshots", type=Path, metavar="DIR", help="Save a PNG of each file here.")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, files: list[str], screenshots: Path | None, **flags: Any) -> None:
        from playwright.sync_api import Error as BrowserError

        from workspace.globe.chromium import ChromiumMissing, chromium

        current, geo, worst = policy.current(), Geo(sites=sites.current()), 0
        # The files are read first, since Django refuses database access while Playwright's event loop runs.
        jobs = [(name, _prepare(Path(name))) for name in files]
        pictures = _picture_paths(files, screenshots) if screenshots else {}
        try:
            with serve_globe(current) as url, chromium() as browser:
                globe = HeadlessGlobe(browser, url, geo, **(SCREENSHOT_SIZE if screenshots else SIZE))
                for name, job in jobs:
                    if isinstance(job, Unreadable):
                        outcome, status = Outcome(False, str(job)), job.status
                    else:
                        outcome = globe.run(*job)
                        status = 0 if outcome.ok else REFUSED
                        if pictures:
                            pictures[name].write_bytes(base64.b64decode(globe.screenshot_url().split(",")[1]))
                    worst = max(worst, status)
                    self._print(name, outcome, flags["json"])
        except ChromiumMissing as missing:
            raise CommandError(missing) from None
        except BrowserError as error:
            raise CommandError(f"The browser failed: {error.message.splitlines()[0]}") from None
        if worst:
            sys.exit(worst)

    def _print(self, name: str, outcome: Outcome, as_json: bool) -> None:
        if as_json:
            line = json.dumps({"file": name, **asdict(outcome)})
        elif outcome.ok:
            line = f"{name}: ok (entities: {outcome.entity_count}, {outcome.ms:.0f} ms)"
        else:
            # The message is the script's, so it is quoted and cannot drive the terminal.
            line = f"{name}: failed{f' at line {outcome.line}' if outcome.line else ''}: {outcome.error!r}"
        self.stdout.write(line)
        self.stdout.flush()


def _prepare(path: Path) -> tuple[str, str] | Unreadable:
    """The kind and source to run. Scripts skip gate 1, so that the sandbox can be tested alone."""
    try:
        kind, text = read_source(path)
    except Unreadable as error:
        return error
    if not TARGETS[kind].is_json:
        return kind, text
    verdict = check(kind, text, strict=False)
    if verdict.verified:
        return kind, verdict.artifact
    return Unreadable("; ".join(map(str, verdict.violations)), "", REFUSED)


def _picture_paths(files: list[str], folder: Path) -> dict[str, Path]:
    """NAME.png, numbered where two files share a name."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CommandError(f"{folder} cannot be created: {error.strerror}.", returncode=WRONG_USAGE) from None
    paths: dict[str, Path] = {}
    for number, name in enumerate(files, 1):
        path = folder / f"{Path(name).stem}.png"
        paths.setdefault(name, path.with_stem(f"{path.stem}-{number}") if path in paths.values() else path)
    return paths
