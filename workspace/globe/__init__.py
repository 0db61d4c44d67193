"""The globe's server side: the sandboxed frame's page, the headless renderer and the standalone export."""
