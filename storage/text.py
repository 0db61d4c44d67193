"""Text from models and files, which may hold characters that a database or an encoder refuses."""

import re
import unicodedata
from typing import Any

from django.db import models
from django.db.models.lookups import IContains, IRegex

SURROGATE = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Without lone surrogates. Encoding finds them many times as fast as the pattern does."""
    try:
        _ = text.isascii() or text.encode()
    except UnicodeEncodeError:
        return SURROGATE.sub("\ufffd", text)
    return text


def storable(value: Any) -> Any:
    if isinstance(value, str):
        return well_formed(value).replace("\0", "\ufffd")
    if isinstance(value, dict):
        return {storable(key): storable(item) for key, item in value.items()}
    return [storable(item) for item in value] if isinstance(value, list) else value


class AnyText(models.TextField):
    def get_prep_value(self, value: Any) -> Any:
        return storable(super().get_prep_value(value))


class AnyJSON(models.JSONField):
    def get_prep_value(self, value: Any) -> Any:
        return storable(super().get_prep_value(value))


@models.CharField.register_lookup
@models.TextField.register_lookup
class ContainsInAnyCase(IContains):
    """`icontains` for every search box. SQLite's own knows the cases of A to Z only."""

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        if not isinstance(self.rhs, str) or self.rhs.isascii():
            return self.as_sql(compiler, connection)
        spellings = {re.escape(unicodedata.normalize(form, self.rhs)) for form in ("NFC", "NFD")}
        return IRegex(self.lhs, "|".join(spellings)).as_sql(compiler, connection)
