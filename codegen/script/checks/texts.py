"""Strings that Cesium parses: colours, styles, material types, uniforms and shaders."""

import re
from functools import cache

from codegen.script import catalogue, rules
from codegen.script.catalogue import Slot, title
from codegen.script.checks import hints
from codegen.script.findings import Findings
from codegen.script.flow.expressions import Flow
from codegen.script.flow.value import Value
from codegen.script.syntax import Node, key_name

FONT_SIZE = re.compile(r"\d|small|medium|large")
CSS_COLOUR = re.compile(r"#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})|(rgb|hsl)a?\s*\(.*\)", re.I)
#: Cesium has compiled shaders as GLSL 3.00 since 1.102.
OLD_GLSL = {"gl_FragColor": "out_FragColor", "varying": "in", "attribute": "in", "texture2D": "texture"}
SHADER_MAINS = {"fragmentShaderText": "fragmentMain", "vertexShaderText": "vertexMain"}

#: A message and a hint.
Fault = tuple[str, str] | None


def check_texts(flow: Flow, texts: list[tuple[Node, Value, Slot]], findings: Findings) -> None:
    keys = {key_name(node) for node in flow.script.nodes("Property")}
    for at, value, slot in texts:
        text = value.constant
        if isinstance(text, str) and (
            fault := _colour(text, slot) or _style(text, slot) or _name(text, slot, keys)
        ):
            findings.add(rules.INVALID_TEXT, at, *fault)
        # If a shader is partly computed, its source text is checked, which holds the literal parts.
        source = value.constant or (flow.script.text(value.node) if value.node else "")
        if fault := _old_shader(str(source), slot):
            findings.add(rules.REMOVED_API, at, *fault)


def _colour(text: str, slot: Slot) -> Fault:
    names = catalogue.members("typeof Color")
    if slot.owner != "Color.fromCssColorString" or text.strip().upper() in names:
        return None
    if CSS_COLOUR.fullmatch(text.strip()):
        return None
    name = hints.misspelt(text[:80].replace(" ", ""), [name for name in names if name.isupper()]) or "red"
    message = f'"{text[:80]}" is not a CSS colour, so fromCssColorString gives undefined.'
    return message, f'Write it like "{name.lower()}", "#rrggbb" or "rgb(r, g, b)".'


def _style(text: str, slot: Slot) -> Fault:
    is_bare = re.fullmatch(r"#\w+", text) or text.upper() in catalogue.members("typeof Color")
    if (slot.owner, slot.name) != ("Cesium3DTileStyle.style", "color") or not is_bare:
        return None
    return (
        f'The `color` of a style is an expression, which "{text[:80]}" is not.',
        f"Write `color('{text[:80]}')`.",
    )


def _name(text: str, slot: Slot, keys: set[str | None]) -> Fault:
    """Checks a material's or uniform's name. `keys` are all the script's keys, which may declare its own."""
    is_material = slot.owner.startswith("Material.fromType") and slot.name == "type"
    if is_material and text not in _material_types() and "fabric" not in keys:
        return f'There is no material of type "{text[:80]}".', f"Use one of: {', '.join(_material_types())}."
    if (slot.owner, slot.name) == ("CustomShader#setUniform", "uniformName") and text not in keys:
        return f'setUniform is given "{text[:80]}", which is not declared.', "Declare it in `uniforms`."
    if slot.name == "font" and not FONT_SIZE.search(text):
        return f'The `font` "{text[:80]}" has no size, so it is ignored.', 'Write it like "16px sans-serif".'
    if slot.name in SHADER_MAINS and SHADER_MAINS[slot.name] not in text:
        return f"`{slot.name}` does not define `{SHADER_MAINS[slot.name]}`.", "Cesium writes `main` itself."
    return None


def _old_shader(text: str, slot: Slot) -> Fault:
    if "Shader" not in slot.name and (slot.owner, slot.name) != ("Material.fabric", "source"):
        return None
    words = set(re.findall(r"//.*|/\*[\s\S]*?(?:\*/|\Z)|(\w+)", text))
    if not (old := [word for word in OLD_GLSL if word in words]):
        return None
    hint = f"Write {', '.join(f'`{OLD_GLSL[word]}` for `{word}`' for word in old)}."
    return f"`{slot.name}` of {title(slot.owner)} uses {', '.join(old)}, which GLSL 3.00 does not have.", hint


@cache
def _material_types() -> list[str]:
    found = (re.fullmatch(r"Material\.(\w+)\.uniforms", name) for name in catalogue.names("options"))
    return [match[1] for match in found if match]
