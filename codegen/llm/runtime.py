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
    return litellm


def loaded() -> bool:
    return litellm.cache_info().currsize > 0
