from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from team import policy
from workspace.globe.frame import frame_response

TICKET_SALT = "globe.frame"


def frame_url(request: HttpRequest) -> str:
    """The frame's address. GLOBE_ORIGIN gets no session cookie, so its address carries a signed ticket."""
    if not settings.GLOBE_ORIGIN:
        return reverse("globe:frame")
    query = urlencode({"ticket": signing.dumps(_origin(request), salt=TICKET_SALT)})
    return f"{settings.GLOBE_ORIGIN.rstrip('/')}{reverse('globe:hosted-frame')}?{query}"


@require_safe
@xframe_options_exempt
def frame(request: HttpRequest) -> HttpResponse:
    return frame_response(policy.current(), origin=_origin(request))


@login_not_required
@require_safe
@xframe_options_exempt
def hosted_frame(request: HttpRequest) -> HttpResponse:
    """The frame on GLOBE_ORIGIN, where it keeps its origin so that its requests carry a Referer."""
    try:
        ticket = request.GET.get("ticket", "")
        parent = signing.loads(ticket, salt=TICKET_SALT, max_age=settings.SESSION_COOKIE_AGE)
    except signing.BadSignature:
        raise PermissionDenied from None
    # On the app's own host, a frame that keeps its origin would share the user's cookies.
    own_host = urlsplit(_origin(request)).hostname
    if own_host != urlsplit(settings.GLOBE_ORIGIN).hostname or own_host == urlsplit(parent).hostname:
        raise PermissionDenied
    return frame_response(policy.current(), origin=settings.GLOBE_ORIGIN.rstrip("/"), parent=parent)


def _origin(request: HttpRequest) -> str:
    return f"{request.scheme}://{request.get_host()}"
