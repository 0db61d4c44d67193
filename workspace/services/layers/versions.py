"""Storing a layer's version, and deleting versions for good."""

from collections.abc import Collection
from uuid import UUID

from workspace.errors import Conflict
from workspace.models import Conversation, DatasetVersion, Generation, Layer, Request, Version
from workspace.services.generations.outputs import Output
from workspace.services.layers import scenes
from workspace.services.layers.inputs import Pinned


def store(generation: Generation, output: Output) -> Version:
    """The version for verified output. A repair's takes the place of the one that failed."""
    assert output.artifact and output.pinned
    verdict, pinned, failed = output.verdict, output.pinned, generation.version
    layer = Layer.objects.get(id=generation.layer_id)
    version = Version(
        id=generation.id,
        layer=layer,
        artifact=output.artifact.content.store(),
        build=failed.build + 1 if failed else 1,
        title=verdict.title,
        description=verdict.description,
        notes=list(verdict.notes),
        entity_count=verdict.entity_count,
        scenario_time=pinned.time,
        uses_time=pinned.uses_time,
        carried=pinned.carried and pinned.carried.store(),
        displaced=layer.shown_id,
    )
    version.save(force_insert=not failed)
    link_datasets(version, pinned)
    return version


def link_datasets(version: Version, pinned: Pinned) -> None:
    if pinned.datasets:
        ids = [each.id for each in pinned.datasets]
        if DatasetVersion.objects.filter(id__in=ids).count() < len(ids):
            raise Conflict("A file that this uses has just been deleted.")
        version.datasets.add(*ids)


def delete(conversation: Conversation, ids: Collection[UUID]) -> None:
    """Deletes generations that have ended, with their versions, and the requests and layers left empty.

    A layer that showed one of them goes back to the last version before it that remains.
    """
    gone = {each.id: each for each in Version.objects.filter(id__in=ids)}

    def fallback(id: UUID | None) -> UUID | None:
        # A repaired version can have displaced a later one, so the chain may loop.
        for _ in gone:
            id = gone[id].displaced if id in gone else id
        return None if id in gone else id

    fallbacks = {id: fallback(id) for id in gone}
    scenes.withdraw(conversation, fallbacks)
    for version in Version.objects.filter(displaced__in=gone):
        version.change(displaced=fallback(version.displaced))
    conversation.generations.filter(id__in=ids).delete()
    Version.objects.filter(id__in=gone).delete()
    conversation.generations.filter(successor__in=ids).update(successor=None)
    Request.objects.filter(conversation=conversation, generations=None).delete()
    Layer.objects.filter(conversation=conversation, generations=None).delete()
