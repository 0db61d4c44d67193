"""Adding, replacing and deleting a user's own files. One with obvious geometry becomes a layer at once."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Max

from codegen import workers
from codegen.data import MAX_BYTES
from codegen.data.stored import ingest
from codegen.targets.czml import CZML
from storage.models import Content, drop_unused, hash_of
from team import limits
from workspace.errors import Conflict, Invalid, TooLarge
from workspace.models import Conversation, Dataset, DatasetVersion, Generation, Version
from workspace.services import quota
from workspace.services.changes import changing, note_in, post_removal
from workspace.services.datasets import catalogue
from workspace.services.generations import lifecycle, sources
from workspace.services.layers import inputs, rebuilds, scenes, versions

MAX_DATASETS = 100


class Uploaded(NamedTuple):
    dataset: Dataset
    #: Of the layer that shows the file, if this upload made one.
    generation: Generation | None
    rebuilt: list[Generation]


def add(
    conversation: Conversation,
    *,
    file: UploadedFile,
    choices: Mapping[str, str],
    same_name: Literal["keep", "replace"] = "keep",
) -> Uploaded:
    """Raises DataError, perhaps with a question, if the file cannot be read as it is."""
    name = file.name or ""
    if (file.size or 0) > MAX_BYTES:
        raise TooLarge(f"{name} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    replaced = catalogue.namesake(conversation.id, name) if same_name == "replace" else None
    if not replaced and conversation.datasets.count() >= MAX_DATASETS:
        raise Invalid(f"A conversation holds at most {MAX_DATASETS} files. Delete one, or start a new one.")
    limits.admit(conversation.owner)
    data = file.read()
    while True:
        dataset = replaced or Dataset(
            conversation=conversation, name=catalogue.free_name(conversation.id, name)
        )
        version, layer = _read(dataset, data, choices)
        quota.require_room(conversation.owner, sum(each.stored_size for each in _content(version)))
        if replaced:
            return _replace(conversation, version, layer)
        # It fails if another file has taken the name while this one was being read.
        if _create(conversation, version):
            shown = sources.add(conversation, source=layer, **_first_layer(dataset)) if layer else None
            return Uploaded(dataset, shown, [])


def delete(conversation: Conversation, dataset: Dataset) -> None:
    """Also deletes the layer versions made from it, since they hold its rows."""
    with changing(conversation.id, carry=False) as conversation:
        dataset.refresh_from_db()
        if conversation.generations.filter(status=Generation.Status.RUNNING).exists():
            raise Conflict("A generation is running, and may be using this file. Wait for it, or stop it.")
        content = list(quota.content_in(id=conversation.id))
        made = set(Version.objects.filter(datasets__dataset=dataset).values_list("id", flat=True))
        layers = set(Version.objects.filter(id__in=made).values_list("layer", flat=True))
        kept = Version.objects.filter(layer__in=layers).exclude(id__in=made).values_list("layer", flat=True)
        emptied = layers.difference(kept)
        for waiting in conversation.generations.filter(status=Generation.Status.PROPOSED, layer__in=layers):
            lifecycle.halt(waiting)
        made.update(conversation.generations.filter(layer__in=emptied).values_list("id", flat=True))
        versions.delete(conversation, made)
        dataset.delete()
        if conversation.title == dataset.name[:200]:
            conversation.title = ""
        note_in(conversation, "upload.deleted", name=dataset.name, layers=len(layers))
        also = ", with every layer version that was made from it" if layers else ""
        post_removal(conversation, f"Deleted the file {dataset.name}{also}.")
        drop_unused(content)


def _read(dataset: Dataset, data: bytes, choices: Mapping[str, str]) -> tuple[DatasetVersion, str | None]:
    """The version, not yet stored, and the CZML of its first layer."""
    found = workers.run(ingest, dataset.name, data, choices)
    version = DatasetVersion(
        dataset=dataset,
        original=Content.of(data),
        size=len(data),
        choices=choices,
        table=Content.of(found.table),
        first_layer=hash_of(found.layer) if found.layer else "",
        **catalogue.facts(found),
    )
    return version, found.layer


def _create(conversation: Conversation, version: DatasetVersion) -> bool:
    dataset = version.dataset
    with changing(conversation.id) as conversation:
        if catalogue.namesake(conversation.id, dataset.name):
            return False
        dataset.save(force_insert=True)
        _store(conversation, version)
        dataset.change(current=version)
        conversation.title = conversation.title or dataset.name[:200]
    return True


def _replace(conversation: Conversation, new: DatasetVersion, layer: str | None) -> Uploaded:
    dataset = new.dataset

    def dependent() -> list[Version]:
        users = set(Version.objects.filter(datasets__dataset=dataset).values_list("id", flat=True))
        return [shown for shown in scenes.versions(conversation) if shown.id in users]

    def rebuilt(shown: Version) -> rebuilds.Rebuild:
        # A layer that nobody has styled becomes the new file's own, which may have other columns.
        own = [each for each in shown.used_datasets if each.dataset_id == dataset.id]
        is_unstyled = any(each.first_layer == shown.generation.source_id for each in own)
        return rebuilds.prepare(
            shown, inputs.of_version(shown).preferring([new]), layer if is_unstyled else None
        )

    # Stored first, so that workers can read it. It becomes current together with the layers made from it.
    with changing(conversation.id) as conversation:
        dataset.refresh_from_db()
        new.number = dataset.versions.aggregate(last=Max("number"))["last"] + 1
        _store(conversation, new)
    prepared, first, added = [rebuilt(shown) for shown in dependent()], None, None
    if layer and not prepared:
        first = sources.check(CZML.kind, layer, inputs.for_source(conversation).preferring([new]))
    with changing(conversation.id) as conversation:
        dataset.refresh_from_db()
        if first:
            output, ms = first
            added = sources.store(
                conversation, output.titled(""), ms=ms, intent=dataset.name, **_first_layer(dataset)
            )

        def edit(scene: scenes.Scene) -> scenes.Scene:
            scene = replace(scene, datasets={**scene.datasets, str(dataset.id): new.id})
            return scenes.showing(scene, added.version) if added and added.version else scene

        affected, reason = [shown.id for shown in dependent()], f"{dataset.name} was replaced"
        return Uploaded(
            dataset, added, rebuilds.commit(conversation, prepared, edit, affected=affected, reason=reason)
        )


def _first_layer(dataset: Dataset) -> dict[str, Any]:
    return {"kind": CZML.kind, "origin": "upload", "words": dataset.name, "name": dataset.name}


def _store(conversation: Conversation, version: DatasetVersion) -> None:
    for content in _content(version):
        content.store()
    version.save(force_insert=True)
    facts = {"format": version.format, "rows": version.rows, "version": version.number}
    note_in(conversation, "upload.added", sha256=version.original_id, name=version.dataset.name, **facts)


def _content(version: DatasetVersion) -> list[Content]:
    return [version.original, *filter(None, [version.table])]
