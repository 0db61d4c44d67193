"""The CZML schema in the database."""

import json
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from codegen import workers
from skills_app.exchange.bundles import Bundle, BundleError
from skills_app.models import BASE, CzmlSchema, SchemaRevision

if TYPE_CHECKING:
    from codegen.czml.schema import Schema

NAME = "czml"


def current() -> "Schema":
    """The published schema, read once in each process."""
    return _load(CzmlSchema.objects.values_list("published", "published__created").first())


def document() -> CzmlSchema:
    return CzmlSchema.objects.filter(name=NAME).first() or CzmlSchema(name=NAME)


def as_content(schema: dict[str, Any]) -> dict[str, Any]:
    return {"text": json.dumps(schema, indent=2)}


def read(files: Bundle) -> dict[str, Any]:
    """A revision's content from one file or the official folder. Raises BundleError if it cannot be used."""
    from codegen.czml.schema import SchemaError, usable_schema

    try:
        schema = workers.run(usable_schema, files)
    except (SchemaError, workers.JobFailed) as error:
        raise BundleError(str(error)) from None
    return as_content({key: value for key, value in schema.items() if key != BASE})


@lru_cache(maxsize=1)
def _load(published: tuple[int, object] | None) -> "Schema":
    from codegen.czml.schema import Schema, builtin_schema

    schema = json.loads(SchemaRevision.objects.get(pk=published[0]).text) if published else builtin_schema()
    return Schema(schema, check=False)
