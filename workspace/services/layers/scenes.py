"""A scene is the layers that show a version, in order, with the scenario time and the current datasets.

The rows are the truth. A `Scene` is their state as one value, which a change edits and undo keeps.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from rest_framework.exceptions import NotFound

from workspace.errors import Conflict, Invalid
from workspace.models import Conversation, Dataset, DatasetVersion, Generation, Layer, SavedScene, Version
from workspace.services.changes import changing, note_in

#: Each operation on one layer, and the value that it needs.
LAYER_OPERATIONS = {
    "show": None,
    "hide": None,
    "remove": None,
    "rename": "name",
    "move": "index",
    "opacity": "opacity",
}
OPERATIONS = (*LAYER_OPERATIONS, "restore", "undo", "redo")
UNDO_DEPTH = 50


@dataclass(frozen=True)
class Entry:
    layer: str
    version: str
    name: str
    visible: bool = True
    opacity: float = 1


@dataclass(frozen=True)
class Scene:
    #: From the bottom up.
    entries: tuple[Entry, ...] = ()
    time: datetime | None = None
    #: The id of each dataset's current version, by the dataset's id.
    datasets: Mapping[str, int] = field(default_factory=dict)

    def entry(self, layer: UUID | None) -> Entry | None:
        return next((entry for entry in self.entries if entry.layer == str(layer)), None)

    def edited(self, layer: UUID | None, **changes: Any) -> "Scene":
        entries = (
            replace(entry, **changes) if entry.layer == str(layer) else entry for entry in self.entries
        )
        return replace(self, entries=tuple(entries))

    def without(self, layer: UUID | None) -> "Scene":
        return replace(self, entries=tuple(entry for entry in self.entries if entry.layer != str(layer)))

    def with_entry(self, entry: Entry, index: int) -> "Scene":
        return replace(self, entries=(*self.entries[:index], entry, *self.entries[index:]))


def read(conversation: Conversation) -> Scene:
    shown = conversation.layers.filter(shown__isnull=False).order_by("position")
    rows = shown.values_list("id", "shown", "name", "visible", "opacity")
    return Scene(
        tuple(Entry(str(id), str(version), name, on, opacity) for id, version, name, on, opacity in rows),
        conversation.scenario_time,
        {str(id): current for id, current in conversation.datasets.values_list("id", "current") if current},
    )


def versions(conversation: Conversation) -> list[Version]:
    """What the scene shows, in order, each with its layer and generation."""
    shown = Version.objects.filter(showing__conversation=conversation).order_by("layer__position")
    return list(shown.select_related("layer", "generation"))


def generation_to_revise(conversation: Conversation, layer: UUID) -> Generation:
    """The one whose version the scene shows, or the layer's latest with a source if the scene has none."""
    written = Generation.whole().filter(conversation=conversation, layer=layer, source__isnull=False)
    if not (found := written.filter(version__showing=layer).first() or written.last()):
        raise NotFound("This conversation has no such layer.")
    return found


def change(conversation: Conversation, **operation: Any) -> None:
    with changing(conversation.id) as conversation:
        apply(conversation, **operation)


def apply(
    conversation: Conversation,
    *,
    op: str,
    layer: UUID | None = None,
    version: UUID | None = None,
    **values: Any,
) -> None:
    before = read(conversation)
    if op in ("undo", "redo"):
        after = _step(conversation, before, op)
    else:
        after = (
            _restored(conversation, before, version)
            if op == "restore"
            else _edited(before, op, layer, values)
        )
        push(conversation, before, after)
    note_in(conversation, "scene.changed", op=op, scene=[*map(asdict, after.entries)])


def place(conversation: Conversation, version: Version) -> None:
    """Shows `version`, in its layer's place if the layer is there already."""
    before = read(conversation)
    push(conversation, before, showing(before, version))


def showing(scene: Scene, version: Version) -> Scene:
    layer = version.layer
    if not (entry := scene.entry(layer.id)):
        new = Entry(str(layer.id), str(version.id), layer.name, opacity=layer.opacity)
        return scene.with_entry(new, len(scene.entries))
    titles = {entry.version: Version.objects.get(id=entry.version).title, str(version.id): version.title}
    return scene.edited(layer.id, **_switch(entry, str(version.id), titles), visible=True)


def push(conversation: Conversation, before: Scene, after: Scene) -> None:
    """Changes the scene, as one step that can be undone."""
    if after == before:
        return
    _save(conversation, "undo", before)
    # Ids alone are read, so a change costs the same however deep the history is.
    saved = list(conversation.saved_scenes.values_list("id", "direction"))
    kept = [id for id, direction in saved if direction == "undo"][-UNDO_DEPTH:]
    if dropped := {id for id, _ in saved}.difference(kept):
        SavedScene.objects.filter(id__in=dropped).delete()
    conversation.can_redo = False
    _write(conversation, before, after)


def start_with(conversation: Conversation, entries: tuple[Entry, ...]) -> None:
    """Fills an empty scene, leaving nothing to undo."""
    _write(conversation, Scene(), Scene(entries))


def withdraw(conversation: Conversation, fallbacks: Mapping[UUID, UUID | None]) -> None:
    """Makes it as if these versions had never been shown, so that no undo or redo brings them back.

    Where one was shown its fallback is, or else its layer is not in the scene.
    """
    instead = {str(gone): fallback and str(fallback) for gone, fallback in fallbacks.items()}
    found = Version.objects.filter(id__in=[*fallbacks, *filter(None, fallbacks.values())])
    titles = {str(id): title for id, title in found.values_list("id", "title")}

    def without(scene: Scene) -> Scene:
        entries = (
            replace(entry, **_switch(entry, version, titles))
            for entry in scene.entries
            if (version := instead.get(entry.version, entry.version))
        )
        return replace(scene, entries=tuple(entries))

    before = read(conversation)
    _write(conversation, before, after := without(before))
    for direction in ("undo", "redo"):
        stack = conversation.saved_scenes.filter(direction=direction)
        kept = _distinct([*(without(_loaded(saved, after)) for saved in stack), after])[:-1]
        stack.delete()
        for scene in kept:
            _save(conversation, direction, scene)
        setattr(conversation, f"can_{direction}", bool(kept))


def _switch(entry: Entry, version: str, titles: Mapping[str, str]) -> dict[str, Any]:
    """An entry's fields when it shows another version. A name that a person gave it stays."""
    follows = titles.get(entry.version) == entry.name
    return {"version": version, "name": (follows and titles.get(version)) or entry.name}


def _restored(conversation: Conversation, scene: Scene, id: UUID | None) -> Scene:
    verified = Generation.whole().filter(conversation=conversation, status=Generation.Status.VERIFIED)
    chosen = verified.filter(id=id).first() if id else None
    if not (chosen and chosen.version):
        raise NotFound("This conversation has no such verified version.")
    return showing(scene, chosen.version)


def _edited(scene: Scene, op: str, layer: UUID | None, values: dict[str, Any]) -> Scene:
    if not (entry := scene.entry(layer)):
        raise NotFound("That layer is not in the scene.")
    if (needed := LAYER_OPERATIONS[op]) and needed not in values:
        raise Invalid(f"{needed}: The operation {op} needs this field.")
    if op == "remove":
        return scene.without(layer)
    if op == "move":
        return scene.without(layer).with_entry(entry, values["index"])
    return scene.edited(layer, **{needed: values[needed]} if needed else {"visible": op == "show"})


def _step(conversation: Conversation, before: Scene, direction: str) -> Scene:
    stack = conversation.saved_scenes.filter(direction=direction)
    if not (top := stack.last()):
        raise Conflict(f"There is nothing to {direction}.")
    _save(conversation, "redo" if direction == "undo" else "undo", before)
    _write(conversation, before, after := _loaded(top, before))
    top.delete()
    setattr(conversation, f"can_{direction}", stack.exists())
    return after


def _write(conversation: Conversation, before: Scene, after: Scene) -> None:
    """Brings the rows from one state to the other."""
    old = {entry.layer: (position, entry) for position, entry in enumerate(before.entries)}
    for position, entry in enumerate(after.entries):
        if (was := old.pop(entry.layer, None)) == (position, entry):
            continue
        fields = {"name": entry.name, "visible": entry.visible, "opacity": entry.opacity}
        Layer.objects.filter(id=entry.layer).update(shown=entry.version, position=position, **fields)
        if was and was[1].name != entry.name:
            # Each generation's card shows its layer's name.
            Generation.objects.filter(layer=UUID(entry.layer)).update(revision=conversation.revision)
    if old:
        Layer.objects.filter(id__in=old).update(shown=None)
    for id, version in after.datasets.items() - before.datasets.items():
        Dataset.objects.filter(id=id).update(current=version)
    conversation.scenario_time = after.time or conversation.scenario_time


def _save(conversation: Conversation, direction: str, scene: Scene) -> None:
    entries = [vars(entry) for entry in scene.entries]
    conversation.saved_scenes.create(
        direction=direction, scene=entries, time=scene.time, datasets=scene.datasets
    )
    setattr(conversation, f"can_{direction}", True)


def _loaded(saved: SavedScene, present: Scene) -> Scene:
    """The present time, and a dataset's present version, stay where the saved scene has no other."""
    other = [id for key, id in saved.datasets.items() if present.datasets.get(key, id) != id]
    existing = DatasetVersion.objects.filter(id__in=other).values_list("dataset", "id")
    datasets = {**present.datasets, **{str(dataset): id for dataset, id in existing}}
    return Scene(tuple(Entry(**entry) for entry in saved.scene), saved.time or present.time, datasets)


def _distinct(scenes: list[Scene]) -> list[Scene]:
    return [scene for index, scene in enumerate(scenes) if index == 0 or scene != scenes[index - 1]]
