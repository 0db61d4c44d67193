"""The SKILL.md format: YAML front matter, then Markdown."""

import re
from typing import Any

import yaml

from codegen.skills.skill import Skill
from codegen.targets import TARGETS

FILE_NAME = "SKILL.md"
NAME = re.compile(r"\A[a-z0-9][a-z0-9_-]{0,63}\Z")
NAME_RULE = "A name has up to 64 lower-case letters, digits, hyphens and underscores."
MAX_LENGTH = 200_000
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)


class SkillError(ValueError):
    """A file that is not a skill. The message says why."""


def parse(content: bytes, known: dict[str, Skill] | None = None) -> Skill:
    """Reads a SKILL.md. Fields that it omits keep the values of the `known` skill of its name."""
    fields, body = _split(content)
    name, description = _text(fields, "name"), _text(fields, "description")
    if not NAME.match(name):
        raise SkillError(f"The name {name!r} cannot be used. {NAME_RULE}")
    old = (known or {}).get(name) or Skill(name, "czml" if "czml" in name else "script", "", "")
    kind = _text(fields, "kind").lower() if "kind" in fields else old.kind
    if kind not in TARGETS:
        raise SkillError(f"`kind` must be {' or '.join(TARGETS)}, not {kind!r}.")
    requests = _requests(fields["requests"]) if "requests" in fields else old.requests
    core, addon = _flag(fields, "core", old.core), _flag(fields, "addon", old.addon)
    return Skill(name, kind, description, body, requests, core, addon)


def dump(skill: Skill, **more: str) -> str:
    fields = {
        "name": skill.name,
        **more,
        "description": skill.description,
        "kind": skill.kind,
        "core": skill.core,
        "addon": skill.addon,
        "requests": list(skill.requests),
    }
    return (
        f"---\n{yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=110)}---\n\n{skill.body}\n"
    )


def tidy(skill: Skill) -> Skill:
    """The skill as its own file would give it back, so that one typed into a form meets the same rules."""
    return parse(dump(skill).encode())


def _split(content: bytes) -> tuple[dict[str, Any], str]:
    try:
        text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise SkillError("It is not UTF-8 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise SkillError("It holds NUL characters. Save it as UTF-8 text.")
    if len(text) > MAX_LENGTH:
        raise SkillError(f"It is longer than {MAX_LENGTH:,} characters.")
    if not (found := FRONT_MATTER.match(text)):
        raise SkillError("It must start with YAML front matter between two `---` lines.")
    try:
        # The base loader reads every scalar as text, so `name: 2024` and `- no` mean what they say.
        fields = yaml.load("\n" * text.count("\n", 0, found.start(1)) + found[1], yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SkillError(f"The front matter is not valid YAML: {error.problem} (line {line}).") from None
    except (yaml.YAMLError, RecursionError):
        raise SkillError("The front matter is not valid YAML.") from None
    if not isinstance(fields, dict):
        raise SkillError("The front matter must have `name` and `description`.")
    if not (body := text[found.end() :].strip()):
        raise SkillError("There is no Markdown after the front matter.")
    return {key.lower(): value for key, value in fields.items()}, body


def _text(fields: dict[str, Any], key: str) -> str:
    if not isinstance(fields.get(key), str) or not fields[key].strip():
        raise SkillError(f"The front matter needs `{key}`, as text.")
    return _one_line(fields[key])


def _flag(fields: dict[str, Any], key: str, default: bool) -> bool:
    if key not in fields:
        return default
    if (value := yaml.SafeLoader.bool_values.get(_text(fields, key).lower())) is None:
        raise SkillError(f"`{key}` must be true or false.")
    return value


def _requests(value: object) -> tuple[str, ...]:
    items = value.splitlines() if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise SkillError("`requests` must be a list of sentences. Put quotes round one that has a colon.")
    if sum(map(len, items)) > MAX_LENGTH:
        raise SkillError(f"`requests` is longer than {MAX_LENGTH:,} characters.")
    return tuple(filter(None, map(_one_line, items)))


def _one_line(text: str) -> str:
    # YAML escapes can spell characters that no database stores.
    if re.search(r"[\0\ud800-\udfff]", text):
        raise SkillError("The front matter holds an escape that is not a character.")
    return " ".join(text.split())
