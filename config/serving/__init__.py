"""The server process, and what every request passes through."""
