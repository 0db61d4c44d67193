"""The program as it was at a released commit, to write data for today's to open."""

import subprocess
import sys

import pytest

from tests.support.shared import ROOT

FORMAT_1 = "682d668"


def program(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"the commit {commit} is not in this checkout")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    for assets in ("static/vendor", "codegen/vendor"):
        (folder / assets).symlink_to(ROOT / assets)
    # Unless V8 starts on the main thread, it crashes where the processor has memory protection keys.
    start = "import py_mini_racer; py_mini_racer.init_mini_racer(); from config.cli import main; main()"
    (folder / "start.py").write_text(start)
    return sys.executable, folder / "start.py"
