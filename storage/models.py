"""Files, sources and artifacts, each stored once: compressed, under the hash of its bytes."""

import gzip
import hashlib
import uuid

from django.db import models
from django.db.models import Exists, OuterRef

from storage.prepared import Prepared, create
from storage.text import well_formed
from storage.transactions import lock_record

#: Higher levels take several times as long on coordinates, and save a tenth.
COMPRESSION = 1


class Content(models.Model):
    hash = models.CharField(primary_key=True, max_length=64)
    #: In bytes, before compression.
    size = models.PositiveBigIntegerField()
    gzipped = models.BinaryField()

    class Meta:
        default_permissions = ()

    @classmethod
    def of(cls, value: str | bytes) -> "Content":
        """Not yet stored. It is slow for a large value, so call it before the transaction that stores it."""
        data = value if isinstance(value, bytes) else well_formed(value).encode()
        return cls(hashlib.sha256(data).hexdigest(), len(data), gzip.compress(data, COMPRESSION, mtime=0))

    @property
    def data(self) -> bytes:
        return gzip.decompress(self.gzipped)

    @property
    def text(self) -> str:
        return self.data.decode()

    def store(self) -> "Content":
        """Call it in the transaction that refers to it."""
        lock_record()
        return self if _STORED.tuples(self.hash) else create(self)


_STORED = Prepared(Content.objects.values_list("hash"), "hash")


def text_of(content: Content | None) -> str:
    return content.text if content else ""


def drop_unused() -> None:
    """Deletes the content that no row refers to. Call it in a transaction."""
    lock_record()
    unused = Content.objects.only("hash")
    for relation in Content._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel):
            referrers = relation.field.model._base_manager.filter(**{relation.field.name: OuterRef("hash")})
            unused = unused.exclude(Exists(referrers))
    unused.delete()


class Job(models.Model):
    """Background work that some process is doing. See `storage.jobs`."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=32)
    #: When the job counts as dead, unless its process has renewed this.
    lease = models.DateTimeField()

    class Meta:
        default_permissions = ()
