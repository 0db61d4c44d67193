"""Parses a request's large JSON body, as a job."""

from typing import Any

import orjson

from codegen import workers

MAX_FIELDS = 100


def flat_object(key: str, size: int) -> dict[str, Any] | None:
    """The body, or None unless it is an object of a few plain values. Raises ValueError for bad JSON."""
    workers.expect(size / 10**6)
    try:
        value = orjson.loads(workers.fetch(key))
    except orjson.JSONDecodeError as error:
        # The original error holds the whole text, which would be sent back to the server.
        raise ValueError(str(error)) from None
    if not isinstance(value, dict) or len(value) > MAX_FIELDS:
        return None
    return None if any(isinstance(each, list | dict) for each in value.values()) else value
