"""Daphne, with a limit on request bodies, back-pressure on responses, and a graceful stop."""

import asyncio
import json
import resource
import signal
import sys
from contextlib import suppress
from typing import Any

import daphne.server
from autobahn.exception import Disconnected
from daphne import endpoints, http_protocol
from django.conf import settings
from django.template.defaultfilters import filesizeformat
from twisted.internet.protocol import Factory

from config.asgi import application
from config.serving import warm_up
from config.serving.bodies import ORDINARY_BYTES
from storage import background, jobs

GRACE_SECONDS = 20
LARGE_BYTES_PER_SECOND = 100_000_000


class BoundedRequest(http_protocol.WebRequest):
    """Discards a body that is over the limit. Daphne reads a whole body into memory before Django sees it."""

    received = 0
    #: When the next large body may go on, by the event loop's clock.
    next_large = 0.0

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # Django parses forms, so Twisted need not parse them on the event loop as well.
        super().__init__(*args, **kwargs, parsePOSTFormSubmission=False)

    def handleContentChunk(self, data: bytes) -> None:
        self.received += len(data)
        if self.received <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            super().handleContentChunk(data)

    def process(self) -> None:
        if self.received > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return self._refuse()
        if self.received:
            # A chunked request states no length, and `limit_bodies` needs one.
            self.requestHeaders.setRawHeaders(b"content-length", [b"%d" % self.received])
        if self.received <= ORDINARY_BYTES:
            return super().process()
        # Daphne and Django each copy a body on the event loop, so large ones take turns, with pauses.
        loop = asyncio.get_running_loop()
        turn = max(loop.time(), BoundedRequest.next_large)
        BoundedRequest.next_large = turn + self.received / LARGE_BYTES_PER_SECOND
        loop.call_at(turn, self._hand_over)

    def _hand_over(self) -> None:
        # The client may have left while its request waited.
        if self.channel:
            super().process()

    def _refuse(self) -> None:
        self.setResponseCode(413)
        self.setHeader("Content-Type", "application/json")
        limit = filesizeformat(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        self.write(json.dumps({"detail": f"The request is larger than the limit of {limit}."}).encode())
        self.finish()


class BoundedFactory(Factory):
    """Makes daphne's connections, with `BoundedRequest` as Twisted's `requestFactory` for each."""

    def __init__(self, daphnes: Factory) -> None:
        self.daphnes = daphnes

    def buildProtocol(self, addr: Any) -> Any:
        protocol = self.daphnes.buildProtocol(addr)
        protocol.requestFactory = BoundedRequest
        return protocol


class RoomToWrite(asyncio.Event):
    """A Twisted producer that is set unless its connection's buffer is full."""

    resumeProducing = stopProducing = asyncio.Event.set
    pauseProducing = asyncio.Event.clear


class Server(daphne.server.Server):
    def __init__(self, host: str, port: int) -> None:
        super().__init__(
            application,
            endpoints.build_endpoint_description_strings(host, port),
            signal_handlers=False,
            ready_callable=lambda: daphne.server.twisted_loop.call_soon(self._begin),
            request_buffer_size=2**20,
            proxy_forwarded_address_header="X-Forwarded-For" if settings.PUBLIC_URL else None,
        )
        # Each socket takes a descriptor, and the usual soft limit is 1,024.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        self.ports: list[Any] = []
        self.stopping = False

    def listen_success(self, port: Any) -> None:
        super().listen_success(port)
        port.factory = BoundedFactory(port.factory)
        self.ports.append(port)

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        """Waits for a slow reader, for whom daphne would hold a whole streamed export in memory."""
        if not (message.get("more_body") and (connection := getattr(protocol, "channel", None))):
            # A frame may be sent to a socket that has just begun to close, which is not an error.
            with suppress(Disconnected):
                await super().handle_reply(protocol, message)
            return
        (room := RoomToWrite()).set()
        connection.registerProducer(room, streaming=True)
        try:
            await super().handle_reply(protocol, message)
            await room.wait()
        finally:
            connection.unregisterProducer()

    def _begin(self) -> None:
        for host, port in self.listening_addresses:
            address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
            print(f"Globewright is at {settings.PUBLIC_URL or address}/", file=sys.stderr)
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self._on_signal)
        jobs.serve()
        background.spawn("warm-up", warm_up.run)

    def _on_signal(self) -> None:
        """A second signal cuts the wait short."""
        if self.stopping:
            background.cancel("drain")
        else:
            self.stopping = True
            background.spawn("drain", self._drain)

    async def _drain(self) -> None:
        """New connections go to other processes, while open sockets see their generations finish."""
        for port in self.ports:
            port.stopListening()
        with suppress(TimeoutError, asyncio.CancelledError):
            await asyncio.wait_for(jobs.drain(), GRACE_SECONDS)
        try:
            await jobs.shut_down()
        finally:
            self.stop()
