"""How long browsers keep static files."""

import re
from wsgiref.headers import Headers

# The asset build names this folder after its content.
VERSIONED = re.compile(r"/vendor/globe/[0-9a-f]{12}/")


def cache_versioned_files(headers: Headers, path: str, url: str) -> None:
    """ServeStatic's middleware recognises only Django's own hashed names."""
    if VERSIONED.search(url):
        headers["Cache-Control"] = "max-age=31536000, public, immutable"
