"""A channel layer for one process, written to Channels' specification of layers.

Channels' in-memory layer looks through every open socket on each send and receive, so its cost for one
message grows with the number of people connected.
"""

import asyncio
import time
from collections import defaultdict
from contextlib import suppress
from typing import Any
from uuid import uuid4

from channels.exceptions import ChannelFull
from channels.layers import BaseChannelLayer

Message = dict[str, Any]


class LocalLayer(BaseChannelLayer):
    extensions = ["groups", "flush"]

    def __init__(self, **limits: Any) -> None:
        super().__init__(**limits)
        self._queues: dict[str, asyncio.Queue[Message]] = defaultdict(lambda: asyncio.Queue(self.capacity))
        self._groups: dict[str, set[str]] = defaultdict(set)
        #: For each channel that has messages waiting, since when nothing has been read from it.
        self._unread_since: dict[str, float] = {}

    async def new_channel(self) -> str:
        return f"local!{uuid4().hex}"

    async def send(self, channel: str, message: Message) -> None:
        self._forget_abandoned()
        try:
            self._queues[channel].put_nowait(dict(message))
        except asyncio.QueueFull:
            raise ChannelFull(channel) from None
        self._unread_since.setdefault(channel, time.monotonic())

    async def receive(self, channel: str) -> Message:
        queue = self._queues[channel]
        try:
            return await queue.get()
        finally:
            self._unread_since.pop(channel, None)
            if queue.empty():
                self._queues.pop(channel, None)
            else:
                self._unread_since[channel] = time.monotonic()

    async def group_add(self, group: str, channel: str) -> None:
        self._groups[group].add(channel)

    async def group_discard(self, group: str, channel: str) -> None:
        self._leave(group, channel)

    async def group_send(self, group: str, message: Message) -> None:
        for channel in list(self._groups.get(group, ())):
            with suppress(ChannelFull):
                await self.send(channel, message)

    async def flush(self) -> None:
        for held in (self._queues, self._groups, self._unread_since):
            held.clear()

    def _leave(self, group: str, channel: str) -> None:
        self._groups[group].discard(channel)
        if not self._groups[group]:
            del self._groups[group]

    def _forget_abandoned(self) -> None:
        """A consumer that crashed never leaves its groups. The channel unread for longest is listed first."""
        while self._unread_since:
            channel, since = next(iter(self._unread_since.items()))
            if time.monotonic() < since + self.expiry:
                return
            del self._unread_since[channel]
            self._queues.pop(channel, None)
            for group in list(self._groups):
                self._leave(group, channel)
