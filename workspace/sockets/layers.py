import time

from channels.layers import InMemoryChannelLayer


class LocalLayer(InMemoryChannelLayer):
    """Channels' own looks through every socket for expired messages on each send and receive."""

    next_clean = 0.0

    def _clean_expired(self) -> None:
        if time.monotonic() > self.next_clean:
            self.next_clean = time.monotonic() + self.expiry
            super()._clean_expired()
