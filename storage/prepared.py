"""Queries for hot paths, where building the SQL would cost several times as much as running it."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import Expression, Model, QuerySet

M = TypeVar("M", bound=Model)


class Prepared(Generic[M]):
    """`rows`, filtered by `lookups` on its own columns. It is compiled once and takes their values in order.

    Joins for `select_related` and annotations are not read.
    """

    def __init__(self, rows: QuerySet[M], *lookups: str) -> None:
        self.rows, self.lookups = rows, lookups

    def all(self, *values: Any) -> list[M]:
        compiler, sql, params, converters, names = self._compiled
        with connection.cursor() as cursor:
            cursor.execute(sql, [each.fill(values) if isinstance(each, _Slot) else each for each in params])
            rows = compiler.apply_converters(cursor.fetchall(), converters)
        return [self.rows.model.from_db(cursor.db.alias, names, row) for row in rows]

    def first(self, *values: Any) -> M | None:
        return next(iter(self.all(*values)), None)

    def get(self, *values: Any) -> M:
        if found := self.first(*values):
            return found
        raise self.rows.model.DoesNotExist  # type: ignore[attr-defined]

    @cached_property
    def _compiled(self) -> tuple[Any, ...]:
        field = self.rows.model._meta.get_field
        slots = {lookup: _Slot(n, field(lookup.partition("__")[0])) for n, lookup in enumerate(self.lookups)}
        compiler = self.rows.filter(**slots).query.get_compiler(connection.alias)
        sql, params = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        return compiler, sql, params, compiler.get_converters(columns), [c.target.attname for c in columns]


def insert(*rows: Model) -> None:
    """As `bulk_create`, for rows of one model that have their keys already."""
    if rows:
        _write(*_insert_statement(type(rows[0])), rows, add=True)


def update(row: Model, names: Iterable[str]) -> None:
    """As `row.save(update_fields=names)`, without signals or expressions."""
    _write(*_update_statement(type(row), tuple(names)), [row], add=False)


def _write(sql: str, fields: list[Any], rows: Iterable[Model], *, add: bool) -> None:
    with connection.cursor() as cursor:
        for row in rows:
            cursor.execute(sql, [f.get_db_prep_save(f.pre_save(row, add), cursor.db) for f in fields])


@cache
def _insert_statement(model: type[Model]) -> tuple[str, list[Any]]:
    fields: list[Any] = list(model._meta.fields)
    columns = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    return (
        f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})",
        fields,
    )


@cache
def _update_statement(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[Any]]:
    fields: list[Any] = [*map(model._meta.get_field, names), model._meta.pk]
    *columns, key = (f"{connection.ops.quote_name(field.column)} = %s" for field in fields)
    return f"UPDATE {model._meta.db_table} SET {', '.join(columns)} WHERE {key}", fields


class _Slot(Expression):
    """Stands among the parameters for a value that comes later."""

    def __init__(self, position: int, field: Any) -> None:
        super().__init__(field)
        self.position = position

    def as_sql(self, *args: Any, **kwargs: Any) -> Any:
        return "%s", [self]

    def fill(self, values: tuple[Any, ...]) -> Any:
        return self.output_field.get_db_prep_value(values[self.position], connection)
