"""Loads litellm, which is slow to import and by default fetches files and reads `.env`."""

import logging
import os
import ssl
from functools import cache
from typing import Any


@cache
def litellm() -> Any:
    os.environ.update(LITELLM_OFFLINE_MODE="true", LITELLM_MODE="PRODUCTION")
    import litellm

    # It would print to standard output, and its log lines can quote requests. We report failures ourselves.
    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").disabled = True
    # Or it loads a tokenizer and counts every prompt on the event loop, for figures that we do not use.
    litellm.disable_token_counter = True
    _trust_system_certificates()
    return litellm


def _trust_system_certificates() -> None:
    """By itself litellm trusts only certifi's list, which lacks a company's own authority."""
    from litellm.llms.custom_httpx.http_handler import get_ssl_configuration

    for http2 in (False, True):
        if isinstance(shared := get_ssl_configuration(http2=http2), ssl.SSLContext):
            shared.load_default_certs()
    # Vertex AI's access tokens are fetched with requests.
    if bundle := ssl.get_default_verify_paths().cafile:
        os.environ.setdefault("REQUESTS_CA_BUNDLE", bundle)


@cache
def introduce(name: str, **facts: bool) -> None:
    """Adds a model to litellm's list. For an unlisted Ollama model it would keep asking the server."""
    provider, _, model = name.partition("/")
    if not {name, model} & litellm().model_cost.keys():
        litellm().register_model({name: {"litellm_provider": provider, "mode": "chat", **facts}})


def loaded() -> bool:
    return litellm.cache_info().currsize > 0
