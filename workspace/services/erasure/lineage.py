"""Traces a person's work into the forks of their conversations, and the forks of those.

It reads the record as well as the rows, since a conversation on the way may have gone with its owner.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from uuid import UUID

from audit.erasure import Scope
from audit.models import Event
from codegen.inputs import files_named, name_meant
from workspace.models import DatasetVersion, Generation, Version

#: From this event on, a fork holds nothing of that person's.
CLEANED = "audit.fork_cleaned"
#: Events that may show any of a conversation's layers and files, or their names, whatever they are about.
QUOTING = ("attempt.started", "chat.replied", "generation.ran", "scene.changed", "tool.ran", "upload.deleted")


@dataclass
class Fork:
    """A conversation, and what in it is the person's."""

    id: UUID
    generations: set[UUID] = field(default_factory=set)
    #: The ids of dataset versions.
    files: set[int] = field(default_factory=set)
    file_names: set[str] = field(default_factory=set)
    #: The numbers of its events that quote any of those.
    events: set[int] = field(default_factory=set)
    #: The hashes of the sources and files that are other people's own.
    others: set[str] = field(default_factory=set)
    #: The number of its CLEANED event, if an earlier erasure has been here.
    cleaned_at: int | None = None

    @property
    def is_cleaned(self) -> bool:
        return self.cleaned_at is not None


def forks_of(scope: Scope) -> Iterator[Fork]:
    """The forks that hold a person's work. Erasing by age finds none: a fork counts as its owner's."""
    if scope.user_id is None:
        return
    traced = {id: _original(id) for id in _shared(scope)}
    for event in Event.objects.filter(type="conversation.forked").order_by("seq"):
        parent = traced.get(UUID(original)) if (original := event.data.get("original")) else None
        if parent and event.actor_id != scope.user_id and event.seq < (parent.cleaned_at or event.seq + 1):
            fork = _Tracer(event, parent, scope.user_id).fork
            traced[fork.id] = fork
            yield fork


def _shared(scope: Scope) -> set[UUID]:
    """The person's conversations that others could have forked."""
    shared = Event.objects.filter(type="conversation.shared", actor_id=scope.user_id)
    if scope.before:
        in_use = Event.objects.filter(at__gte=scope.before, conversation_id__isnull=False)
        shared = shared.exclude(conversation_id__in=in_use.values("conversation_id"))
    return {id for id in shared.values_list("conversation_id", flat=True) if id}


def _original(id: UUID) -> Fork:
    added = Event.objects.filter(conversation_id=id, type="upload.added")
    return Fork(id, file_names={event.data["name"] for event in added if not event.erased})


class _Tracer:
    """Goes through one fork's events in order."""

    def __init__(self, forked: Event, parent: Fork, user_id: int) -> None:
        assert forked.conversation_id
        self.parent, self.fork = parent, Fork(forked.conversation_id, file_names=set(parent.file_names))
        events = Event.objects.filter(conversation_id=self.fork.id).order_by("seq")
        cleanings = (each.seq for each in events.filter(type=CLEANED) if each.data["user_id"] == user_id)
        self.fork.cleaned_at = next(cleanings, None)
        self._sort_files(forked)
        #: The names that still mean the person's files. A later file of the same name takes one over.
        self.names = set(self.fork.file_names)
        self.copies: set[UUID] = set()
        self.sources: dict[UUID, set[str]] = defaultdict(set)
        stored = Generation.objects.filter(conversation=self.fork.id).exclude(source=None)
        for id, source in stored.values_list("id", "source"):
            self.sources[id].add(source)
        self.revisions: list[tuple[UUID, UUID]] = []
        for event in (
            events.filter(seq__lt=self.fork.cleaned_at) if self.fork.cleaned_at else events
        ).iterator(20):
            self._read(event)
        self._sort_generations()

    def _sort_files(self, forked: Event) -> None:
        # The files were copied just before that event, whose time is cut to the millisecond.
        copied_by = forked.at + timedelta(milliseconds=1)
        for file in DatasetVersion.objects.filter(dataset__conversation=self.fork.id).select_related(
            "dataset"
        ):
            if file.created < copied_by and file.original_id not in self.parent.others:
                self.fork.files.add(file.id)
                self.fork.file_names.add(file.dataset.name)
            else:
                self.fork.others.add(file.original_id)

    def _read(self, event: Event) -> None:
        if event.type in QUOTING and event.content:
            self.fork.events.add(event.seq)
        if event.type == "upload.added" and not event.erased:
            self.names.discard(event.data["name"])
            self.fork.others.add(event.data["sha256"])
        if not (id := event.generation_id):
            return
        if event.type == "generation.proposed":
            if event.data["origin"] == "fork":
                self.copies.add(id)
            if revised := event.data.get("revises"):
                self.revisions.append((id, UUID(revised)))
        elif event.type == "attempt.judged" and (source := event.data.get("source")):
            self.sources[id].add(hashlib.sha256(source.encode()).hexdigest())
            self._note_use(id, files_named(source))
        elif event.type == "generation.computed" and event.inline["function"] in ("data", "tracks"):
            self._note_use(id, event.inline.get("args", [])[:1])

    def _note_use(self, id: UUID, wanted: Iterable[str]) -> None:
        if id not in self.copies and any(name_meant(each, [name]) for each in wanted for name in self.names):
            self.fork.generations.add(id)

    def _sort_generations(self) -> None:
        theirs = self.fork.generations
        theirs.update(Version.objects.filter(datasets__in=self.fork.files).values_list("id", flat=True))
        theirs |= {id for id in self.copies if self.sources[id].isdisjoint(self.parent.others)}
        for id, revised in self.revisions:
            if revised in theirs:
                theirs.add(id)
        self.fork.others |= self.parent.others.union(
            *(hashes for id, hashes in self.sources.items() if id not in theirs)
        )
