"""A conversation as clients read it: its scene and files whole, and the rows changed since a revision."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from workspace.models import Conversation, DatasetVersion, Generation, Layer, Message, Version

TRIES = 3


class ShownLayer(NamedTuple):
    id: UUID
    name: str
    kind: str
    version: UUID
    visible: bool
    opacity: float
    #: Whether it shows an earlier version of a dataset than the current one.
    outdated: bool


class ListedDataset(NamedTuple):
    version: DatasetVersion
    #: The names of the layers that have a version made from any version of it.
    layers: list[str]


@dataclass
class Snapshot:
    conversation: Conversation
    messages: list[Message]
    generations: list[Generation]
    layers: list[ShownLayer]
    datasets: list[ListedDataset]
    share_url: str | None = None

    @property
    def is_overtaken(self) -> bool:
        """Whether a later change has written some of its rows, since it is read without a lock."""
        rows = [*self.messages, *self.generations]
        return any(row.revision > self.conversation.revision for row in rows)


def revision(conversation_id: UUID) -> int:
    found = Conversation.objects.filter(id=conversation_id).order_by().values_list("revision", flat=True)
    return next(iter(found), 0)


def settled(conversation: Conversation, since: int) -> Snapshot:
    """Reads again while changes overtake it. If they never stop, their announcements correct the client."""
    snapshot = read(conversation, since)
    for _ in range(TRIES - 1):
        if snapshot.is_overtaken:
            snapshot = read(Conversation.objects.get(id=conversation.id), since)
    return snapshot


def read(conversation: Conversation, since: int) -> Snapshot:
    changed = {"conversation": conversation, "revision__gt": since}
    messages = list(Message.objects.filter(**changed).defer("context", "call", "transcript"))
    generations = list(Generation.whole().filter(**changed))
    tables = _tables(conversation)
    used: dict[UUID, list[DatasetVersion]] = defaultdict(list)
    users: dict[UUID, dict[UUID, str]] = defaultdict(dict)
    for version, table, layer, name in _links(tables) if tables else ():
        used[version].append(tables[table])
        users[tables[table].dataset_id][layer] = name
    for generation in generations:
        if generation.version:
            generation.version.used_datasets = used[generation.id]
    shown = Layer.objects.filter(conversation=conversation, shown__isnull=False).order_by("position")
    layers = [
        ShownLayer(*row, outdated=not all(map(_is_current, used[row[3]])))
        for row in shown.values_list("id", "name", "shown__generation__kind", "shown", "visible", "opacity")
    ]
    datasets = [
        ListedDataset(each, [*users[each.dataset_id].values()])
        for each in filter(_is_current, tables.values())
    ]
    return Snapshot(conversation, messages, generations, layers, datasets)


def _tables(conversation: Conversation) -> dict[int, DatasetVersion]:
    # Most conversations have none, and asking that takes a third of the time of the whole query.
    if not conversation.datasets.exists():
        return {}
    files = DatasetVersion.objects.filter(dataset__conversation=conversation).select_related("dataset")
    return {each.id: each for each in files.defer("summary")}


def _links(tables: Iterable[int]) -> Iterable[tuple[UUID, int, UUID, str]]:
    links = Version.datasets.through.objects.filter(datasetversion__in=tables).order_by("id")
    return links.values_list("version", "datasetversion", "version__layer", "version__layer__name")


def _is_current(version: DatasetVersion) -> bool:
    return version.dataset.current_id == version.id
