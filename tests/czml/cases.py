"""Reads working.txt and mistakes.txt. Packets are in YAML's flow style, with the shorthands below."""

import json
from pathlib import Path

import yaml

from codegen.czml import verify_czml
from codegen.options import Options

OPTIONS = Options(allowed_origins=("https://assets.example.com",))
HEADERS = {
    "STILL": "{id: document, version: '1.0'}",
    "PLAYING": "{id: document, version: '1.0', "
    "clock: {interval: HOUR, currentTime: NOON, multiplier: 60, range: LOOP_STOP}}",
}
VALUES = {
    "HOUR": "NOON/2026-05-04T13:00:00Z",
    "FIRST": "NOON/2026-05-04T12:30:00Z",
    "SECOND": "2026-05-04T12:30:00Z/2026-05-04T13:00:00Z",
    "NOON": "2026-05-04T12:00:00Z",
    "PAINT": "{solidColor: {color: {rgba: [255, 120, 0, 160]}}}",
    ": RED": ": {rgba: [255, 0, 0, 255]}",
    ": BLUE": ": {rgba: [0, 0, 255, 255]}",
}


class Loader(yaml.SafeLoader):
    """Leaves times as text."""


Loader.add_constructor("tag:yaml.org,2002:timestamp", Loader.construct_scalar)


def _expand(text, shorthands):
    for word, meaning in shorthands.items():
        text = text.replace(word, meaning)
    return text


def _spelt_out(text):
    return _expand(_expand(text, HEADERS), VALUES)


def packets(text):
    return yaml.load(f"[{_spelt_out(text)}]", Loader)


def verify(document, options=OPTIONS, **arguments):
    return verify_czml(
        json.dumps(packets(document) if isinstance(document, str) else document), options, **arguments
    )


def _lines(name):
    return [
        line for line in (Path(__file__).parent / name).read_text().splitlines() if not line.startswith("#")
    ]


def _mistake(line):
    name, old, new, token = (part.strip() for part in line.split("|"))
    source = _spelt_out(WORKING[name])
    assert _spelt_out(old) in source, line
    return f"{name}: {new or f'no {old}'}"[:60], source.replace(_spelt_out(old), new, 1), token


WORKING = dict(line.split(": ", 1) for line in _lines("working.txt"))
MISTAKES = [_mistake(line) for line in _lines("mistakes.txt")]
