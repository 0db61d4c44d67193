"""What a source is computed from: the scenario time, datasets, pasted satellites and team sites.

A new version draws on its conversation, and then carries what it used. So it can be revised or rebuilt
with the same result, in a fork as well.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from uuid import UUID

from django.db.models import Max
from django.utils import timezone

from codegen import workers
from codegen.data.stored import StoredDataset, StoredDatasets
from codegen.geo import Geo, Site, satellites_in
from codegen.inputs import Used, name_meant
from storage.models import Content
from team import policy, sites
from workspace.models import Conversation, DatasetVersion, Generation, Message, Version
from workspace.services.datasets import catalogue

MESSAGES_SEARCHED = 500
#: Every TLE and OMM has one of these, so text with none need not go to a worker.
SATELLITE_SIGN = re.compile(r"\d{5}|MEAN_MOTION")


@dataclass(frozen=True)
class Carried:
    """The inputs that have no rows of their own in the conversation."""

    #: Text with the satellites that "pasted" means, and text with those that can only be named.
    pasted: str = ""
    earlier: str = ""
    #: These stand in for team sites that have been deleted since.
    sites: tuple[Site, ...] = ()

    @classmethod
    def by(cls, version: Version | None) -> "Carried | None":
        if not (version and version.carried):
            return None
        stored = json.loads(version.carried.data)
        own = (Site(**site | {"aliases": tuple(site["aliases"])}) for site in stored["sites"])
        return cls(stored["pasted"], stored["earlier"], tuple(own))


@dataclass(frozen=True)
class Pinned:
    """What a version stores of its inputs."""

    time: datetime
    uses_time: bool
    datasets: list[DatasetVersion]
    #: A `Carried` as JSON, or None if that is empty.
    carried: Content | None


@dataclass(frozen=True)
class Inputs:
    time: datetime
    #: All that can be named. Of two with one name, the later counts.
    datasets: list[DatasetVersion]
    carried: Carried
    team_sites: list[Site] = field(default_factory=sites.current)

    def geo(self) -> Geo:
        files = StoredDatasets(
            StoredDataset(each.dataset.name, each.table_id or "", each.size, each.error)
            for each in self.datasets
        )
        pasted, earlier = self.carried.pasted, self.carried.earlier
        return Geo(sites=self._sites(), files=files, pasted=pasted, earlier=earlier, now=self.time)

    def preferring(self, datasets: list[DatasetVersion]) -> "Inputs":
        """With these in the place of other versions of the same datasets, and of their namesakes."""
        ids = {each.dataset_id for each in datasets}
        return replace(
            self, datasets=[*(each for each in self.datasets if each.dataset_id not in ids), *datasets]
        )

    def pin(self, source: str, used: Used, *, source_hash: str = "") -> Pinned:
        """It may call a worker, so call it before the transaction that stores it."""
        by_name = {each.dataset.name: each for each in self.datasets}
        names = {name for wanted in used.files if (name := name_meant(wanted, by_name))}
        # A CZML file is its own first layer, which therefore does not name it.
        names.update(
            name for name, each in by_name.items() if source_hash and each.first_layer == source_hash
        )
        texts = [
            text if SATELLITE_SIGN.search(text) else ""
            for text in (self.carried.pasted, self.carried.earlier)
        ]
        has_orbits = any(texts) and "orbit" in source.lower()
        pasted, earlier = (workers.run(satellites_in, text) if text and has_orbits else "" for text in texts)
        own_sites = tuple(site for site in self._sites() if site.name in used.sites) if used.sites else ()
        carried = Carried(pasted, earlier, own_sites)
        content = Content.of(json.dumps(asdict(carried))) if carried != Carried() else None
        return Pinned(self.time, used.time, [by_name[name] for name in sorted(names)], content)

    def _sites(self) -> list[Site]:
        current = self.team_sites
        names = {site.name for site in current} if self.carried.sites else set()
        deleted = [site for site in self.carried.sites if site.name not in names]
        return [*current, *deleted] if deleted else current


def gazetteer() -> Geo:
    return Geo(sites=sites.current())


def present() -> datetime:
    """The time that a conversation is pinned to if nobody chooses one."""
    return timezone.now().replace(second=0, microsecond=0)


def for_source(
    conversation: Conversation,
    base: Generation | None = None,
    *,
    words: str = "",
    asked: datetime | None = None,
) -> Inputs:
    """For a new layer or, with a `base`, for a new version of its layer."""
    asked, version = asked or timezone.now(), base.version if base else None
    time = version.scenario_time if version and version.uses_time else conversation.scenario_time or present()
    typed, own = _typed(conversation.id, asked), Carried.by(version)
    if base and own:
        # Satellites that were pasted for other layers must not join this one's when it is only recoloured.
        others = conversation.generations.filter(created__lt=asked).exclude(layer=base.layer_id)
        since = max(base.created, others.aggregate(last=Max("created", default=base.created))["last"])
        older = [text for text, at in typed if at <= since and SATELLITE_SIGN.search(text)]
        recent = [text for text, at in typed if at > since or not SATELLITE_SIGN.search(text)]
        carried = Carried(_joined([own.pasted, *recent, words]), _joined([*older, own.earlier]), own.sites)
    else:
        carried = Carried(_joined([*(text for text, _ in typed), words]))
    current = catalogue.current(conversation.id)
    used = {each.dataset_id for each in version.used_datasets} if version and current else set()
    return Inputs(time, current, carried).preferring([each for each in current if each.dataset_id in used])


def for_generation(generation: Generation) -> Inputs:
    inputs = for_source(
        generation.conversation, generation.revises, words=_own_words(generation), asked=generation.created
    )
    if not policy.current().reviewer_approval:
        return inputs
    # The generator is told only of what a reviewer could see.
    seen = {each.dataset_id: each for each in catalogue.with_ids(generation.request.datasets)}
    return replace(
        inputs, datasets=[seen[each.dataset_id] for each in inputs.datasets if each.dataset_id in seen]
    )


def for_checking(conversation: Conversation, base: Generation | None) -> Inputs:
    """For a source that is only checked. With no base, it may be an edit of any layer in the scene."""
    inputs = for_source(conversation, base)
    if base:
        return inputs
    shown = Version.objects.filter(showing__conversation=conversation, carried__isnull=False)
    carried = list(filter(None, map(Carried.by, shown.select_related("carried"))))
    satellites = _joined(text for each in carried for text in (each.earlier, each.pasted))
    known_sites = tuple(dict.fromkeys(site for each in carried for site in each.sites))
    return replace(inputs, carried=Carried(inputs.carried.pasted, satellites, known_sites))


def of_version(version: Version) -> Inputs:
    """What it was made from, and the conversation's other datasets, which a script may yet ask for."""
    generation = version.generation
    carried = Carried.by(version) or Carried(
        _joined(
            [
                *(text for text, _ in _typed(generation.conversation_id, generation.created)),
                _own_words(generation),
            ]
        )
    )
    inputs = Inputs(version.scenario_time, catalogue.current(generation.conversation_id), carried)
    return inputs.preferring(version.used_datasets)


def used_by(version: Version) -> Used:
    own_sites = carried.sites if (carried := Carried.by(version)) else ()
    files = frozenset(each.dataset.name for each in version.used_datasets)
    return Used(files, frozenset(site.name for site in own_sites), version.uses_time)


def pinned_by(version: Version, more: Used | None = None) -> Pinned:
    """What it stores, with what one of its script's calls has used besides."""
    assert version.generation.source
    inputs = of_version(version)
    source = (
        version.generation.source.text
        if SATELLITE_SIGN.search(inputs.carried.pasted + inputs.carried.earlier)
        else ""
    )
    return inputs.pin(source, used_by(version) | (more or Used()))


def told_to_generator(generation: Generation) -> list[str]:
    """All that the member has given its generator besides the intent and the source to revise."""
    inputs = for_generation(generation)
    briefing = workers.run(replace(inputs, datasets=[]).geo().briefing)
    return [*catalogue.summaries(inputs.datasets), *filter(None, [briefing])]


def _own_words(generation: Generation) -> str:
    """An intent that the chat model wrote is left out, since a TLE in it has been retyped."""
    request = generation.request
    return request.words if request.origin == "chat" else request.intent


def _typed(conversation_id: UUID, until: datetime) -> list[tuple[str, datetime]]:
    typed = Message.objects.filter(conversation=conversation_id, role=Message.Role.USER, created__lte=until)
    return list(typed.values_list("text", "created").reverse()[:MESSAGES_SEARCHED])[::-1]


def _joined(texts: Iterable[str]) -> str:
    return "\n".join(dict.fromkeys(filter(None, texts)))
