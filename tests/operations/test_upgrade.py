import subprocess
import sys

import pytest

from tests.support import first_release, services
from tests.support.samples import POINT
from tests.support.server import Server
from tests.support.shared import ROOT


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=services.NEEDED)])
def database(request):
    if request.param == "sqlite":
        yield {}
    else:
        with services.Postgres() as postgres:
            yield {"DATABASE_URL": postgres.create("upgraded")}


def test_the_first_releases_scenes_open_with_their_undo_and_redo(database, tmp_path):
    server = Server(tmp_path, database)
    subprocess.run([sys.executable, "-m", first_release.__name__], env=server.env, cwd=ROOT, check=True)
    with server:
        ada, path = server.client("ada"), f"conversations/{first_release.CONVERSATION}"

        def after(op):
            ada.call(f"{path}/scene", op=op)
            return ada.read(path)["scene"]

        scenes = [after(op) for op in ["redo"] * 2 + ["undo"] * 4]
        assert scenes == [first_release.scene(count) for count in (3, 4, 3, 2, 1, 0)]
        assert ada.get(f"/api/generations/{first_release.LAYERS[0]}/artifact/").text == POINT
