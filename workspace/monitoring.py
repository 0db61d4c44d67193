"""Metrics and log lines, made from the same events as the record. They carry no user's words."""

import logging
from contextvars import ContextVar
from typing import Any

from prometheus_client import Counter, Gauge, Histogram

STAGE_OF_EVENT = {
    "chat.replied": "chat",
    "attempt.replied": "model",
    "attempt.judged": "verify",
    "generation.finished": "generation",
    "generation.ran": "globe",
}
LOGGED = ("number", "outcome", "verified", "ok", "code", "cause", "ms", "input_tokens", "output_tokens")
BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180)

STAGE_SECONDS = Histogram("globewright_stage_seconds", "Time in each stage.", ["stage"], buckets=BUCKETS)
TOKENS = Counter("globewright_tokens", "Tokens that models reported.", ["stage", "direction"])
VERDICTS = Counter("globewright_verdicts", "Outputs judged.", ["gate", "verdict"])
OUTCOMES = Counter("globewright_generations", "Generations ended.", ["outcome"])
CALL_FAILURES = Counter("globewright_model_failures", "Model requests that failed.", ["code"])
SOCKETS = Gauge("globewright_sockets", "Open sockets.")

#: What every log line of the current task is about.
subject: ContextVar[dict[str, str] | None] = ContextVar("subject", default=None)

logger = logging.getLogger(__name__)


def observe(type: str, data: dict[str, Any], **ids: Any) -> None:
    logger.info(type, extra={**ids, **{key: data[key] for key in LOGGED if key in data}})
    stage = STAGE_OF_EVENT.get(type)
    if stage and data["ms"]:
        STAGE_SECONDS.labels(stage).observe(data["ms"] / 1000)
    if "input_tokens" in data:
        purpose = STAGE_OF_EVENT[type.replace("call_failed", "replied")]
        for direction in ("input", "output", "cached"):
            TOKENS.labels(purpose, direction).inc(data[f"{direction}_tokens"])
    if type.endswith(".call_failed"):
        CALL_FAILURES.labels(data["code"]).inc()
    elif type == "attempt.judged":
        VERDICTS.labels("server", "passed" if data["verified"] else "failed").inc()
    elif type == "generation.ran":
        VERDICTS.labels("globe", "passed" if data["ok"] else "failed").inc()
    elif type == "generation.finished":
        OUTCOMES.labels(data["outcome"]).inc()


def add_subject(record: logging.LogRecord) -> bool:
    """A logging filter."""
    vars(record).update(subject.get() or {})
    return True
