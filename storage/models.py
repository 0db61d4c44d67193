"""Files, tables, sources and artifacts, each stored once: compressed, under the hash of its bytes."""

import uuid
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, QuerySet, Sum
from django.db.models.functions import Length

from codegen import workers
from storage.packing import Packed, digest, pack, pack_as_columns
from storage.text import well_formed
from storage.transactions import lock_record

#: A smaller text is stored whole, since its versions have little to share.
COLUMNS_FROM_BYTES = 100_000
#: Hashes in one query.
BATCH = 500


class Content(models.Model):
    hash = models.CharField(primary_key=True, max_length=64)
    #: In bytes, before compression.
    size = models.PositiveBigIntegerField()
    #: Whether `gzipped` is a recipe that joins its parts, rather than the bytes themselves.
    has_parts = models.BooleanField(default=False)
    gzipped = models.BinaryField()

    class Meta:
        default_permissions = ()

    @classmethod
    def of(cls, value: str | bytes | Packed) -> "Content":
        """Not yet stored. It is slow for a large value, so call it before the transaction that stores it."""
        packed = value if isinstance(value, Packed) else pack(_encoded(value))
        content = cls(packed.hash, packed.size, bool(packed.parts), packed.gzipped)
        content.packed = packed
        return content

    @classmethod
    def of_rows(cls, text: str) -> "Content":
        """As `of`, for what may be a long JSON list. It will share columns with other such lists."""
        data = _encoded(text)
        if len(data) >= COLUMNS_FROM_BYTES and data.startswith(b"[{"):
            # Sharing only saves space, so a busy or failed worker is no reason to lose the text.
            with suppress(workers.JobFailed):
                return cls.of(workers.run(pack_as_columns, data))
        return cls.of(data)

    @cached_property
    def packed(self) -> Packed:
        stored = Content.objects.filter(wholes__whole=self) if self.has_parts else ()
        if self.has_parts and not stored:
            raise Content.DoesNotExist(f"The parts of {self.hash} are missing.")
        return Packed(self.hash, self.size, bytes(self.gzipped), tuple(part.packed for part in stored))

    @property
    def stored_size(self) -> int:
        return sum(len(each.gzipped) for each in (self.packed, *self.packed.parts))

    @property
    def data(self) -> bytes:
        return self.packed.unpack()

    @property
    def text(self) -> str:
        return self.data.decode()

    def store(self) -> "Content":
        """Call it in the transaction that refers to it."""
        lock_record()
        if Content.objects.filter(hash=self.hash).exists():
            return self
        parts = {part.hash: part for part in self.packed.parts}
        stored = set(Content.objects.filter(hash__in=parts).values_list("hash", flat=True)) if parts else ()
        self.save(force_insert=True)
        if parts:
            Content.objects.bulk_create(Content.of(part) for key, part in parts.items() if key not in stored)
            Part.objects.bulk_create(Part(whole=self, content_id=key) for key in parts)
        return self


class Part(models.Model):
    """Keeps a column stored for as long as a recipe needs it."""

    whole = models.ForeignKey(Content, models.CASCADE, related_name="+")
    content = models.ForeignKey(Content, models.PROTECT, related_name="wholes")

    class Meta:
        default_permissions = ()


def hash_of(text: str) -> str:
    """The hash that `Content.of` would give it."""
    return digest(_encoded(text))


def text_of(content: Content | None) -> str:
    return content.text if content else ""


def stored_bytes(hashes: QuerySet[Any, Any]) -> int:
    """The room that the content with these hashes takes. A part that several share counts once."""
    parts = Part.objects.filter(whole__in=hashes).values("content")
    wanted = Content.objects.filter(hash__in=hashes).values("hash").union(parts)
    return Content.objects.filter(hash__in=wanted).aggregate(sum=Sum(Length("gzipped"), default=0))["sum"]


def drop_unused(among: Iterable[str] | None = None) -> None:
    """Deletes the content that no row refers to, or that with the given hashes. Call it in a transaction."""
    lock_record()
    unused = Content.objects.only("hash")
    for relation in Content._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel) and relation.on_delete is models.PROTECT:
            referrers = relation.field.model._base_manager.filter(**{relation.field.name: OuterRef("hash")})
            unused = unused.exclude(Exists(referrers))
    pending = list(unused.values_list("hash", flat=True) if among is None else among)
    while pending:
        batch, pending = unused.filter(hash__in=pending[:BATCH]), pending[BATCH:]
        pending += Part.objects.filter(whole__in=batch).values_list("content", flat=True).distinct()
        batch.delete()


def _encoded(value: str | bytes) -> bytes:
    return value if isinstance(value, bytes) else well_formed(value).encode()


class Job(models.Model):
    """Background work that some process is doing. See `storage.jobs`."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=32)
    #: When the job counts as dead, unless its process has renewed this.
    lease = models.DateTimeField()

    class Meta:
        default_permissions = ()
