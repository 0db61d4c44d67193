"""What to write instead of a name that does not exist."""

import re
from collections.abc import Collection, Iterable

from rapidfuzz import fuzz, process

from codegen.script import catalogue
from codegen.script.catalogue import Shape, Slot, Type, title

MISSPELT = 82
RELATED = 55
MAX_LISTED = 30
MAX_SIGNATURE = 600
#: Words from other mapping libraries, and Cesium's for the same thing.
SYNONYMS = {
    "opacity": ("alpha", "material"),
    "transparency": ("alpha",),
    "visible": ("show",),
    "visibility": ("show",),
    "hidden": ("show",),
    "hide": ("show",),
    "enabled": ("show",),
    "show": ("enabled",),
    "clear": ("removeAll",),
    "push": ("add",),
    "delete": ("remove",),
    "altitude": ("height",),
    "fromHex": ("fromCssColorString",),
    "entity": ("id",),
    "tilt": ("pitch",),
    "bearing": ("heading",),
    "yaw": ("heading",),
    "color": ("fillColor", "material"),
    "textColor": ("fillColor",),
    "fillColor": ("color", "material"),
    "radius": ("semiMajorAxis", "radii", "pixelSize"),
    "size": ("pixelSize", "dimensions", "length"),
    "url": ("uri", "image"),
    "positions": ("hierarchy",),
    "coordinates": ("positions", "hierarchy", "position"),
    "location": ("position",),
    "heading": ("orientation",),
    "title": ("name",),
    "tooltip": ("description",),
    "popup": ("description",),
    "icon": ("billboard",),
    "circle": ("ellipse",),
    "sphere": ("ellipsoid",),
    "line": ("polyline",),
    "marker": ("billboard", "point"),
    "speed": ("multiplier",),
    "play": ("shouldAnimate",),
    "on": ("addEventListener",),
    "onComplete": ("complete",),
    "otherwise": ("catch",),
    "always": ("finally",),
}
NO_SUCH = "Leave it out, or use a documented member."
IN_SCOPE = "Declare it: only `viewer`, `Cesium`, `geo`, `console`, timers and the built-ins are in scope."
#: The objects whose members Cesium's samples use as bare variables, such as `scene` and `camera`.
VIEWER_PARTS = (("viewer", "Viewer"), ("viewer.scene", "Scene"), ("viewer.scene.globe", "Globe"))


def misspelt(name: str, candidates: Collection[str]) -> str | None:
    """The candidate that `name` is surely meant to be."""
    synonym = next((word for word in SYNONYMS.get(name, ()) if word in candidates), None)
    found = process.extractOne(
        name, list(candidates), scorer=fuzz.ratio, processor=_plain, score_cutoff=MISSPELT
    )
    return synonym or (found[0] if found else None)


def nearest(name: str, candidates: Collection[str]) -> list[str]:
    if meant := misspelt(name, candidates):
        return [meant]
    found = process.extract(
        name, list(candidates), scorer=_likeness, processor=_words, score_cutoff=RELATED, limit=3
    )
    return [match[0] for match in found]


def for_name(name: str, in_scope: Collection[str]) -> str:
    if name in catalogue.members("typeof Cesium") or name == "CesiumMath":
        return f"Write `Cesium.{name.replace('CesiumMath', 'Math')}`."
    for path, owner in (*VIEWER_PARTS, ("Cesium.Math", "typeof Math")):
        if name in catalogue.members(owner):
            return f"Write `{path}.{name}`, or declare it."
    meant = misspelt(name, {*in_scope, *catalogue.members("globalThis")})
    return f"Did you mean `{meant}`?" if meant else IN_SCOPE


def for_member(name: str, shapes: Collection[Shape]) -> str:
    shape = next(iter(shapes))
    owner = title(shape.name)
    if shape.name == "Math" and name in catalogue.members("typeof Math"):
        return f"Write `Cesium.Math.{name}`."
    if shape.name == "typeof Math" and name in catalogue.members("Math"):
        return f"Write `Math.{name}`."
    if shape.kind == "class" and (static := catalogue.members(f"typeof {owner}").get(name)):
        return f"It is static: {usage(static)}."
    if shape.kind == "static" and name in catalogue.members(owner):
        return f"It is a member of each {owner}, not of the class."
    if any(other.has("getValue") for other in shapes) and not misspelt(name, shape.members):
        return "A Property holds a value: read it with `.getValue(viewer.clock.currentTime)`."
    public = {name: slot for other in shapes for name, slot in other.members.items() if name != "prototype"}
    similar = [usage(public[found]) for found in nearest(name, public)]
    choices = [*(f"`.{path}`" for path in _one_level_down(name, shape)), *similar][:3]
    return (
        f"Did you mean {' or '.join(choices)}?" if choices else listing("Its members are", public) or NO_SUCH
    )


def for_option(name: str, shape: Shape) -> str:
    choices = [*nearest(name, shape.members), *_one_level_down(name, shape)][:3]
    question = f"Did you mean {' or '.join(f'`{choice}`' for choice in choices)}? " if choices else ""
    keys = "" if misspelt(name, shape.members) else listing("It takes", shape.members)
    return f"{question}{keys}".strip()


def removal(name: str, shapes: Iterable[Shape]) -> str:
    """What the change log says of this member, if it once existed."""
    owners = [title(shape.name) for shape in shapes]
    spellings = [f"{prefix}.{name}" for owner in owners for prefix in (owner, owner.partition(".")[0])]
    note = catalogue.removal(*spellings, *([name] if "Cesium" in owners else []))
    return f"Cesium {note}" if note else ""


def usage(slot: Slot) -> str:
    """A member as it is written, with its parameters if it is a function."""
    function = catalogue.shape(slot.types[0].name)
    owner = "Cesium" if slot.owner == "typeof Cesium" else f"Cesium.{title(slot.owner)}"
    prefix = f"{owner}." if slot.owner.startswith("typeof ") else ""
    if function and function.calls:
        return f"`{prefix}{slot.name}({', '.join(p.name for p in function.calls[0].parameters)})`"
    return f"`{prefix}{slot.name}`"


def signature(owner: str) -> str:
    """The true signature of a function or constructor, or the keys of an options object."""
    shape = catalogue.shape(owner)
    if shape is None:
        return ""
    if shape.kind == "options":
        keys = (f"{name}: {' | '.join(map(str, slot.types))}" for name, slot in shape.members.items())
        text = f"{title(owner)} {{ {', '.join(keys)} }}"
    else:
        found = next(iter(shape.calls or shape.constructs), None)
        text = f"{'new ' if shape.constructs else ''}{title(owner)}{found.text}" if found else ""
    return text if len(text) <= MAX_SIGNATURE else f"{text[:MAX_SIGNATURE]}..."


def _one_level_down(name: str, shape: Shape) -> list[str]:
    """Where a member's member has this name, such as "globe.enableLighting" for a Scene."""

    def has_it(part: Type) -> bool:
        is_part = part.name not in (shape.name, "Resource") and catalogue.kind(part.name) != "builtin"
        return is_part and name in catalogue.members(part.name)

    parts = shape.members.values() if shape.kind != "static" else ()
    return [f"{slot.name}.{name}" for slot in parts if any(map(has_it, slot.types))][:2]


def listing(opening: str, names: Collection[str]) -> str:
    return f"{opening}: {', '.join(names)}." if 0 < len(names) <= MAX_LISTED else ""


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()


def _likeness(a: str, b: str, **_: object) -> float:
    return (fuzz.ratio(a, b) + fuzz.token_set_ratio(a, b)) / 2
