"""Loads litellm, which is slow to import and by default fetches files and reads `.env`."""

import logging
import os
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
    return litellm


@cache
def introduce(name: str) -> None:
    """Adds a model to litellm's list. For an unlisted Ollama model it would keep asking the server."""
    if name not in litellm().model_cost:
        litellm().register_model({name: {"litellm_provider": name.partition("/")[0], "mode": "chat"}})


def loaded() -> bool:
    return litellm.cache_info().currsize > 0
