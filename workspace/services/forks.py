"""A user's own copy of a scene, with its files and view and without its chat. It copies rows, not content."""

from copy import copy as shallow_copy
from dataclasses import replace

from django.contrib.auth.models import User
from django.http import Http404

from codegen.violations import Verdict, Violation
from storage.transactions import writing
from team import limits
from workspace.models import Conversation, DatasetVersion, Version
from workspace.services import quota
from workspace.services.changes import changing, locked, note_in
from workspace.services.generations import sources
from workspace.services.generations.outputs import Output, Text
from workspace.services.layers import answers, inputs, scenes

#: The fork's own row for each of the original's dataset versions, by the original's id.
Twins = dict[int, DatasetVersion]


class _Copy:
    """One layer, read and made ready before the fork's transaction begins."""

    def __init__(self, version: Version) -> None:
        self.version, generation = version, version.generation
        assert generation.source
        verdict = Verdict(
            warnings=tuple(Violation(**warning) for warning in generation.warnings),
            title=version.title,
            description=version.description,
            entity_count=version.entity_count,
            notes=tuple(version.notes),
        )
        self.pinned = inputs.pinned_by(version)
        self.output = Output(Text.of(generation.source), verdict, Text.of(version.artifact))
        calls = version.computed.select_related("answer").order_by("id")
        self.answers = [(call, Text.of(call.answer, is_json=True)) for call in calls]

    def add_to(self, conversation: Conversation, twins: Twins) -> scenes.Entry:
        version, layer, request = self.version, self.version.layer, self.version.generation.request
        pinned = replace(self.pinned, datasets=[twins[each.id] for each in self.pinned.datasets])
        twin = sources.store(
            conversation,
            replace(self.output, pinned=pinned),
            ms=0,
            kind=version.generation.kind,
            origin="fork",
            intent=request.intent,
            words=request.words,
            name=layer.name,
        ).version
        assert twin
        # Carried over so that opening the copy keeps its view instead of flying to each layer.
        twin.change(run=version.run, ran_at=version.ran_at)
        for call, answer in self.answers:
            answers.keep(twin, call, answer)
        return scenes.Entry(str(twin.layer_id), str(twin.id), layer.name, layer.visible, layer.opacity)


def fork(original: Conversation, owner: User) -> Conversation:
    limits.admit(owner)
    quota.require_room(owner)
    copies = [_Copy(version) for version in scenes.versions(original)]
    with writing():
        # Some of it may have been deleted meanwhile. The lock keeps the next deletion waiting.
        original = locked(original.id).get()
        if Version.objects.filter(id__in=[each.version.id for each in copies]).count() < len(copies):
            raise Http404
        created = Conversation.objects.create(
            owner=owner,
            title=f"Copy of {original.title}"[:200],
            view=original.view,
            scenario_time=original.scenario_time,
        )
        with changing(created.id) as copy:
            used = {table.id for each in copies for table in each.pinned.datasets}
            twins = _copy_datasets(original, copy, used)
            note_in(copy, "conversation.forked", original=str(original.id))
            entries = tuple(each.add_to(copy, twins) for each in copies)
            scenes.start_with(copy, entries)
    return copy


def _copy_datasets(original: Conversation, copy: Conversation, used: set[int]) -> Twins:
    """A replaced file is left behind, unless a layer still shows it."""
    twins = {}
    for dataset in original.datasets.order_by("created").prefetch_related("versions"):
        own = copy.datasets.create(name=dataset.name)
        for version in dataset.versions.all():
            if version.id in used or version.id == dataset.current_id:
                twins[version.id] = twin = shallow_copy(version)
                twin.pk, twin.dataset = None, own
                twin.save(force_insert=True)
        own.change(current=twins[dataset.current_id or 0])
    return twins
