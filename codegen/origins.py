"""Where images, models, tiles and data may load from."""

import re
from functools import cache
from urllib.parse import unquote

from codegen.constants import VENDOR
from codegen.options import Options

BUNDLED_LIST = VENDOR / "bundled-assets.txt"
DEFAULT_PORTS = {"http": "80", "https": "443"}
# Browsers drop these before they read a URL, and take a backslash for a slash.
IGNORED = re.compile(r"^[\x00-\x20]+|[\x00-\x20]+$|[\t\r\n]")
ABSOLUTE = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*):|//", re.I)
WEB = re.compile(r"(https?)://([^/?#@:\[\]]+|\[[0-9a-f:.]+\])(?::(\d*))?(?:[/?#]|$)", re.I)
DATA = re.compile(r"data:[^,]*,(?!\s*$)", re.I)
CUT_SHORT = re.compile(r"data:[^,]*;base64,.*[^\w\s+/=%]", re.I | re.S)
PLAIN_SVG = re.compile(r"data:image/svg\+xml(?![^,]*;base64)", re.I)
PLACEHOLDER = re.compile(r"(^|[./])example\.(com|org|net)\b|your[-_]|path/to|placeholder|[<>]|\.\.\.", re.I)
INSTEAD = (
    "Use a bundled asset such as Assets/Textures/maki/marker.png, a data: URL, or draw it with points, "
    "labels and shapes."
)
WHO = "An admin can allow an origin in the team's policy or in CODEGEN_ALLOWED_ORIGINS."


def url_problem(url: str, options: Options) -> tuple[str, str] | None:
    """Why `url` cannot be loaded, as a message and a hint; None if it can."""
    url = IGNORED.sub("", url)
    shown = url if len(url) <= 120 else f"{url[:117]}..."
    absolute = ABSOLUTE.match(url[:64].replace("\\", "/"))
    if not absolute:
        return _bundled_problem(url, shown, options)
    if (absolute["scheme"] or "").lower() == "data":
        return _data_problem(url, shown)
    origin = origin_of(url)
    if origin is None:
        return f'"{shown}" is not an http, https or data: URL.', _advice(options)
    if any(_covers(allowed, origin) for allowed in options.allowed_origins):
        return None
    if PLACEHOLDER.search(url):
        return f'"{shown}" is a placeholder, not a real asset.', _advice(options)
    return f'"{shown}" is on {origin}, which is not an allowed origin.', _advice(options)


def origin_of(url: str) -> str | None:
    """`scheme://host[:port]` as a browser would spell it; None unless `url` is plain http or https."""
    match = WEB.match(url.replace("\\", "/"))
    if not match:
        return None
    scheme, host, port = match[1].lower(), match[2].lower(), match[3]
    return f"{scheme}://{host}" + (f":{port}" if port and port != DEFAULT_PORTS[scheme] else "")


def _data_problem(url: str, shown: str) -> tuple[str, str] | None:
    if not DATA.match(url) or CUT_SHORT.match(url):
        return f'"{shown}" is not a whole data: URL.', INSTEAD
    if not PLAIN_SVG.match(url):
        return None
    if "#" in url and "svg>" not in unquote(url.partition("#")[0]):
        return f'"{shown}" has a bare "#", and a browser stops reading there.', 'Write "%23" for each "#".'
    if "xmlns" not in url:
        hint = "Give it xmlns='http://www.w3.org/2000/svg'."
        return f'"{shown}" is an SVG without a namespace, which a browser will not draw.', hint
    return None


def _covers(allowed: str, origin: str) -> bool:
    """As in a Content-Security-Policy, `https://*.host` covers every subdomain of the host."""
    pattern = origin_of(allowed if "://" in allowed else f"https://{allowed}") or ""
    scheme, wildcard, suffix = pattern.partition("*")
    if wildcard and suffix.startswith("."):
        return origin.startswith(scheme) and origin.endswith(suffix)
    return origin == pattern


def _advice(options: Options) -> str:
    allowed = f" Allowed origins: {', '.join(options.allowed_origins)}." if options.allowed_origins else ""
    return f"{INSTEAD}{allowed} {WHO}"


def _bundled_problem(url: str, shown: str, options: Options) -> tuple[str, str] | None:
    path = unquote(re.split(r"[?#]", url, maxsplit=1)[0]).removeprefix("./")
    # A tile template is judged by the folder before its first variable.
    if "{" in path:
        path = path.partition("{")[0].rpartition("/")[0]
    if path.rstrip("/") in _bundled():
        return None
    message = f'"{shown}" is not a bundled asset, and no other file is served.'
    if path.lstrip("/").startswith("Assets/"):
        from rapidfuzz import fuzz, process

        nearest = process.extractOne(path[:200], sorted(_bundled()), scorer=fuzz.ratio)
        return message, f"The nearest bundled asset is {nearest[0]}." if nearest else INSTEAD
    return message, _advice(options)


@cache
def _bundled() -> frozenset[str]:
    return frozenset(BUNDLED_LIST.read_text().splitlines())
