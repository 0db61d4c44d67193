"""Text search. Terms are made here, so that SQLite and PostgreSQL find the same generations."""

import re
import unicodedata

from django.db import DatabaseError, connection
from django.db.models import Q
from django.db.models.expressions import RawSQL

from audit.models import SearchText

#: How much of each text is searchable.
MAX_CHARACTERS = 20_000
MAX_QUERY_TERMS = 20
#: Shorter terms match whole words only: as prefixes they would match nearly everything.
MIN_PREFIX = 3
# Thai, kana and Han are written without spaces, so each of their characters is a term.
UNSPACED = "\u0e01-\u0e5b\u3041-\u30fa\u3400-\u9fff"
TERM = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]{{1,40}}")


def terms_of(text: str) -> set[str]:
    """The words of `text`, without case or accents."""
    text = text[:MAX_CHARACTERS]
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c)[0] != "M")
    return set(TERM.findall(text.casefold()))


def stored_form(terms: set[str]) -> str:
    return f" {' '.join(sorted(terms))} "


def stored_terms(seq: int) -> str | None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT terms FROM audit_searchtext WHERE seq = %s", [seq])
        return (cursor.fetchone() or [None])[0]


def store(seq: int, terms: set[str]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO audit_searchtext (seq, terms) VALUES (%s, %s)"
            " ON CONFLICT (seq) DO UPDATE SET terms = excluded.terms",
            [seq, stored_form(terms)],
        )


def add(seq: int, terms: set[str]) -> None:
    if terms and not terms <= (known := set((stored_terms(seq) or "").split())):
        store(seq, known | terms)


def index_is_whole() -> bool:
    """Whether SQLite's index agrees with the stored terms. PostgreSQL searches the terms themselves."""
    if connection.vendor == "sqlite":
        try:
            with connection.cursor() as cursor:
                cursor.execute("INSERT INTO audit_search (audit_search, rank) VALUES ('integrity-check', 1)")
        except DatabaseError as error:
            if getattr(error.__cause__, "sqlite_errorname", "") == "SQLITE_BUSY":
                raise
            return False
    return True


def matching(query: str) -> Q:
    """Generations that have, for each word of `query`, a word that starts with it."""
    terms = sorted(terms_of(query))[:MAX_QUERY_TERMS]
    if not terms:
        return Q(seq__in=[])
    if connection.vendor == "sqlite":
        match = " ".join(f'"{term}"*' if len(term) >= MIN_PREFIX else f'"{term}"' for term in terms)
        return Q(seq__in=RawSQL("SELECT rowid FROM audit_search WHERE audit_search MATCH %s", [match]))
    texts = SearchText.objects.all()
    for term in terms:
        texts = texts.filter(terms__contains=f" {term}" if len(term) >= MIN_PREFIX else f" {term} ")
    return Q(seq__in=texts.values("seq"))
