"""A scene is an ordered list of layers, each showing one of its versions."""

from typing import Any
from uuid import UUID

from rest_framework.exceptions import NotFound

from storage.prepared import Prepared, create
from workspace.errors import Conflict
from workspace.models import Conversation, Generation, SavedScene
from workspace.services.changes import changing, note_in

Scene = list[dict[str, Any]]

OPERATIONS = ("show", "hide", "remove", "restore", "undo", "redo")
UNDO_DEPTH = 50

SAVED = Prepared(SavedScene.objects.values_list("id", "direction"), "conversation")


def change(
    conversation: Conversation, *, op: str, layer: UUID | None = None, version: UUID | None = None
) -> None:
    with changing(conversation.id) as conversation:
        apply(conversation, op=op, layer=layer, version=version)


def apply(
    conversation: Conversation, *, op: str, layer: UUID | None = None, version: UUID | None = None
) -> None:
    if op == "undo":
        _step(conversation, "undo", "redo")
    elif op == "redo":
        _step(conversation, "redo", "undo")
    elif op == "restore":
        verified = conversation.generations.filter(status=Generation.Status.VERIFIED)
        if not (chosen := version and verified.filter(pk=version).first()):
            raise NotFound("This conversation has no such verified version.")
        place(conversation, chosen)
    elif not entry_of(conversation, layer):
        raise NotFound("That layer is not in the scene.")
    elif op == "remove":
        _push(conversation, [entry for entry in conversation.scene if entry["layer"] != str(layer)])
    else:
        _push(conversation, with_visibility(conversation.scene, layer, op == "show"))
    note_in(conversation, "scene.changed", op=op, scene=conversation.scene)


def entry_of(conversation: Conversation, layer: UUID | None) -> dict[str, Any] | None:
    return next((entry for entry in conversation.scene if entry["layer"] == str(layer)), None)


def shows(conversation: Conversation, version: Generation) -> bool:
    return any(entry["version"] == str(version.id) for entry in conversation.scene)


def version_to_revise(conversation: Conversation, layer: UUID) -> Generation:
    """The version that the scene shows, or the layer's latest if the scene has none."""
    entry = entry_of(conversation, layer)
    versions = conversation.generations.filter(layer=layer).exclude(source=None)
    version = (versions.filter(pk=entry["version"]) if entry else versions).last()
    if not version:
        raise NotFound("This conversation has no such layer.")
    return version


def versions(conversation: Conversation) -> list[tuple[Generation, bool]]:
    """What the scene shows, in order, each with whether it is visible."""
    found = conversation.generations.in_bulk([entry["version"] for entry in conversation.scene])
    return [(found[UUID(entry["version"])], entry["visible"]) for entry in conversation.scene]


def place(conversation: Conversation, version: Generation) -> None:
    """Shows `version`, in its layer's place if the layer is there already."""
    new = {"layer": str(version.layer), "version": str(version.id), "visible": True}
    scene = [new if entry["layer"] == new["layer"] else entry for entry in conversation.scene]
    _push(conversation, scene if new in scene else [*scene, new])


def withdraw(conversation: Conversation, version: Generation) -> None:
    """Makes it as if `version` had never been placed, so that no undo or redo brings it back."""
    gone, fallback = str(version.id), version.displaced and str(version.displaced)

    def without(scene: Scene) -> Scene:
        entries = [{**entry, "version": fallback} if entry["version"] == gone else entry for entry in scene]
        return [entry for entry in entries if entry["version"]]

    conversation.scene = without(conversation.scene)
    for direction in ("undo", "redo"):
        stack = conversation.saved_scenes.filter(direction=direction)
        scenes = _distinct([*(without(saved.scene) for saved in stack), conversation.scene])[:-1]
        stack.delete()
        for scene in scenes:
            _save(conversation, direction, scene)
        setattr(conversation, f"can_{direction}", bool(scenes))


def forget_history(conversation: Conversation) -> None:
    conversation.saved_scenes.all().delete()
    conversation.can_undo = conversation.can_redo = False


def with_visibility(scene: Scene, layer: UUID | None, visible: bool) -> Scene:
    return [{**entry, "visible": visible} if entry["layer"] == str(layer) else entry for entry in scene]


def _push(conversation: Conversation, scene: Scene) -> None:
    if scene == conversation.scene:
        return
    _save(conversation, "undo", conversation.scene)
    # Ids alone are read, so a change costs the same however deep the history is.
    saved = SAVED.tuples(conversation.id)
    kept = [id for id, direction in saved if direction == "undo"][-UNDO_DEPTH:]
    if dropped := {id for id, _ in saved}.difference(kept):
        SavedScene.objects.filter(id__in=dropped).delete()
    conversation.scene, conversation.can_redo = scene, False


def _step(conversation: Conversation, direction: str, back: str) -> None:
    stack = conversation.saved_scenes.filter(direction=direction)
    if not (top := stack.last()):
        raise Conflict(f"There is nothing to {direction}.")
    _save(conversation, back, conversation.scene)
    conversation.scene = top.scene
    top.delete()
    setattr(conversation, f"can_{direction}", stack.exists())


def _save(conversation: Conversation, direction: str, scene: Scene) -> None:
    create(SavedScene(conversation=conversation, direction=direction, scene=scene))
    setattr(conversation, f"can_{direction}", True)


def _distinct(scenes: list[Scene]) -> list[Scene]:
    return [scene for index, scene in enumerate(scenes) if index == 0 or scene != scenes[index - 1]]
