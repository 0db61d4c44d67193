"""Loads litellm, which is slow to import and by default fetches files and reads `.env`."""

import logging
import os
import ssl
import sys
from functools import cache
from typing import Any


@cache
def litellm() -> Any:
    os.environ.update(LITELLM_OFFLINE_MODE="true", LITELLM_MODE="PRODUCTION")
    import litellm

    # It would print to standard output, and its log lines can quote requests. We report failures ourselves.
    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").disabled = True
    # Otherwise it loads a tokenizer and counts every prompt on the event loop, for figures we do not use.
    litellm.disable_token_counter = True
    # It would take a hundred equal pieces, as in a list of equal numbers, for a model that is stuck.
    litellm.REPEATED_STREAMING_CHUNK_LIMIT = sys.maxsize
    # These cover what does not go through `wire.Wire`: other providers, and Vertex AI's access tokens.
    if bundle := ssl.get_default_verify_paths().cafile:
        litellm.ssl_verify = bundle
        os.environ.setdefault("REQUESTS_CA_BUNDLE", bundle)
    certificates()
    return litellm


@cache
def certificates() -> ssl.SSLContext:
    """The system's store as well as certifi's list, which lacks a company's own authority."""
    import httpx

    context = httpx.create_ssl_context(trust_env=False)
    context.load_default_certs()
    return context


@cache
def introduce(name: str, **facts: bool) -> None:
    """Adds a model to litellm's list. For an unlisted Ollama model it would keep asking the server."""
    provider, _, model = name.partition("/")
    if not {name, model} & litellm().model_cost.keys():
        litellm().register_model({name: {"litellm_provider": provider, "mode": "chat", **facts}})


def loaded() -> bool:
    return litellm.cache_info().currsize > 0
