"""Gives a form that is sent twice, as by a double click, the answer to the first."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, IntegrityError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from editing.models import Submission
from storage.threads import release_connection
from storage.transactions import writing

#: A request that has not been answered after this long is taken to have died with its process.
HANDLING_TIME = timedelta(minutes=2)
REPEAT_TIME = timedelta(seconds=10)
POLL_SECONDS = 0.05
TOKEN = "csrfmiddlewaretoken"


def is_page_form(request: HttpRequest) -> bool:
    return request.method == "POST" and not request.path.startswith("/api/") and TOKEN in request.POST


def once(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """A form's CSRF token differs on each page that shows it, so only a true repeat has the same digest."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not (is_page_form(request) and request.user.is_authenticated):
            return get_response(request)
        files = [(name, file.name, file.size) for name, sent in request.FILES.lists() for file in sent]
        sent = repr([request.user.pk, request.get_full_path(), sorted(request.POST.lists()), files])
        digest = salted_hmac(__name__, sent, algorithm="sha256").hexdigest()
        # If the database cannot be written, the view is left to explain that to the user.
        with suppress(DatabaseError):
            if location := _claim(digest):
                return HttpResponseRedirect(location)
        response = get_response(request)
        with suppress(DatabaseError):
            _finish(digest, request, response)
        return response

    return middleware


def _claim(digest: str) -> str:
    """Waits for an equal request to be answered and returns its redirect, or "" if there is none."""
    while True:
        with suppress(IntegrityError), writing():
            Submission.objects.filter(expires__lt=timezone.now()).delete()
            if not (earlier := Submission.objects.filter(pk=digest).first()):
                Submission.objects.create(digest=digest, expires=timezone.now() + HANDLING_TIME)
                return ""
            if earlier.location:
                return earlier.location
        release_connection()
        time.sleep(POLL_SECONDS)


def _finish(digest: str, request: HttpRequest, response: HttpResponse) -> None:
    """A form that was refused, and so has changed nothing, may be sent again."""
    own = Submission.objects.filter(pk=digest)
    if not isinstance(response, HttpResponseRedirect):
        own.delete()
        return
    # The browser has dropped this response, and the next page finds its messages in the session.
    if request.session.modified and not request.session.is_empty():
        request.session.save()
        # A second save of the session could bring back a message that the next page has already shown.
        request.session.modified = (
            request.COOKIES.get(settings.SESSION_COOKIE_NAME) != request.session.session_key
        )
    own.update(location=response.url, expires=timezone.now() + REPEAT_TIME)
