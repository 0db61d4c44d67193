"""A model server on loopback that answers from a script, in each provider's own wire format.

    with ScriptedModel() as server:
        server.script("first reply", Say(tools=[("flyTo", {"place": "Lyon"})]), Fail(429, retry_after=1))
        server.default = lambda request: f"You said {request.last}"
        model = LiteLLMModel(server.name(), base_url=server.url())   # or server.env() for a process
        ...
        server.requests[0].messages

A step is text, a `Say`, a `Fail`, or a function from the `Request` to one of those. Each request has its
own thread, so a function may block. The request's path picks the wire format, which first refuses what its
provider would refuse; such a request uses no step.
"""

import json
import select
import ssl
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from codegen.llm import LiteLLMModel
from tests.support import cloud_formats, wire_formats

FOREVER = 3600
FORMATS = {
    "openai": wire_formats.OpenAI,
    "openai/responses": wire_formats.Responses,
    "anthropic": wire_formats.Anthropic,
    "gemini": wire_formats.Gemini,
    "ollama": wire_formats.Ollama,
    "azure": cloud_formats.Azure,
    "bedrock": cloud_formats.Bedrock,
    "vertex_ai": cloud_formats.VertexGemini,
    "openrouter": cloud_formats.OpenRouter,
}
WIRES = [cloud_formats.VertexClaude, cloud_formats.AzureResponses, *reversed(FORMATS.values())]


@dataclass
class Say:
    text: str = ""
    #: (name, arguments) pairs. Arguments are a dict, or text to be sent as it is.
    tools: list = field(default_factory=list)
    #: Seconds before the first byte; FOREVER hangs until the client leaves.
    delay: float = 0
    #: Seconds over which the text is spread, and the characters in each piece.
    seconds: float = 0
    chunk_size: int = 40
    #: The stream pauses after its text until this event is set or the client leaves.
    hold: threading.Event | None = None
    #: "stop", "length" or "content_filter".
    finish: str = "stop"
    #: Ends the stream early: "drop" breaks the connection, "close" ends it cleanly, "error" sends one.
    cut: str = ""
    #: Input and output tokens; by default a quarter of the characters. False sends no usage.
    usage: tuple | bool = True
    cached_tokens: int = 0
    #: Reasoning, in the provider's own form, and the tokens of the request's cap that it takes.
    thinking: str = ""
    thinking_tokens: int = 0
    #: Seconds before the text in which only pings or comments are sent.
    pings: float = 0
    #: The stream pauses after its reasoning until this event is set.
    ponder: threading.Event | None = None
    #: OpenAI's words for a request that its model declines.
    refusal: str = ""
    #: Changes each piece of a tool call on Chat Completions, as servers that are not quite compatible do.
    mangle: Callable[[dict], dict] = dict

    def pieces(self):
        return [self.text[i : i + self.chunk_size] for i in range(0, len(self.text), self.chunk_size)]


@dataclass
class Fail:
    status: int = 500
    #: By default the provider's usual words for that status.
    message: str = ""
    retry_after: float | str | None = None
    #: Sends the provider's own answer to a prompt that is too long.
    overflow: bool = False
    #: Replaces the whole body.
    body: str | None = None


@dataclass
class Request:
    path: str
    #: Names are in lower case.
    headers: dict
    body: dict
    #: Set if the client left before the reply's end.
    abandoned: threading.Event = field(default_factory=threading.Event)
    #: Why the provider's rules refuse it, if they do.
    objection: str = ""

    @property
    def messages(self):
        return self.body.get("messages", [])

    @property
    def text(self):
        """Every message's text, joined."""
        return "\n".join(str(message.get("content") or "") for message in self.messages)

    @property
    def last(self):
        return self.messages[-1].get("content")

    @property
    def tools(self):
        """The names of the tools on offer."""
        return [tool.get("function", tool).get("name") for tool in self.body.get("tools", [])]


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, *steps, default=None, port=0, tls=None):
        super().__init__(("127.0.0.1", port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.changed = threading.Condition()
        self.closed = False
        self.reset(*steps, default=default)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self, *steps, default=None):
        self.steps, self.requests = deque(steps), []
        #: The real models behind deployments and aliases, and the endpoints that a gateway lacks.
        self.aliases, self.lacks = {}, ()
        #: Answers once the steps have run out.
        self.default = Fail(400, "The script has no more replies.") if default is None else default

    def script(self, *steps):
        self.steps.extend(steps)

    def url(self, provider="openai"):
        return self.origin + FORMATS[provider].base_path

    def name(self, provider="openai"):
        return f"{provider}/{FORMATS[provider].model}"

    def key(self, provider="openai"):
        return cloud_formats.service_account(self.origin) if provider == "vertex_ai" else "sk-the-secret-key"

    def client(self, provider="openai", name="", **options):
        region = "us-east-1" if provider == "bedrock" else ""
        options = {"api_key": self.key(provider), "region": region, "backoff": 0.001, **options}
        return LiteLLMModel(name or self.name(provider), base_url=self.url(provider), **options)

    def env(self, provider="openai"):
        return {"AI_MODEL": self.name(provider), "AI_BASE_URL": self.url(provider)}

    def wait_for_requests(self, count, timeout=60):
        with self.changed:
            assert self.changed.wait_for(lambda: len(self.requests) >= count, timeout), self.requests
        return self.requests

    def server_close(self):
        self.closed = True
        self.shutdown()
        super().server_close()

    def answer(self, request):
        with self.changed:
            self.requests.append(request)
            step = self.steps.popleft() if self.steps else self.default
            self.changed.notify_all()
        step = step(request) if callable(step) else step
        return Say(step) if isinstance(step, str) else step

    def handle_error(self, request, client_address):
        """A client that distrusts the certificate breaks off the handshake."""
        if not isinstance(sys.exception(), ssl.SSLError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True

    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/token":
            return self.reply(*cloud_formats.grant_token(content))
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, json.loads(content))
        kind = next((wire for wire in WIRES if wire.serves(self.path)), None)
        if kind is None or kind.endpoint in self.server.lacks:
            self.server.requests.append(request)
            return self.send_error(404)
        wire = kind(request, self.server.aliases)
        if objection := next(wire.objections(), ""):
            request.objection, step = objection, Fail(400, objection)
            self.server.requests.append(request)
        else:
            step = self.server.answer(request)
        try:
            (self.fail if isinstance(step, Fail) else self.say)(wire, step)
        except ConnectionError:
            request.abandoned.set()
            raise

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(json.dumps(body))))
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def fail(self, wire, fail):
        status, body = wire.error(fail)
        content = (json.dumps(body) if fail.body is None else fail.body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        if fail.retry_after is not None and wire.sends_retry_after:
            self.send_header("Retry-After", str(fail.retry_after))
        self.end_headers()
        self.wfile.write(content)

    def say(self, wire, say):
        self.pause(say.delay)
        self.send_response(200)
        self.send_header("Content-Type", wire.content_type)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        # Reasoning counts against the request's cap.
        if say.thinking_tokens >= wire.cap:
            say = replace(say, text="", tools=[], finish="length", thinking_tokens=wire.cap)
        self.send(wire.start(say))
        for _ in range(round(say.pings / 0.05)):
            self.pause(0.05)
            self.send(wire.ping())
        while say.ponder and not say.ponder.is_set():
            self.pause(0.01)
        pieces = say.pieces()
        start = time.monotonic()
        for number, piece in enumerate(pieces, 1):
            self.send(wire.text(piece))
            self.pause(start + say.seconds * number / len(pieces) - time.monotonic())
        while say.hold and not say.hold.is_set():
            self.pause(0.01)
        if say.cut == "drop":
            self.close_connection = True
            return
        if say.cut != "close":
            self.send(wire.broken() if say.cut else wire.end(say))
        self.wfile.write(b"0\r\n\r\n")

    def send(self, text):
        if content := text if isinstance(text, bytes) else text.encode():
            self.wfile.write(b"%x\r\n%s\r\n" % (len(content), content))

    def pause(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            poll = select.poll()
            poll.register(self.connection, select.POLLIN)
            # The client sends nothing while it waits, so a readable socket is a closed one.
            if poll.poll(min(left, 0.2) * 1000) or self.server.closed:
                raise ConnectionAbortedError

    def log_message(self, *args):
        pass
