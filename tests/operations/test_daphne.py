"""What `serve` adds to daphne, and daphne run directly."""

import subprocess
import sys
import time

import httpx

from tests.support.samples import POINT
from tests.support.server import Server, wait_for
from tests.support.shared import ROOT

MEGABYTES = 200
# Adds a page that streams without a pause, and logs each megabyte that it is asked for.
WITH_A_STREAM = f"""
import os, sys, django
os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
django.setup()
from django.http import StreamingHttpResponse
from django.urls import path
from config import cli, urls

async def megabytes():
    for _ in range({MEGABYTES}):
        print("one more", file=sys.stderr, flush=True)
        yield bytes(10**6)

urls.urlpatterns.append(path("stream", lambda request: StreamingHttpResponse(megabytes())))
cli.main()
"""


def test_a_stream_is_made_only_as_fast_as_it_is_read(tmp_path):
    with (
        Server(tmp_path, {"PYTHONPATH": str(ROOT)}, (sys.executable, "-c", WITH_A_STREAM)) as server,
        server.client().stream("GET", "/stream") as response,
    ):
        time.sleep(1)
        assert 0 < server.log.count("one more") < MEGABYTES / 4
        assert sum(map(len, response.iter_raw())) == MEGABYTES * 10**6


def test_plain_daphne_serves_pages_files_and_generations(model, tmp_path):
    model.script(POINT)
    server = Server(tmp_path, model.env())
    assert server.command("audit", "verify").returncode == 0
    command = [sys.executable, "-m", "daphne", "-v0", "-p", str(server.port), "config.asgi:application"]
    server.process = subprocess.Popen(command, env=server.env, cwd=ROOT)
    try:
        wait_for(server.is_up)
        assert httpx.get(f"{server.url}/static/css/base.css").status_code == 200
        assert server.client().generate("a point")["status"] == "verified"
    finally:
        server.kill()
