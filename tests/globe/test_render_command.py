import json

import pytest

from tests.support.server import Installation

FILES = {
    "click.js": """new Cesium.ScreenSpaceEventHandler(viewer.canvas)
        .setInputAction(() => viewer.entities.add({}), Cesium.ScreenSpaceEventType.LEFT_CLICK);
        viewer.entities.add({ name: (await geo.place("Lyon, FR")).name });""",
    "endless.js": "\nlet n = 0; while (n >= 0) n = (n + 1) % 7;",
    "lyon.czml": json.dumps(
        [{"id": "document", "version": "1.0"}, {"id": "a", "position": {"$place": "Lyon, FR"}, "point": {}}]
    ),
    "broken.czml": "[{",
}


@pytest.mark.usefixtures("browser")
def test_reports_each_file_and_saves_its_picture(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    done = Installation(tmp_path).command("render", "--json", "--screenshots", "shots", *FILES)
    click, endless, lyon, broken = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert (click["file"], click["ok"], click["error"], click["entity_count"]) == ("click.js", True, None, 2)
    assert click["ms"] > 0
    assert (endless["ok"], endless["cause"], endless["line"]) == (False, "limit", 2)
    assert (lyon["ok"], lyon["entity_count"]) == (True, 1)
    assert not broken["ok"]
    assert "JSON" in broken["error"]
    assert (tmp_path / "shots/lyon.png").read_bytes().startswith(b"\x89PNG")
