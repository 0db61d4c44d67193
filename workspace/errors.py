"""Refusals, which read the same over REST, over the socket and in a command."""

import logging
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig
from django.db import OperationalError
from rest_framework import exceptions, views
from rest_framework.response import Response

from codegen import workers
from storage import disk
from team.limits import LimitExceeded

JOB_STATUS = {workers.OverLimit: 413, workers.TooManyJobs: 429}

#: What the pages call the fields that people fill in.
TYPED = {
    "text": "the message",
    "words": "the message",
    "intent": "the intent",
    "title": "the title",
    "name": "the name",
    "reason": "the reason",
    "comment": "the comment",
    "source": "the source",
    "file": "the file",
    "search": "the search",
    "q": "the search",
}

logger = logging.getLogger(__name__)


class Invalid(exceptions.APIException):
    status_code = 400


class Conflict(exceptions.APIException):
    status_code = 409


class TooLarge(exceptions.APIException):
    status_code = 413


class Unavailable(exceptions.APIException):
    status_code = 503
    default_detail = "The database cannot be reached just now. Try again in a moment."


def exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    """Gives every refusal a `detail` that can be shown as it is. None means an unexpected error."""
    if isinstance(error, LimitExceeded):
        headers = {"Retry-After": str(round(error.retry_after))} if error.retry_after else None
        return Response({"detail": str(error)}, status=429, headers=headers)
    if isinstance(error, workers.JobFailed):
        return Response({"detail": str(error)}, status=JOB_STATUS.get(type(error), 503))
    if isinstance(error, ObjectDoesNotExist):
        # The row was there when the request began, and has been deleted since.
        error = exceptions.NotFound()
    if isinstance(error, RequestDataTooBig):
        error = TooLarge("The request is too large.")
    if disk.is_full(error):
        logger.error("A request failed because the disk is full.")
        error = Unavailable(disk.FULL)
    if isinstance(error, OperationalError):
        logger.error("The database failed: %s", error)
        error = Unavailable()
    if isinstance(error, RecursionError):
        error = Invalid("The request is nested too deeply.")
    response = views.exception_handler(error, context)
    if response and isinstance(error, exceptions.ValidationError):
        response.data = {"detail": sentence(error.detail), "errors": error.detail}
    return response


def sentence(errors: Any) -> str:
    """A serializer's errors on one line. Fields that people fill in are called what the page calls them."""
    if isinstance(errors, dict):
        return " ".join(_about(name, value) for name, value in errors.items())
    return " ".join(map(sentence, errors)) if isinstance(errors, list) else str(errors)


def _about(field: str, errors: Any) -> str:
    text = sentence(errors)
    if field in TYPED and isinstance(errors, list) and getattr(errors[0], "code", "") != "required":
        return text.replace("this field", TYPED[field]).replace("This field", TYPED[field].capitalize())
    return text if field == "non_field_errors" else f"{field}: {text}"
