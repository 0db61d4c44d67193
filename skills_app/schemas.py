"""The CZML schema in the database."""

import json
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from skills_app.bundles import Bundle, BundleError
from skills_app.models import CzmlSchema, SchemaRevision

if TYPE_CHECKING:
    from codegen.czml.schema import Schema

NAME = "czml"


def current() -> "Schema":
    """The published schema, compiled once in each process."""
    return _compile(CzmlSchema.objects.values_list("published", "published__created").first())


def document() -> CzmlSchema:
    return CzmlSchema.objects.filter(name=NAME).first() or CzmlSchema(name=NAME)


def as_content(schema: dict[str, Any]) -> dict[str, Any]:
    return {"text": json.dumps(schema, indent=2)}


def read(files: Bundle) -> dict[str, Any]:
    """A revision's content from one file or the official folder. Raises BundleError if it cannot be used."""
    from codegen.czml.schema import Schema, SchemaError, bundle_schema

    try:
        schema = bundle_schema(files)
        Schema(schema)
    except SchemaError as error:
        raise BundleError(str(error)) from None
    return as_content(schema)


@lru_cache(maxsize=1)
def _compile(published: tuple[int, object] | None) -> "Schema":
    from codegen.czml.schema import Schema, builtin_schema

    if published is None:
        return Schema(builtin_schema())
    return Schema(json.loads(SchemaRevision.objects.get(pk=published[0]).text))
