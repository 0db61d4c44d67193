"""The JSON Schema that documents are checked against: ours, or one that an admin has edited or imported."""

import hashlib
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any
from urllib.parse import quote, unquote, urldefrag, urljoin

import jsonschema
import jsonschema_rs
import orjson
import referencing
from referencing.exceptions import Unresolvable

from codegen.czml.vocabulary.json_schema import document_schema

Json = dict[str, Any]

ROOT_FILE = "Document.json"
REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
ANCHORS = ("$anchor", "$dynamicAnchor")
# Under these keywords, an object's keys are the author's names and not more keywords.
NAMED = ("properties", "patternProperties", "definitions", "$defs", "dependentSchemas")
DATA = ("const", "enum", "default", "examples")
# These keywords apply a schema to the same value. The others apply it to a part of the value.
IN_PLACE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
SMALLEST = [{"id": "document", "version": "1.0"}]


class SchemaError(ValueError):
    """The schema cannot be used; the message says why."""


class Schema:
    """jsonschema-rs tells quickly which packets are at fault, and jsonschema then says how."""

    def __init__(self, document: Json, *, check: bool = True) -> None:
        """Without `check` it is compiled on first use, which may be in a worker."""
        if not isinstance(document, dict):
            raise SchemaError("A schema must be a JSON object.")
        try:
            self.hash = hashlib.sha256(orjson.dumps(document, option=orjson.OPT_SORT_KEYS)).hexdigest()
        except orjson.JSONEncodeError as error:
            raise SchemaError(f"The schema is not plain JSON: {error}.") from None
        self._document, self._json = document, orjson.dumps(document)
        if check:
            _check_self_contained(document)
            if self._endless:
                raise SchemaError(f'The schema refers to itself without end, through "{self._endless}".')
            self._check_usable()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._json,)

    @cached_property
    def _endless(self) -> str | None:
        return _endless_reference(self._document)

    @cached_property
    def _quick(self) -> Any:
        try:
            return jsonschema_rs.validator_for(self._document, validate_formats=False, offline=True)
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            place = "/".join(map(str, getattr(error, "instance_path", ())))
            reason = getattr(error, "message", str(error))[:300]
            raise SchemaError(f"The schema is invalid{f' at /{place}' if place else ''}: {reason}") from None

    @cached_property
    def _thorough(self) -> Any:
        validator = jsonschema.validators.validator_for(self._document)
        # An empty registry, because the default one fetches what it does not have.
        return validator(self._document, registry=referencing.Registry())

    def accepts(self, packets: list[Any]) -> bool:
        return bool(self._quick.is_valid(packets))

    def errors(self, packets: list[Any]) -> list[jsonschema.ValidationError]:
        """An error with no `validator` has only a message and a path."""
        # jsonschema's patterns are Python's, which lack some of what JSON Schema allows, such as \p{Ll}.
        with suppress(re.error, RecursionError, Unresolvable):
            # On a cycle, jsonschema can overflow the stack inside Rust, whose panic is not an Exception.
            if not self._endless and (found := list(self._thorough.iter_errors(packets))):
                return found
        return [
            jsonschema.ValidationError(error.message, validator=None, path=error.instance_path)  # type: ignore[arg-type]
            for error in self._quick.iter_errors(packets)
        ]

    def _check_usable(self) -> None:
        # Compiling is what finds an invalid schema.
        _ = self._quick
        if errors := self.errors(SMALLEST):
            raise SchemaError(
                "The schema must describe a CZML document, a list of packets, but it refuses one that holds "
                f"only a document packet: {errors[0].message[:300]}."
            )


@lru_cache(maxsize=2)
def _unpickled(text: bytes) -> Schema:
    """A worker compiles a schema once, though each job brings it again."""
    return Schema(orjson.loads(text), check=False)


def builtin_schema() -> Json:
    return dict(orjson.loads(orjson.dumps(document_schema())))


@cache
def default_schema() -> Schema:
    return Schema(document_schema())


def usable_schema(files: Mapping[str, bytes]) -> Json:
    """As `bundle_schema`, and raises SchemaError unless documents can be checked against it."""
    Schema(schema := bundle_schema(files))
    return schema


def bundle_schema(files: Mapping[str, bytes]) -> Json:
    """One self-contained schema from a single file, or from a folder whose root schema is Document.json."""
    contents = {name.replace("\\", "/"): content for name, content in files.items()}
    if len(contents) == 1:
        return _parse(*contents.popitem())
    roots = sorted((name for name in contents if posixpath.basename(name) == ROOT_FILE), key=len)
    if not roots:
        raise SchemaError(f"The folder has no {ROOT_FILE}, the schema of a whole document.")
    return _Bundle(contents, roots[0]).document()


class _Bundle:
    """Moves each file that the root reaches under "definitions", and points its references there."""

    def __init__(self, contents: dict[str, bytes], root: str) -> None:
        self._contents = contents
        self._root = root
        self._waiting = [root]
        self._base = str(_parse(root, contents[root]).get("$id", ""))

    def document(self) -> Json:
        definitions: Json = {}
        dialect: Json = {}
        for name in self._waiting:
            schema = definitions[self._key(name)] = _parse(name, self._contents[name])
            schema.pop("$id", None)
            if "$schema" in schema:
                dialect.setdefault("$schema", schema.pop("$schema"))
            for part in _subschemas(schema):
                if isinstance(part.get("$ref"), str):
                    part["$ref"] = self._rewrite(name, part["$ref"])
        return {**dialect, "allOf": [{"$ref": self._rewrite(self._root, "")}], "definitions": definitions}

    def _key(self, name: str) -> str:
        return name.removeprefix(self._root.removesuffix(ROOT_FILE)).removesuffix(".json").replace("/", ".")

    def _rewrite(self, name: str, reference: str) -> str:
        address, fragment = urldefrag(reference)
        home = urljoin(self._base, ".") if "://" in self._base else None
        if home and address.startswith(home):
            folder, address = posixpath.dirname(self._root), address.removeprefix(home)
        else:
            folder = posixpath.dirname(name)
        target = posixpath.normpath(posixpath.join(folder, address)) if address else name
        if target not in self._contents:
            raise SchemaError(f'{name} has a $ref to "{reference}", which is not a file in the folder.')
        if target not in self._waiting:
            self._waiting.append(target)
        return f"#/definitions/{quote(self._key(target))}{fragment}"


def _parse(name: str, content: bytes) -> Json:
    try:
        schema = orjson.loads(content.decode("utf-8-sig"))
    except ValueError as error:
        raise SchemaError(f"{name} is not JSON: {error}.") from None
    if not isinstance(schema, dict):
        raise SchemaError(f"{name} is not a JSON object.")
    return schema


def _subschemas(schema: Any) -> Iterator[Json]:
    waiting = [schema]
    while waiting:
        part = waiting.pop()
        if isinstance(part, list):
            waiting += part
        elif isinstance(part, dict):
            yield part
            for keyword, value in part.items():
                if keyword in NAMED and isinstance(value, dict):
                    waiting += value.values()
                elif keyword not in DATA:
                    waiting.append(value)


def _check_self_contained(document: Json) -> None:
    for part in _subschemas(document):
        for keyword in REFERENCES:
            target = part.get(keyword)
            if isinstance(target, str) and not target.startswith("#"):
                raise SchemaError(
                    f'The {keyword} "{target}" is remote: it points outside the schema. Refer to a part '
                    'of it with "#/...", or import the whole folder.'
                )


def _endless_reference(document: Json) -> str | None:
    """A reference by which a definition applies itself to the same value, and not just to a part of it."""
    parts = {id(part): part for part in _subschemas(document)}
    # The schema may be invalid, and `referencing` finds anchors only in a valid one, so it is read as opaque.
    resolver = referencing.Registry().resolver_with_root(referencing.Resource.opaque(document))
    anchors = {f"#{part[key]}": part for part in parts.values() for key in ANCHORS if key in part}

    def resolve(reference: str) -> Any:
        return anchors.get(unquote(reference)) or resolver.lookup(reference).contents

    graph = {key: [id(each) for each in _in_place(part, resolve)] for key, part in parts.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return next(parts[key][name] for key in error.args[1] for name in REFERENCES if name in parts[key])
    return None


def _in_place(part: Json, resolve: Callable[[str], Any]) -> Iterator[Any]:
    for keyword, value in part.items():
        if keyword in IN_PLACE:
            yield from value if isinstance(value, list) else [value]
        elif keyword in ("dependentSchemas", "dependencies") and isinstance(value, dict):
            yield from value.values()
        elif keyword in REFERENCES and isinstance(value, str):
            # A reference that leads nowhere is reported when the schema is compiled.
            with suppress(Unresolvable, TypeError, ValueError):
                yield resolve(value)
