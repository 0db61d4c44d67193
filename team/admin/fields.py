"""Form fields for the policy's overrides, which show the value in force and where it comes from."""

from dataclasses import Field
from typing import Any

from django import forms
from django.conf import settings

from codegen.options import Options, setting_name
from team import policy

NOTHING = "none"
LARGEST = 10_000_000


class BaseMapsField(forms.CharField):
    """One map a line: its name, its tile URL and its credit, separated by bars."""

    widget = forms.Textarea({"rows": 3, "class": "vLargeTextField"})

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, list):
            return "\n".join(" | ".join([item["name"], item["url"], item["credit"]]) for item in value)
        return value

    def clean(self, value: Any) -> list[dict[str, str]]:
        maps = [_base_map(line) for line in super().clean(value).splitlines() if line.strip()]
        names = [item["name"].casefold() for item in [policy.BUNDLED_MAP, *maps]]
        if len(set(names)) < len(names):
            raise forms.ValidationError("Each base map needs a name of its own.")
        return maps


class TextOverride(forms.CharField):
    """Empty is no override, so an empty value is spelled "none"."""

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, list):
            return ", ".join(value) or NOTHING
        return value

    def clean(self, value: Any) -> Any:
        text = super().clean(value).replace("\r\n", "\n")
        return "" if text.lower() == NOTHING else text or None


class ListOverride(TextOverride):
    def clean(self, value: Any) -> list[str] | None:
        text = super().clean(value)
        return None if text is None else text.replace(",", " ").split()


def override_field(option: Field[Any]) -> forms.Field:
    common: dict[str, Any] = {"required": False, "label": option.name.replace("_", " ").capitalize()}
    common["label"] = common["label"].replace("Czml", "CZML")
    if isinstance(option.default, bool):
        choices = [("", "Not overridden"), (True, "Yes"), (False, "No")]
        return forms.NullBooleanField(widget=forms.Select(choices=choices), **common)
    if isinstance(option.default, int | float):
        number = forms.IntegerField if isinstance(option.default, int) else forms.FloatField
        return number(min_value=option.metadata["minimum"], max_value=LARGEST, **common)
    text = ListOverride if isinstance(option.default, tuple) else TextOverride
    return text(widget=forms.Textarea({"rows": 2, "class": "vLargeTextField"}), **common)


def source_of(option: Field[Any], overrides: dict[str, Any]) -> str:
    inherited = getattr(settings.CODEGEN_OPTIONS, option.name)
    where = "the default" if inherited == getattr(Options(), option.name) else setting_name(option.name)
    return f"set here; {where} is {show(inherited)}" if option.name in overrides else where


def show(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (", ".join(value) if isinstance(value, tuple | list) else str(value)) or NOTHING


def _base_map(line: str) -> dict[str, str]:
    name, url, credit = [*map(str.strip, line.split("|", 2)), "", ""][:3]
    placeholders = "{z}" in url and "{x}" in url and ("{y}" in url or "{reverseY}" in url)
    if not (name and placeholders and policy.is_origin(policy.tile_origin(url))):
        raise forms.ValidationError(
            f"“{line}” is not of the form: Name | https://host/{{z}}/{{x}}/{{y}}.png | Credit"
        )
    return {"name": name, "url": url, "credit": credit}
