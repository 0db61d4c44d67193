"""Turns whatever a provider or litellm raised into one error that a user can act on."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from codegen.model import ModelError

MESSAGES = {
    "auth": "The model provider refused the API key. An admin needs to check the model connection.",
    "forbidden": "The model provider denied access. An admin needs to check that this account may use this "
    "model, and from this network.",
    "certificate": "The model server's certificate is not trusted. If it is your organisation's own, an "
    "admin needs to add its authority to the system's certificate store, and restart.",
    "tls": "No secure connection to the model server could be made. An admin needs to check whether its URL "
    "should start with http://.",
    "quota": "The model provider says that the account is out of credit. An admin needs to top it up.",
    "not_found": "The provider has no such model at that address. An admin needs to check its name and URL.",
    "context": "The request is too long for this model. Shorten it, or start a new conversation.",
    "refused": "The model provider refused the request.",
    "filtered": "The model provider's content filter blocked the request. Try other words.",
    "declined": "The model declined the request. Try other words.",
    "reasoning": "The model spent its tokens on reasoning and did not finish an answer. Ask for less at "
    "once, or ask an admin to lower the connection's effort.",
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
    403: "forbidden",
    404: "not_found",
    405: "not_found",
    408: "timeout",
    413: "context",
    429: "rate_limit",
}
# Causes that the status hides: a bad key is a 400 at Google and a 403 at AWS, OpenAI's empty account is a
# 429, OpenRouter's filter is a 403, litellm reports any error in Ollama's stream as a 400, and some servers
# without structured output answer 500.
BY_WORDS = {
    "certificate": r"CERTIFICATE_VERIFY_FAILED",
    "tls": r"\[SSL[:\]]",
    "auth": r"API key not valid|API key expired|invalid_grant|Unable to load (vertex cred|PEM)"
    r"|make sure your API Key is valid|Invalid API Key format|security token included in the request is"
    r"|signature we calculated does not match",
    "quota": r"insufficient_quota|credit balance is too low",
    "context": r"ContextWindowExceeded|context_length_exceeded|exceeds? the (available )?context"
    r"|Input is too long",
    "tool_call": r"error parsing tool call",
    "unavailable": r"unexpected response from Ollama",
    "refused": r"response_format|json_schema",
    "filtered": r"ContentPolicyViolation|input was flagged",
}
QUOTED_MESSAGE = re.compile(r"""["'](?:message|error)["']: ?(["'])(.+?)(?<!\\)\1""")
LITELLM_PREFIX = re.compile(r"^.*\w(?:Error|Exception)(?::| -) *", re.S)
CERTIFICATE_FAULT = re.compile(r"certificate verify failed: (.+?)\.? \(_ssl")
MASKED_KEY = re.compile(r"\S*\*{3}\S*")
MAX_DETAIL = 300
# Local servers take placeholders such as "x", which would be found all over a message.
SHORTEST_KEY = 5


class CallFailed(ModelError):
    def __init__(self, code: str, detail: str = "", retry_after: float | None = None) -> None:
        self.detail = detail = " ".join(detail.split())[:MAX_DETAIL]
        wait = f" It asks for a pause of {retry_after:,.0f} s." if retry_after else ""
        super().__init__(MESSAGES[code] + wait + (f" ({detail})" if detail else ""), code=code)
        self.transient = code in TRANSIENT
        self.retry_after = retry_after


def explain(error: Exception, *, secrets: list[str], mid_stream: bool, retry_after: str = "") -> CallFailed:
    """`retry_after` is the response's header of that name, if it was seen."""
    causes = list(_causes(error))
    text = "\n".join(f"{type(cause).__name__}: {cause} {getattr(cause, 'code', '')}" for cause in causes)
    code = _code(causes, text, mid_stream)
    # Providers quote part of a refused key, which no search for the whole key would find.
    detail = "" if code in ("auth", "connection", "tls", "timeout", "cut") else _detail(error, text, secrets)
    return CallFailed(code, detail, _retry_after(retry_after, causes, text))


def _code(causes: list[BaseException], text: str, mid_stream: bool) -> str:
    for code, words in BY_WORDS.items():
        if re.search(words, text):
            return code
    # For some providers litellm reports a 403 as another status, and only the cause has the true one.
    statuses = [getattr(cause, "status_code", None) for cause in causes]
    status = 403 if 403 in statuses else statuses[0]
    if re.search(r"^\w*Timeout\w*:", text, re.M):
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


def _detail(error: Exception, text: str, secrets: list[str]) -> str:
    """The provider's own words, without litellm's wrapping."""
    if fault := CERTIFICATE_FAULT.search(text):
        return fault[1]
    quoted = QUOTED_MESSAGE.search(text)
    detail = quoted[2] if quoted else LITELLM_PREFIX.sub("", str(error).partition("This looks like a bug")[0])
    for secret in secrets:
        if len(secret) >= SHORTEST_KEY:
            detail = detail.replace(secret, "[redacted]")
    return MASKED_KEY.sub("[redacted]", detail[: 10 * MAX_DETAIL])


def _retry_after(header: str, causes: list[BaseException], text: str) -> float | None:
    for cause in causes:
        header = header or getattr(getattr(cause, "response", None), "headers", {}).get("retry-after", "")
    if header:
        return _seconds(header)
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
