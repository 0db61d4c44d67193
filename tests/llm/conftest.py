import socket

import pytest

from codegen.model import Listener
from tests.support.scripted_model import FORMATS, ScriptedModel


class Heard(Listener):
    def __init__(self):
        self.chunks, self.retries, self.errors, self.thought = [], [], [], False

    async def thinking(self):
        self.thought = True

    async def text(self, chunk):
        self.chunks.append(chunk)

    async def retry(self, error, delay):
        self.chunks.clear()
        self.errors.append(error)
        self.retries.append((error.code, delay))


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Cloud clients look for credentials at addresses of their own if they are given none."""
    resolve = socket.getaddrinfo

    def loopback(host, *args, **kwargs):
        assert host in ("127.0.0.1", "localhost"), f"A client reached for {host}."
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")


@pytest.fixture
def server():
    with ScriptedModel() as server:
        yield server


@pytest.fixture(params=FORMATS)
def provider(request):
    return request.param


@pytest.fixture
def model(server, provider):
    return server.client(provider)


@pytest.fixture
def heard():
    return Heard()
