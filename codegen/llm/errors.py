"""Turns whatever a provider or litellm raised into one error that a user can act on."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from codegen.model import ModelError

MESSAGES = {
    "auth": "The model provider refused the API key. An admin needs to check the model connection.",
    "quota": "The model provider says that the account is out of credit. An admin needs to top it up.",
    "not_found": "The provider has no such model at that address. An admin needs to check its name and URL.",
    "context": "The request is too long for this model. Shorten it, or start a new conversation.",
    "refused": "The model provider refused the request.",
    "filtered": "The model provider's content filter blocked the request. Try other words.",
    "rate_limit": "The model provider is limiting requests.",
    "unavailable": "The model provider had an error. Try again shortly.",
    "connection": "The model server could not be reached. Try again, or ask an admin to check its URL.",
    "timeout": "The model did not answer in time.",
    "cut": "The model's reply broke off before its end.",
    "empty": "The model returned an empty reply.",
    "tool_call": "The model wrote a tool call that could not be read.",
}
TRANSIENT = {"rate_limit", "unavailable", "connection", "timeout", "cut", "empty", "tool_call"}
BY_STATUS = {
    401: "auth",
    402: "quota",
    403: "auth",
    404: "not_found",
    408: "timeout",
    413: "context",
    429: "rate_limit",
}
# Causes that the status hides: Gemini's bad key is a 400, OpenAI's empty account is a 429, litellm reports
# any error in Ollama's stream as a 400, and some servers without structured output answer 500.
BY_WORDS = {
    "auth": r"API key not valid|API key expired",
    "quota": r"insufficient_quota|credit balance is too low",
    "context": r"ContextWindowExceeded|context_length_exceeded|exceeds? the (available )?context",
    "tool_call": r"error parsing tool call",
    "unavailable": r"unexpected response from Ollama",
    "refused": r"response_format|json_schema",
    "filtered": r"ContentPolicyViolation",
}
QUOTED_MESSAGE = re.compile(r"""["'](?:message|error)["']: ?(["'])(.+?)(?<!\\)\1""")
LITELLM_PREFIX = re.compile(r"^.*\w(?:Error|Exception)(?::| -) *", re.S)
MAX_DETAIL = 300
# Local servers take placeholders such as "x", which would be found all over a message.
SHORTEST_KEY = 5


class CallFailed(ModelError):
    def __init__(self, code: str, detail: str = "", retry_after: float | None = None) -> None:
        wait = f" It asks for a pause of {retry_after:,.0f} s." if retry_after else ""
        super().__init__(MESSAGES[code] + wait + (f" ({detail})" if detail else ""), code=code)
        self.transient = code in TRANSIENT
        self.retry_after = retry_after


def explain(error: Exception, *, api_key: str, mid_stream: bool) -> CallFailed:
    causes = list(_causes(error))
    text = "\n".join(f"{type(cause).__name__}: {cause} {getattr(cause, 'code', '')}" for cause in causes)
    code = _code(error, text, mid_stream)
    # Providers quote part of a refused key, which no search for the whole key would find.
    detail = "" if code in ("auth", "connection", "timeout", "cut") else _detail(error, text, api_key)
    return CallFailed(code, detail, _retry_after(causes, text))


def _code(error: Exception, text: str, mid_stream: bool) -> str:
    for code, words in BY_WORDS.items():
        if re.search(words, text):
            return code
    status = getattr(error, "status_code", None)
    if isinstance(error, TimeoutError):
        return "timeout"
    if status in BY_STATUS:
        return BY_STATUS[status]
    if mid_stream:
        return "cut"
    if re.search(r"^(ConnectError|ClientConnector\w*|ServerDisconnectedError|ClientOSError):", text, re.M):
        return "connection"
    return "unavailable" if isinstance(status, int) and status >= 500 else "refused"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(8):
        if error is None:
            return
        yield error
        error = getattr(error, "original_exception", None) or error.__cause__ or error.__context__


def _detail(error: Exception, text: str, api_key: str) -> str:
    """The provider's own words, without litellm's wrapping."""
    quoted = QUOTED_MESSAGE.search(text)
    detail = quoted[2] if quoted else LITELLM_PREFIX.sub("", str(error))
    if len(api_key) >= SHORTEST_KEY:
        detail = detail.replace(api_key, "[redacted]")
    return " ".join(detail.split())[:MAX_DETAIL]


def _retry_after(causes: list[BaseException], text: str) -> float | None:
    for cause in causes:
        response = getattr(cause, "response", None)
        for headers in (getattr(cause, "litellm_response_headers", None), getattr(response, "headers", None)):
            if value := (headers or {}).get("retry-after"):
                return _seconds(value)
    # Gemini gives it in the body.
    delay = re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", text)
    return float(delay[1]) if delay else None


def _seconds(retry_after: str) -> float | None:
    """The header holds either seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    return None
