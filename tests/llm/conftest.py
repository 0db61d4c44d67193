import pytest

from codegen.llm import LiteLLMModel
from codegen.model import Listener
from tests.support.scripted_model import ScriptedModel
from tests.support.wire_formats import FORMATS


class Heard(Listener):
    def __init__(self):
        self.chunks, self.retries = [], []

    async def text(self, chunk):
        self.chunks.append(chunk)

    async def retry(self, error, delay):
        self.chunks.clear()
        self.retries.append((error.code, delay))


@pytest.fixture
def server():
    with ScriptedModel() as server:
        yield server


@pytest.fixture(params=FORMATS)
def provider(request):
    return request.param


@pytest.fixture
def model(server, provider):
    key = "sk-the-secret-key"
    return LiteLLMModel(server.name(provider), api_key=key, base_url=server.url(provider), backoff=0.001)


@pytest.fixture
def heard():
    return Heard()
