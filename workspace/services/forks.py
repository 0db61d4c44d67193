"""A user's own copy of a scene, with its files and view and without its chat."""

from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.http import Http404

from codegen.violations import Verdict, Violation
from storage.transactions import writing
from team import limits
from workspace import rows
from workspace.models import Conversation, Generation
from workspace.services import geography, scenes, sources
from workspace.services.changes import changing, note_in
from workspace.services.texts import Output, Text


class _Copy:
    """One layer, read and made ready before the fork's transaction begins."""

    def __init__(self, version: Generation) -> None:
        assert version.source and version.artifact
        self.version = version
        verdict = Verdict(
            warnings=tuple(Violation(**warning) for warning in version.warnings),
            description=version.description,
            entity_count=version.entity_count,
            notes=tuple(version.notes),
        )
        self.output = Output(Text.of(version.source), verdict, Text.of(version.artifact))
        calls = version.computed.select_related("answer").order_by("id")
        self.answers = [(call, Text.of(call.answer, is_json=True)) for call in calls]

    def add_to(self, conversation: Conversation) -> Generation:
        version = self.version
        text: dict[str, Any] = {"intent": version.intent, "words": version.words, "name": version.name}
        twin = sources.store(conversation, self.output, ms=0, kind=version.kind, origin="fork", **text)
        # Carried over so that opening the copy keeps its view instead of flying to each layer.
        twin.update(conversation, run=version.run, ran_at=version.ran_at)
        for call, answer in self.answers:
            geography.keep_answer(twin, call, answer)
        return twin


def fork(original: Conversation, owner: User) -> Conversation:
    limits.admit(owner)
    copies = [(_Copy(version), visible) for version, visible in scenes.versions(original)]
    with writing():
        # An erasure may have taken some of it meanwhile. The lock keeps the next one waiting.
        title = f"Copy of {rows.LOCKED_CONVERSATION.get(original.id).title}"[:200]
        if original.generations.filter(pk__in=[each.version.pk for each, _ in copies]).count() < len(copies):
            raise Http404
        with changing(Conversation.objects.create(owner=owner, title=title, view=original.view).id) as copy:
            for upload in original.uploads.all():
                upload.pk, upload.conversation = uuid4(), copy
                upload.save(force_insert=True)
            note_in(copy, "conversation.forked", original=str(original.id))
            for each, visible in copies:
                layer = each.add_to(copy).layer
                copy.scene = scenes.with_visibility(copy.scene, layer, visible)
            scenes.forget_history(copy)
    return copy
