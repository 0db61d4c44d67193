"""Where a script's models, images and tiles come from."""

import re

from codegen.options import Options
from codegen.origins import origin_of, url_problem
from codegen.script import catalogue, rules
from codegen.script.catalogue import Slot, title
from codegen.script.findings import Findings
from codegen.script.flow import Flow
from codegen.script.matching import beginning
from codegen.script.syntax import CALLS, Node, key_name
from codegen.script.value import Value

URL_SLOT = re.compile(r"(?i:.*(url|uri))|image|gltf|(normal|specular)Map")
LOADERS = re.compile(r"\w+DataSource[.#](load|process)|Resource\.\w+|typeof Resource")
ASSET = re.compile(
    r"https?://\S+(\.(glb|gltf|png|jpe?g|gif|svg|webp|ktx2|(geo|topo)?json|czml|km[lz]|gpx)|\{z\}\S*)(\?\S*)?",
    re.I,
)
ION = re.compile(
    r"Ion([A-Z]\w+)?|from(IonAssetId|World\w+)|create(World\w+|OsmBuildings|GooglePhotorealistic3DTileset)\w*"
)


def check_assets(
    flow: Flow, texts: list[tuple[Node, Value, Slot]], options: Options, findings: Findings
) -> None:
    judged = set()
    for at, value, slot in texts:
        if url := _url(flow, value, slot):
            judged.add(value.node)
            _check_url(at, url, options, findings)
    # One that cannot be followed to its use, as in inline CZML, is known by its ending.
    for node in flow.script.nodes("Literal"):
        if (
            node not in judged
            and isinstance(node.value, str)
            and len(node.value) < 2000
            and ASSET.fullmatch(node.value)
        ):
            _check_url(node, node.value, options, findings)
    for call in flow.script.nodes(*CALLS):
        _check_default_url(flow, call, options, findings)
    uses = (node for name, nodes in flow.usage.read.items() if ION.fullmatch(name) for node in nodes)
    if not options.ion_available and (use := next(uses, None)):
        hint = (
            "An admin can set CESIUM_ION_TOKEN. Until then, use the bundled imagery and the plain ellipsoid."
        )
        findings.add(
            rules.ION_TOKEN,
            use,
            f"`{key_name(use)}` needs Cesium ion, and no token is set.",
            hint,
            sure=False,
        )


def _url(flow: Flow, value: Value, slot: Slot) -> str | None:
    """As much of the URL as can be known, if this string is one."""
    if slot.owner == "PinBuilder#fromMakiIconId" and value.constant:
        return f"Assets/Textures/maki/{value.constant}.png"
    if slot.owner.startswith("Resource#getDerivedResource"):
        return None
    takes_resource = any(one.name == "Resource" for one in slot.accepts)
    if not (takes_resource or URL_SLOT.fullmatch(slot.name) or LOADERS.fullmatch(slot.owner)):
        return None
    if isinstance(value.constant, str):
        return value.constant
    start = beginning(flow, value)
    return start if origin_of(start) and start.count("/") > 2 else None


def _check_url(at: Node, url: str, options: Options, findings: Findings, *, sure: bool = True) -> None:
    if problem := url_problem(url, options):
        findings.add(rules.ASSET_URL, at, *problem, sure=sure)


def _check_default_url(flow: Flow, call: Node, options: Options, findings: Findings) -> None:
    callee = flow.callee(call)
    slot = (
        catalogue.members(f"{title(callee.name)}.ConstructorOptions").get("url")
        if callee and callee.constructs
        else None
    )
    if slot and slot.fallback and not re.search(r"\burl\b", flow.script.text(call)):
        _check_url(call.callee, slot.fallback, options, findings, sure=False)
