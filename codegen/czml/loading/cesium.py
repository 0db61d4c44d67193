"""The pinned Cesium's CZML loader, in embedded V8. See probe/ for what it reports."""

from typing import Any

import orjson

from codegen.constants import VENDOR
from codegen.v8 import Engine

BUNDLE = VENDOR / "czml.js"
BASE_SECONDS = 8
CHARACTERS_PER_SECOND = 250_000
BULK_CHARACTERS = 500_000


def _sources() -> list[str]:
    return [BUNDLE.read_text(encoding="utf-8")]


ENGINE = Engine(_sources, seconds=BASE_SECONDS, megabytes=512)
#: Large files get their own engine, with more memory. Without workers, small files then need not wait.
BULK_ENGINE = Engine(_sources, seconds=BASE_SECONDS, megabytes=1536)


def parse_times(texts: list[str]) -> dict[str, float]:
    """Seconds since 1970 for each text that Cesium can read."""
    seconds = ENGINE.call("parseTimes", texts) if texts else []
    return {text: value for text, value in zip(texts, seconds, strict=True) if value is not None}


def examine(packets: list[Any], questions: dict[str, Any]) -> dict[str, Any]:
    text = orjson.dumps(packets).decode()
    engine = BULK_ENGINE if len(text) > BULK_CHARACTERS else ENGINE
    seconds = BASE_SECONDS + len(text) // CHARACTERS_PER_SECOND
    return dict(engine.call("examine", text, questions, seconds=seconds))
