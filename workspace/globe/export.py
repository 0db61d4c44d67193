"""A scene as one HTML file that runs on stock CesiumJS, with no Globewright server."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from workspace.globe.frame import build

CDN = "https://cdn.jsdelivr.net/npm/cesium@{version}/Build/Cesium/"
# The start of a string that names a bundled asset.
BUNDLED_ASSET = re.compile(r"""(?<=["'`])(?:\./)?(?=Assets/)""")


def standalone_page(title: str, layers: Sequence[Mapping[str, Any]], view: Mapping[str, Any] | None) -> str:
    """Each layer has `name`, `kind`, `source`, `visible` and `geo`, the answers that its script was given."""
    cesium = CDN.format(version=build().cesium)
    shown = [
        {**layer, "source": BUNDLED_ASSET.sub(cesium, layer["source"])}
        for layer in layers
        if layer["visible"]
    ]
    context = {
        "title": title or "Globe",
        "cesium": cesium,
        "scene": {"layers": shown, "view": view or {}},
        "player": (settings.BASE_DIR / "static/globe/standalone.js").read_text(encoding="utf-8"),
    }
    return render_to_string("globe/standalone.html", context)
