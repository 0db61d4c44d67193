"""Reads the settings that need checking, and names the one that is wrong."""

from collections.abc import Mapping
from configparser import ConfigParser
from dataclasses import fields
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from codegen.llm.providers import REASONING_ROOM
from codegen.options import SETTABLE, Options, setting_name
from codegen.workers import Limits

PARSERS: dict[Any, tuple[Any, str]] = {
    int: (int, "a whole number"),
    float: (float, "a number"),
    bool: (lambda text: ConfigParser.BOOLEAN_STATES[text.lower()], "true or false"),
}


def codegen_options(environment: Mapping[str, str], **fixed: Any) -> Options:
    values = {}
    for option in SETTABLE:
        name = setting_name(option.name)
        parse, expected = PARSERS.get(option.type, (str, "text"))
        try:
            if text := environment.get(name, "").strip():
                values[option.name] = parse(text)
        except (ValueError, KeyError):
            raise ImproperlyConfigured(f"{name} must be {expected}, not {text!r}.") from None
    try:
        return Options(**values, **fixed)
    except ValueError as error:
        raise ImproperlyConfigured(str(error)) from None


def worker_limits(environment: Mapping[str, str]) -> Limits:
    values = {}
    for limit in fields(Limits):
        name = f"WORKER_{limit.name.upper()}"
        if text := environment.get(name, "").strip():
            if not text.isdecimal() or not int(text):
                raise ImproperlyConfigured(f"{name} must be a whole number above 0, not {text!r}.")
            values[limit.name] = int(text)
    return Limits(**values)


def effort(environment: Mapping[str, str]) -> str:
    text = environment.get("AI_EFFORT", "").strip().lower() or "low"
    if text not in REASONING_ROOM:
        raise ImproperlyConfigured(f"AI_EFFORT must be one of {', '.join(REASONING_ROOM)}, not {text!r}.")
    return text
