"""System checks for the environment's model, tools and origins, and for stored keys."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Warning
from django.db import connection

from codegen.llm.providers import DEFAULT_MODELS, provider_of
from codegen.origins import origin_of
from team import environment, keys, policy
from team.models import Connection

KEY_VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "gemini": "GOOGLE_GENERATIVE_AI_API_KEY",
}


def variables(**kwargs: Any) -> list[CheckMessage]:
    """Warnings, not errors: an admin can mend each of these in the running app."""
    return [*_model(), *_policy()]


def stored_keys(databases: Any = None, **kwargs: Any) -> list[CheckMessage]:
    if not databases or Connection._meta.db_table not in connection.introspection.table_names():
        return []
    return [
        Warning(
            f"The API key of the model connection “{name}” cannot be decrypted.",
            hint="Restore ENCRYPTION_KEY or encryption.key from your backup, or enter the key again.",
            id="team.unreadable-key",
        )
        for name, key in Connection.objects.values_list("name", "encrypted_key")
        if keys.decrypt(key) is None
    ]


def _model() -> Iterator[CheckMessage]:
    name = environment.model_name()
    if settings.AI_BASE_URL and not origin_of(settings.AI_BASE_URL):
        yield Warning(
            "AI_BASE_URL is not an http or https address, or has a password in it.",
            hint="Write it in full, such as http://localhost:8080/v1, and put any key in AI_API_KEY.",
            id="team.base-url",
        )
    if not name:
        yield Warning(
            f"AI_PROVIDER is “{settings.AI_PROVIDER}”, which has no default model.",
            hint=f"Set AI_MODEL, or use one of: {', '.join(DEFAULT_MODELS)}.",
            id="team.no-model",
        )
    elif (settings.AI_MODEL or settings.AI_PROVIDER) and environment.lacks_key(name):
        yield Warning(
            f"The model {name} has no API key, so it is not used.",
            hint=f"Set {KEY_VARIABLES[provider_of(name)]}, or AI_BASE_URL for a server that needs no key.",
            id="team.no-key",
        )


def _policy() -> Iterator[CheckMessage]:
    for tool in filter(None, map(str.strip, settings.ENABLED_CESIUM_TOOLS or ())):
        if tool not in policy.TOOLS:
            yield Warning(
                f"ENABLED_CESIUM_TOOLS names “{tool}”, which is not a tool.",
                hint=f"The tools are: {', '.join(policy.TOOLS)}.",
                id="team.unknown-tool",
            )
    for origin in settings.CODEGEN_OPTIONS.allowed_origins:
        if not policy.is_origin(origin):
            yield Warning(
                f"CODEGEN_ALLOWED_ORIGINS has “{origin}”, which is not an origin.",
                hint="Give a scheme and a host with no path, such as https://tiles.example.com.",
                id="team.origin",
            )
