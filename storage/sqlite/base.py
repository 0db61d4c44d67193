"""Django's SQLite backend, except that each statement's placeholders are translated only once."""

from functools import lru_cache, partial
from typing import Any

from django.db.backends.sqlite3 import base

# A statement for a whole batch of rows is long, and seldom comes again.
LONGEST_KEPT = 4000

_translated = lru_cache(maxsize=512)(partial(base.SQLiteCursorWrapper.convert_query, None))  # type: ignore[arg-type]


class Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        if param_names is None and len(query) <= LONGEST_KEPT:
            return _translated(query)
        return super().convert_query(query, param_names=param_names)


class DatabaseWrapper(base.DatabaseWrapper):
    def create_cursor(self, name: Any = None) -> Cursor:
        return self.connection.cursor(factory=Cursor)
