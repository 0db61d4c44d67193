"""ASGI middleware that lets a request be handled to its end after its client has left."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

Application = Callable[[Any, Any, Any], Awaitable[None]]


def finish_abandoned_requests(application: Application) -> Application:
    """Keeps a disconnect from Django until the response begins, so that only its sending is cancelled.

    Django would otherwise cancel the middleware while the view's thread ran on. A browser abandons the
    first request of a double click, and `editing.repeats` must still note how that request was answered.
    """

    async def patient(scope: Any, receive: Any, send: Any) -> None:
        answered, has_body = asyncio.Event(), False

        async def receive_late() -> Any:
            nonlocal has_body
            message = await receive()
            if has_body:
                await answered.wait()
            has_body = not message.get("more_body")
            return message

        async def send_and_note(message: Any) -> None:
            answered.set()
            await send(message)

        # Daphne itself cancels an application ten seconds after a disconnect.
        await asyncio.shield(application(scope, receive_late, send_and_note))

    return patient
