"""Queries for hot paths, where building the SQL would cost several times as much as running it."""

from collections.abc import Iterable
from functools import cache, cached_property, partial
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Expression, Model, QuerySet
from django.db.models.base import ModelState

M = TypeVar("M", bound=Model)


class Prepared(Generic[M]):
    """`rows`, filtered by `lookups`. It is compiled once and takes their values in order.

    Joins for `select_related` and annotations are not read.
    """

    def __init__(self, rows: QuerySet[M, Any], *lookups: str, limit: int | None = None) -> None:
        self.rows, self.lookups, self.limit = rows, lookups, limit

    def tuples(self, *values: Any) -> list[Any]:
        """For `rows` that is a `values_list`."""
        compiler, sql, params, converters, _ = self._compiled
        with connection.cursor() as cursor:
            cursor.execute(sql, [each.fill(values) if isinstance(each, _Slot) else each for each in params])
            return list(compiler.apply_converters(cursor.fetchall(), converters))

    def all(self, *values: Any) -> list[M]:
        model, names = self.rows.model, self._compiled[-1]
        return [_stored(model.__new__(model), zip(names, row, strict=True)) for row in self.tuples(*values)]

    def first(self, *values: Any) -> M | None:
        return next(iter(self.all(*values)), None)

    def get(self, *values: Any) -> M:
        if found := self.first(*values):
            return found
        raise self.rows.model.DoesNotExist  # type: ignore[attr-defined]

    @cached_property
    def _compiled(self) -> tuple[Any, ...]:
        target = partial(self.rows.query.names_to_path, opts=self.rows.model._meta)
        slots = {name: _Slot(n, target(name.split("__"))[2][0]) for n, name in enumerate(self.lookups)}
        compiler = self.rows.filter(**slots)[: self.limit].query.get_compiler(connection.alias)
        sql, params = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        return compiler, sql, params, compiler.get_converters(columns), [c.target.attname for c in columns]


def create(row: M) -> M:
    """As `row.save()` for a new row, without signals or expressions."""
    with connection.cursor() as cursor:
        _write(cursor, *_insert_statement(type(row), has_key=row.pk is not None), row, add=True)
        if row.pk is None:
            row.pk = cursor.lastrowid if connection.vendor == "sqlite" else cursor.fetchone()[0]
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def update(row: Model, names: Iterable[str]) -> None:
    """As `row.save(update_fields=names)`, without signals or expressions."""
    with connection.cursor() as cursor:
        _write(cursor, *_update_statement(type(row), tuple(names)), row, add=False)


def _stored(row: M, values: Iterable[tuple[str, Any]]) -> M:
    """Fills an instance as unpickling does, which skips the constructor's work for each field."""
    row.__dict__.update(values, _state=ModelState())
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def one_row(sql: str) -> tuple[Any, ...]:
    """The first row of a fixed statement, or () if it has none."""
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone() or ()


def _write(cursor: Any, sql: str, fields: list[Any], row: Model, *, add: bool) -> None:
    cursor.execute(sql, [field.get_db_prep_save(field.pre_save(row, add), cursor.db) for field in fields])


@cache
def _insert_statement(model: type[Model], *, has_key: bool) -> tuple[str, list[Any]]:
    fields: list[Any] = [field for field in model._meta.fields if has_key or not field.primary_key]
    columns = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    sql = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    # SQLite has RETURNING only from 3.35.
    return sql if has_key or connection.vendor == "sqlite" else f"{sql} RETURNING id", fields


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
