"""The package, installed outside the checkout. Its dependencies are borrowed from this environment."""

import json
import re
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.support.samples import POINT
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Server
from tests.support.shared import ROOT

pytestmark = [pytest.mark.install, pytest.mark.timeout(900)]

PLACE = [{"id": "document", "version": "1.0"}, {"id": "a", "position": {"$place": "Lyon, FR"}, "point": {}}]


def run(*command):
    done = subprocess.run(command, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


def wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_package_does_the_main_job_with_no_node(source, tmp_path):
    home, environment = tmp_path / "home", tmp_path / "venv"
    venv.create(environment)
    (next(environment.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    install = ["-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    run(environment / "bin/python", *install, source(tmp_path))

    env = {"HOME": str(home), "XDG_DATA_HOME": str(home / "data"), "GLOBEWRIGHT_DATA_DIR": "", "PATH": ""}
    with (
        ScriptedModel(POINT, json.dumps(PLACE)) as model,
        Server(tmp_path / "cwd", {**model.env(), **env}, program=[environment / "bin/globewright"]) as server,
    ):
        client = server.client()
        assert [client.generate("a point", kind)["status"] for kind in ("script", "czml")] == ["verified"] * 2
        page = client.get("/").text
        frame = client.get(re.search(r'"frame_url": "(.*?)"', page)[1]).text
        assets = set(re.findall(r"/static/[\w./@-]+\.(?:js|css)\b", page + frame))
        assert {client.get(path).status_code for path in assets} == {200}
        assert server.command("audit", "verify").returncode == 0
    assert list(home.glob("**/globewright/globewright.sqlite3"))
