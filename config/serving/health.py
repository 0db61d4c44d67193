"""The health check for load balancers, and the metrics for monitors."""

import asyncio
import errno
import shutil

from channels.layers import get_channel_layer
from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from rest_framework.decorators import api_view
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request

from storage import disk
from storage.threads import in_database
from storage.transactions import writing
from team.models import Counter

TIMEOUT_SECONDS = 5
#: With less than this free, a small write may still fit where real work no longer does.
LEAST_FREE_BYTES = 2_000_000


@login_not_required
async def health(request: HttpRequest) -> HttpResponse:
    """Whether this process can serve. With `?live`, only whether it is running."""
    checks = {}
    if "live" not in request.GET:
        checks = {
            "database": in_database(_probe_database),
            "channels": get_channel_layer().group_send("health", {"type": "probe"}),
        }
    results = await asyncio.gather(
        *(asyncio.wait_for(check, TIMEOUT_SECONDS) for check in checks.values()), return_exceptions=True
    )
    failing = [
        "disk" if disk.is_full(result) else name
        for name, result in zip(checks, results, strict=True)
        if isinstance(result, Exception)
    ]
    return JsonResponse({"ok": not failing, "failing": failing}, status=503 if failing else 200)


def _probe_database() -> None:
    """Writes a row, since a database on a full disk can still be read."""
    file = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite" and shutil.disk_usage(file).free < LEAST_FREE_BYTES:
        raise OSError(errno.ENOSPC, "The disk is nearly full")
    with writing():
        Counter.objects.update_or_create(key="health", defaults={"ends": timezone.now()})


@extend_schema(responses={(200, "text/plain"): str})
@api_view(["GET"])
def metrics(request: Request) -> HttpResponse:
    """This process's counters, in Prometheus's format. For admins."""
    if not request.user.is_superuser:
        raise PermissionDenied
    return HttpResponse(generate_latest(), content_type=CONTENT_TYPE_LATEST)
