"""A socket that only a logged-in page of ours can open, and that ends with its session."""

import json
import logging
import time
from typing import Any

from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.contrib.auth.models import User
from django.core.serializers.json import DjangoJSONEncoder
from django.http import Http404, parse_cookie
from django.http.request import split_domain_port, validate_host

from storage.threads import in_database
from team.people import sessions
from workspace import monitoring
from workspace.errors import Invalid, TooLarge, exception_handler

LOGGED_OUT, NOT_FOUND, FLOODING = 4401, 4404, 4429
MAX_FRAME_LENGTH = 256_000
# Most frames are pings, which change nothing, so a ping checks the session only this often.
IDLE_CHECK_SECONDS = 120
FRAMES_PER_SECOND, FRAME_BURST = 20, 100

logger = logging.getLogger(__name__)


class SessionConsumer(AsyncJsonWebsocketConsumer):
    """Subclasses say which group to follow and what the actions do. Both run off the loop."""

    def follow(self, user: User) -> str:
        """The channel group to relay. Raises Http404 if this user may not."""
        raise NotImplementedError

    def act(self, user: User, action: str, body: dict[str, Any]) -> Any:
        raise Invalid(f"There is no action {action[:40]!r}.")

    def state(self) -> dict[str, Any]:
        """What a client needs to tell whether it has missed anything."""
        return {}

    async def __call__(self, *asgi: Any) -> None:
        with monitoring.SOCKETS.track_inprogress():
            await super().__call__(*asgi)

    async def connect(self) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in self.scope["headers"]}
        self.open = False
        if not is_our_origin(headers.get("origin", ""), headers.get("host", "")):
            return await self.close()
        self.session_key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME, "")
        self.allowance, self.last_frame = float(FRAME_BURST), time.monotonic()
        # The socket is accepted before the user is checked, since only an open socket has a close code.
        await self.accept()
        self.open = True
        if admitted := await self._admit():
            user, group = admitted
            self.groups = [group, sessions.user_group(user.pk), sessions.EVERYONE]
            for group in self.groups:
                await self.channel_layer.group_add(group, self.channel_name)
            await self.send_json({"type": "changed", **await in_database(self.state)})

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **_: Any) -> None:
        if not self.open:
            return
        if self._is_flooding():
            return await self._end(FLOODING)
        if reply := await in_database(self._answer, text_data or ""):
            await self.send_json({"type": "reply", **reply})
        else:
            await self._end(LOGGED_OUT)

    async def relay(self, event: dict[str, Any]) -> None:
        if self.open:
            await self.send(event["frame"])

    async def session_check(self, event: dict[str, Any]) -> None:
        await self._admit()

    @classmethod
    async def encode_json(cls, content: Any) -> str:
        return json.dumps(content, cls=DjangoJSONEncoder)

    async def _admit(self) -> tuple[User, str] | None:
        try:
            if user := await in_database(self._user):
                return user, await in_database(self.follow, user)
            await self._end(LOGGED_OUT)
        except Http404:
            await self._end(NOT_FOUND)
        return None

    def _answer(self, text: str) -> dict[str, Any] | None:
        """The reply to a frame, or None if the session, which each action loads afresh, has ended."""
        ref = None
        try:
            body = _parse(text)
            ref, action = body.pop("ref", None), body.pop("action")
            if action == "ping" and time.monotonic() < self.checked + IDLE_CHECK_SECONDS:
                return {"ref": ref, "ok": True, "result": self.state()}
            if not (user := self._user()):
                return None
            if action == "ping":
                return {"ref": ref, "ok": True, "result": self.state()}
            return {"ref": ref, "ok": True, "result": self.act(user, action, body), **self.state()}
        except Exception as error:
            if refusal := exception_handler(error, {}):
                return {
                    "ref": ref,
                    "ok": False,
                    "status": refusal.status_code,
                    "detail": refusal.data["detail"],
                }
            logger.exception("A socket action failed.")
            return {
                "ref": ref,
                "ok": False,
                "status": 500,
                "detail": "The server could not do that. Try again.",
            }

    def _user(self) -> User | None:
        self.checked = time.monotonic()
        return sessions.session_user(self.session_key)

    def _is_flooding(self) -> bool:
        now = time.monotonic()
        self.allowance = min(FRAME_BURST, self.allowance + (now - self.last_frame) * FRAMES_PER_SECOND) - 1
        self.last_frame = now
        return self.allowance < 0

    async def _end(self, code: int) -> None:
        if self.open:
            self.open = False
            await self.close(code)


def is_our_origin(origin: str, host: str) -> bool:
    """Scheme, host and port must all match: another port of an allowed host is another site."""
    own = f"{'https' if settings.SESSION_COOKIE_SECURE else 'http'}://{host}"
    allowed = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return allowed and origin in (own, *settings.CSRF_TRUSTED_ORIGINS)


def _parse(text: str) -> dict[str, Any]:
    if len(text) > MAX_FRAME_LENGTH:
        raise TooLarge(f"A frame may hold at most {MAX_FRAME_LENGTH} characters.")
    try:
        body = json.loads(text, parse_constant=int)
    except ValueError:
        raise Invalid("A frame must be JSON text.") from None
    if not isinstance(body, dict) or not isinstance(body.get("action"), str):
        raise Invalid("A frame must be a JSON object with an action.")
    if not isinstance(body.get("ref"), str | int | None):
        raise Invalid("A frame's ref must be text or a whole number.")
    return body
