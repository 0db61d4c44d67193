"""Every computed value. A module in `values/` is registered by being there."""

import pkgutil
from importlib import import_module

from codegen.geo import errors, values
from codegen.geo.value import Value

VALUES: list[Value] = sorted(
    (
        import_module(f"{values.__name__}.{module.name}").VALUE
        for module in pkgutil.iter_modules(values.__path__)
    ),
    key=lambda value: (value.stage, value.name),
)
#: The values that a document can use, and those that a script can call, by name.
FORMS = {value.key: value for value in VALUES if value.fields}
FUNCTIONS = {value.name: value for value in VALUES if value.typescript}
RULES = (*errors.SHARED_RULES, *(rule for value in VALUES for rule in value.rules))

_SPELLINGS = {f"${name}".lower(): value for value in FORMS.values() for name in (value.name, *value.aliases)}


def form(key: str) -> Value | None:
    """The value that a key such as "$place" names, whatever its letter case."""
    return _SPELLINGS.get(key.lower())
