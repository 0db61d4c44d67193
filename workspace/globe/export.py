"""A scene as one HTML file that runs on stock CesiumJS, with no Globewright server."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.template.loader import render_to_string

from codegen import workers
from workspace.globe.frame import build
from workspace.globe.scene_json import ExportedLayer, scene_json

CDN = "https://cdn.jsdelivr.net/npm/cesium@{version}/Build/Cesium/"


def standalone_page(title: str, layers: Sequence[ExportedLayer], view: Mapping[str, Any] | None) -> bytes:
    """`layers` go from the bottom up."""
    cesium, place = CDN.format(version=build().cesium), uuid4().hex
    player = (settings.BASE_DIR / "static/vendor/player.js").read_text(encoding="utf-8")
    context = {"title": title or "Globe", "cesium": cesium, "scene": place, "player": player}
    # The scene is put in afterwards, since a template would copy it several times.
    before, after = render_to_string("globe/standalone.html", context).encode().split(place.encode())
    return b"".join([before, workers.run(scene_json, layers, view or {}, cesium), after])
