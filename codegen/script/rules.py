"""The rules for scripts. Each id is also the name of its cases in tests/script/cases/."""

from codegen.violations import Rule

SCRIPT_SIZE = Rule(
    "script-size",
    "A generated script keeps to the limits on characters and lines. Any script keeps to 200,000 "
    "characters, and to the nesting, time and memory that checking allows.",
    always=True,
)
SYNTAX = Rule("syntax", "The script is current JavaScript. Top-level `await` is allowed.", always=True)
NO_CODE = Rule("no-code", "The script is more than comments or prose.", always=True)
DYNAMIC_CODE = Rule(
    "dynamic-code",
    "No `eval`, `Function`, `import`, `export`, or timer that is given a string.",
    always=True,
    policy=True,
)
BANNED_GLOBAL = Rule(
    "banned-global",
    "No use of the page, the network or storage (`window`, `document`, `fetch`, `globalThis`, `self`, `top`, "
    "`location`, a global `this` and the like). A local variable may have such a name.",
    always=True,
    policy=True,
)
COMPUTED_ACCESS = Rule(
    "computed-access",
    "No `object[key]` or computed destructuring, except with an index that is a number.",
    always=True,
    policy=True,
)
REFLECTION = Rule(
    "reflection",
    "No `with`, `Reflect`, `.constructor`, `__proto__`, or other way to reach a member without naming it.",
    always=True,
    policy=True,
)
PAGE_ACCESS = Rule(
    "page-access",
    "No way from a Cesium object to the page. A canvas may be measured, passed back and given a cursor.",
    always=True,
    policy=True,
)
WITHHELD_API = Rule(
    "withheld-api",
    "No use of what the sandbox withholds, such as a second Viewer.",
    always=True,
)
UNLISTED_SYMBOL = Rule(
    "unlisted-symbol",
    "If `CODEGEN_ALLOWED_SYMBOLS` is set, every free name is in it or is a safe built-in.",
    always=True,
    policy=True,
)
UNBOUNDED_LOOP = Rule(
    "unbounded-loop",
    "A loop whose test is always true has a `break`, `return`, `throw` or `yield` that leaves it.",
    always=True,
    policy=True,
)
ASSET_URL = Rule(
    "asset-url",
    "Assets come from `data:` URLs, the bundled assets or an allowed origin.",
    always=True,
    policy=True,
)
ION_TOKEN = Rule("ion-token", "Cesium ion is used only if a token is set. Only ever a warning.")
UNDECLARED_NAME = Rule("undeclared-name", "Every name is declared, or is one that the sandbox provides.")
LANGUAGE_MISUSE = Rule(
    "language-misuse",
    "Nothing is sure to throw in plain JavaScript, such as assigning to a `const` or using one too early.",
)
REMOVED_API = Rule("removed-api", "Nothing is used that Cesium has removed, in JavaScript or in a shader.")
UNKNOWN_MEMBER = Rule(
    "unknown-member",
    "Every class, member and enum value exists and is public. A script may tag an object with fields "
    "that it reads back.",
)
READ_ONLY = Rule(
    "read-only", "Nothing is assigned to a member that has no setter, or to one of Cesium's constants."
)
UNKNOWN_OPTION = Rule("unknown-option", "An options object has no key that Cesium would ignore.")
MISSING_AWAIT = Rule("missing-await", "A promise is not used in place of its result.")
MISSING_NEW = Rule("missing-new", "A class is called with `new`.")
WRONG_CALL = Rule("wrong-call", "Only functions are called, and only classes meant for it are constructed.")
MISSING_ARGUMENT = Rule("missing-argument", "Every argument and option that Cesium needs is given.")
WRONG_ARGUMENT = Rule(
    "wrong-argument", "Arguments, options and assigned values have a type that Cesium takes."
)
ANGLE_UNIT = Rule("angle-unit", "Degrees are not given where radians are wanted, nor the other way round.")
VALUE_RANGE = Rule(
    "value-range",
    "Latitudes, colour components, sizes and other bounded numbers are in range, and pairs are in order.",
)
COORDINATE_LIST = Rule(
    "coordinate-list",
    "A flat list of coordinates has a whole number of points, and paired lists are as long.",
)
INVALID_TEXT = Rule(
    "invalid-text",
    "Dates, CSS colours, style colours, fonts, material types and uniforms are ones that Cesium can read.",
)
REPEATED_ENTITY = Rule("repeated-entity", "No entity id is added twice.")

RULES = tuple(rule for rule in list(globals().values()) if isinstance(rule, Rule))
