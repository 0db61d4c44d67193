"""Every rule for CZML documents."""

from codegen.violations import Rule

JSON = Rule("czml-json", "The document is JSON: a list of packets.", always=True)
SIZE = Rule("czml-size", "The document is within the limits on length, packets and nesting.", always=True)
HEADER = Rule("document-packet", "The document packet comes first and gives the version.", always=True)
IDS = Rule("packet-id", "Every packet has an id of its own.")
UNKNOWN = Rule("unknown-property", "Every key is one that the schema knows.")
SHAPE = Rule("value-shape", "Every value has the shape that the schema asks for.")
IGNORED = Rule("ignored-property", "No property sits where Cesium ignores it.")
ARITY = Rule("sample-arity", "A list of numbers holds whole values or whole samples.")
RANGE = Rule("number-range", "Every number is within its range, in the unit that its key stands for.")
UNITS = Rule("mistaken-units", "No value has plainly been written in another unit or order.")
TIME = Rule("iso-time", "Times and intervals are ISO 8601 that Cesium reads.", always=True)
ZONE = Rule("time-zone", "A time gives its zone, so that every viewer sees the same (a warning).")
ORDER = Rule("time-order", "Intervals and samples run forwards.")
CLOCK = Rule("clock", "The clock plays the document.")
OFF_CLOCK = Rule("misses-clock", "Availability, intervals and samples fall within the clock.")
REFERENCE = Rule("broken-reference", "References and parents lead to the right kind of value, with no cycle.")
INCOMPLETE = Rule("incomplete-graphic", "A graphic has everything that it needs to be drawn.")
INVISIBLE = Rule("never-visible", "Every graphic can be seen at some time.")
GEOMETRY = Rule("impossible-geometry", "Cesium can build every shape without stopping its render loop.")
UNDERGROUND = Rule("inside-earth", "No position lies deep inside the Earth.")
TUNNEL = Rule("path-underground", "A sampled path stays above the ground between samples (a warning).")
LOAD = Rule(
    "czml-load", "Cesium's CzmlDataSource loads the document in the time and memory allowed.", always=True
)
ASSET = Rule(
    "czml-asset",
    "Images, models and tiles are data: URLs, bundled or from an allowed origin.",
    always=True,
    policy=True,
)
ION = Rule("czml-ion", "Cesium ion is used only where a token is set (a warning).")
HTML = Rule("description-html", "Descriptions lose scripts, outside content and oversized HTML (a warning).")

RULES = tuple(rule for rule in list(globals().values()) if isinstance(rule, Rule))
#: Faults that some rows of an upload may have while the packet that was written for them is right.
ROW_BY_ROW = frozenset({UNITS, ORDER, OFF_CLOCK, INVISIBLE, UNDERGROUND})
