"""Where a script's models, images and tiles come from."""

import re

from codegen.options import Options
from codegen.origins import origin_of, url_problem
from codegen.script import catalogue, rules
from codegen.script.catalogue import Slot, title
from codegen.script.checks.matching import beginning
from codegen.script.findings import Findings
from codegen.script.flow.expressions import Flow
from codegen.script.flow.value import Value
from codegen.script.syntax import Node, key_name

URL_SLOT = re.compile(r"(?i:.*(url|uri))|image|gltf|(normal|specular)Map")
LOADERS = re.compile(r"\w+DataSource[.#](load|process)|Resource\.\w+|typeof Resource")
#: These functions take a URL but load nothing from it.
URL_TOOLS = re.compile(r"get[A-Z]\w+|Resource#getDerivedResource.*")
ENDINGS = "glb|gltf|png|jpe?g|gif|svg|webp|ktx2|(geo|topo)?json|czml|km[lz]|gpx"
ASSET = re.compile(rf"https?://[^\s?]+(\.({ENDINGS})(\?|$)|\{{z\}})", re.I)
ION = re.compile(r"Ion([A-Z]\w+)?|from(IonAssetId|World\w+)|create(World|OsmBuildings|GooglePhotoreal)\w*")
NO_TOKEN = "An admin can set CESIUM_ION_TOKEN. Until then, use the bundled imagery and the plain ellipsoid."


def check_assets(
    flow: Flow, texts: list[tuple[Node, Value, Slot]], options: Options, findings: Findings
) -> None:
    followed = [(at, value.node, url) for at, value, slot in texts if (url := _url(flow, value, slot))]
    origins = {node for _, node, _ in followed}
    # A URL that cannot be followed to its use, as in inline CZML, is recognised by its file extension.
    loose = [
        (node, node, node.value)
        for node in flow.script.nodes("Literal")
        if node not in origins and isinstance(node.value, str) and ASSET.match(node.value)
    ]
    for at, _, url in followed + loose:
        if problem := url_problem(url, options):
            findings.add(rules.ASSET_URL, at, *problem)
    for call in flow.script.nodes("NewExpression"):
        if (url := _default_url(flow, call)) and (problem := url_problem(url, options)):
            findings.add(rules.ASSET_URL, call.callee, *problem, sure=False)
    uses = (node for name, nodes in flow.usage.read.items() if ION.fullmatch(name) for node in nodes)
    if not options.ion_available and (use := next(uses, None)):
        message = f"`{key_name(use)}` needs Cesium ion, and no token is set."
        findings.add(rules.ION_TOKEN, use, message, NO_TOKEN, sure=False)


def _url(flow: Flow, value: Value, slot: Slot) -> str:
    """As much of the URL as can be known, if this string is one."""
    if slot.owner == "PinBuilder#fromMakiIconId" and value.constant:
        return f"Assets/Textures/maki/{value.constant}.png"
    takes_resource = any(one.name == "Resource" for one in slot.accepts)
    is_url = takes_resource or URL_SLOT.fullmatch(slot.name) or LOADERS.fullmatch(slot.owner)
    if not is_url or URL_TOOLS.fullmatch(slot.owner):
        return ""
    start = beginning(flow, value)
    has_whole_origin = origin_of(start) and start.count("/") > 2
    return start if value.constant or has_whole_origin else ""


def _default_url(flow: Flow, call: Node) -> str:
    """Where a provider that is given no `url` loads from."""
    callee = flow.callee(call)
    slot = callee and catalogue.members(f"{title(callee.name)}.ConstructorOptions").get("url")
    return slot.fallback if slot and "url" not in flow.script.text(call) else ""
