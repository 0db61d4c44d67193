"""Brings a checkout's environment and built assets up to date, using the standard library only."""

import fcntl
import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
# Assets are built again when a file changes in the build steps or in a folder that they bundle.
ASSET_SOURCES = (
    "codegen/script",
    "codegen/geo",
    "tools/assets",
    "codegen/czml/probe",
    "static/globe",
    "static/sandbox",
    "static/common",
    "static/workspace",
)


def run(*command: str | Path, failure: str) -> None:
    if subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        sys.exit(failure)


def refresh(stamp: Path, inputs: Iterable[Path], action: Callable[[], None]) -> None:
    """Runs `action` unless it last succeeded on the same inputs."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(inputs))).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        action()
        stamp.write_text(digest)


def install(requirements: str) -> None:
    def action() -> None:
        print(f"Installing {requirements}...", file=sys.stderr)
        if not (VENV / "bin/pip").exists():
            failure = "Python's venv module is missing: install it (Debian: apt install python3-venv)."
            run(sys.executable, "-m", "venv", VENV, failure=failure)
        pip = (VENV / "bin/python", "-m", "pip", "install", "--quiet", "--require-hashes", "--no-deps")
        run(*pip, "-r", requirements, failure=f"Could not install {requirements}: see pip's message above.")

    refresh(VENV / f"{requirements}.stamp", [ROOT / requirements], action)


def install_npm_packages() -> None:
    print("Installing npm packages...", file=sys.stderr)
    run("npm", "ci", "--include=dev", "--loglevel=error", failure="npm ci failed: see its message above.")


def build_assets() -> None:
    print("Building assets...", file=sys.stderr)
    run("npm", "run", "--silent", "build", failure="The asset build failed: see its message above.")


def main() -> None:
    if not shutil.which("npm"):
        sys.exit("Globewright needs npm (Node.js 20 or newer) to build its assets: see https://nodejs.org/")
    lock = ROOT / "package-lock.json"
    with Path(__file__).open() as this_file:
        fcntl.flock(this_file, fcntl.LOCK_EX)
        if "--assets-only" not in sys.argv:
            install("requirements.txt")
        if "--dev" in sys.argv:
            install("requirements-dev.txt")
        refresh(ROOT / "node_modules/.stamp", [lock], install_npm_packages)
        sources = [path for folder in ASSET_SOURCES for path in (ROOT / folder).rglob("*.[jt]s")]
        # Each computed value declares its TypeScript in its own module.
        sources += (ROOT / "codegen/geo/values").glob("*.py")
        refresh(ROOT / "static/vendor/.stamp", [lock, *sources], build_assets)


if __name__ == "__main__":
    main()
