"""Where each provider's server is, and how it wants its key."""

import json
import re
from typing import Any

from codegen.model import ModelError

OPENROUTER = "https://openrouter.ai/api/v1"
AWS_KEY_PAIR = re.compile(r"((?:AKIA|ASIA)\w+):([^:]+)(?::(.+))?")
SERVICE_ACCOUNT = ("type", "project_id", "private_key_id", "private_key", "client_email", "token_uri")
NOT_A_SERVICE_ACCOUNT = "Vertex AI's key is the whole JSON key file of a service account."


def arguments(provider: str, api_key: str, base_url: str, region: str) -> dict[str, Any]:
    """Arguments for `litellm.acompletion`."""
    url = base_url.rstrip("/").removesuffix("/chat/completions")
    if provider == "azure" and url:
        url = azure_url(url)
    if provider == "openrouter" and api_key:
        url = url or OPENROUTER
    # Given no key, litellm would send the environment's to whichever server this is.
    found = {"api_key": api_key or ("none" if url else None), "api_base": url or None}
    if provider == "bedrock":
        found["aws_region_name"] = region or None
        if pair := AWS_KEY_PAIR.fullmatch(api_key):
            names = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token")
            found |= {"api_key": "", **dict(zip(names, pair.groups(), strict=True))}
    if provider == "vertex_ai":
        found |= {"api_key": None, "vertex_location": region or None}
        if api_key:
            account = service_account(api_key)
            found |= {
                "vertex_credentials": json.dumps(account),
                "vertex_project": account["project_id"],
                "vertex_location": region or "global",
            }
    return found


def azure_url(url: str) -> str:
    """A resource's v1 API, which OpenAI's own client speaks, from any address that Azure's portal shows."""
    return re.split(r"/openai(?:/|$)|\?", url.rstrip("/"))[0].rstrip("/") + "/openai/v1"


def service_account(key: str) -> dict[str, str]:
    """Accepts only a service account, since litellm also takes a path or a program to run."""
    try:
        given = json.loads(key)
        account = {name: given[name] for name in SERVICE_ACCOUNT}
    except (ValueError, KeyError, TypeError, RecursionError):
        account = {}
    if account.get("type") != "service_account" or not all(isinstance(v, str) for v in account.values()):
        raise ModelError(NOT_A_SERVICE_ACCOUNT, code="auth")
    return account


def secrets(key: str) -> list[str]:
    """A key, and those parts of it that are secret by themselves."""
    pair = AWS_KEY_PAIR.fullmatch(key)
    private = re.findall(r"[\w+/]{64}", key) if "PRIVATE KEY" in key else []
    return list(filter(None, [key, *(pair.groups()[1:] if pair else ()), *private]))
