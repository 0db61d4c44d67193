"""The page inside the globe's iframe, and the Content-Security-Policy that contains it."""

import json
from dataclasses import dataclass
from functools import cache

from django.conf import settings
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.templatetags.static import static

from team.policy import Policy

# Cesium ion's API and the hosts that it sends its clients on to.
ION_ORIGINS = (
    "https://*.cesium.com",
    "https://*.virtualearth.net",
    "https://tile.googleapis.com",
)


@dataclass(frozen=True)
class Build:
    #: The folder of the built assets, which is named after their content.
    folder: str
    cesium: str


@cache
def build() -> Build:
    return Build(**json.loads((settings.BASE_DIR / "static/vendor/globe/manifest.json").read_text()))


def frame_response(policy: Policy, *, origin: str, parent: str = "") -> HttpResponse:
    """The frame as served from `origin`. If that is a separate host, `parent` is the app's origin."""
    vendor = origin + static(f"vendor/globe/{build().folder}") + "/"
    code = " ".join([vendor, origin + static("globe") + "/", origin + static("sandbox") + "/"])
    remote = [*policy.options.allowed_origins, *(ION_ORIGINS if settings.CESIUM_ION_TOKEN else ())]
    assets = " ".join([vendor, "data:", "blob:", *map(_source, remote)])
    directives = {
        "sandbox": "allow-scripts allow-same-origin" if parent else "allow-scripts",
        "default-src": "'none'",
        # Cesium's widgets compile their bindings as they are built; frame/lockdown.js then takes eval away.
        "script-src": f"{code} blob: 'wasm-unsafe-eval' 'unsafe-eval'",
        "worker-src": "blob:",
        "style-src": f"{code} 'unsafe-inline'",
        "img-src": assets,
        "connect-src": assets,
        "base-uri": vendor,
        "form-action": "'none'",
        "frame-ancestors": parent or origin,
    }
    config = {"baseMaps": policy.base_maps, "ionToken": settings.CESIUM_ION_TOKEN}
    return HttpResponse(
        render_to_string("globe/frame.html", {"vendor": vendor, "config": config}),
        headers={
            "Content-Security-Policy": "; ".join(f"{name} {value}" for name, value in directives.items()),
            "Cache-Control": "no-store",
            "Referrer-Policy": "origin",
            "X-DNS-Prefetch-Control": "off",
        },
    )


def _source(allowed: str) -> str:
    return (allowed if "://" in allowed else f"https://{allowed}").rstrip("/")
