"""Reads the `CODEGEN_*` settings, and names the one that is wrong."""

from collections.abc import Mapping
from configparser import ConfigParser
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from codegen.options import SETTABLE, Options, setting_name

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
