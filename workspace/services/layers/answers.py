"""The answers to a script's `geo` calls: computed once, stored with its version, and then replayed."""

import hashlib
import json
from dataclasses import replace
from datetime import datetime
from typing import Any

from rest_framework.exceptions import NotFound

from audit import documents
from audit.models import Event, Listing
from codegen import workers
from codegen.geo import Answer, Geo, GeoError
from codegen.targets import TARGETS
from storage.models import Content
from team import sites
from workspace.errors import Conflict, Invalid
from workspace.models import Computed, Generation, Version
from workspace.services import quota
from workspace.services.changes import changing_item, note
from workspace.services.generations.outputs import Text
from workspace.services.layers import inputs, versions

MAX_NOTES = 20
MAX_STORED_ANSWERS = 2000


def answer(generation: Generation, *, function: str, args: list[Any], is_owner: bool) -> Content:
    """The stored answer as JSON, or a new one, which is stored if the script's owner asked."""
    if not (version := generation.version):
        raise NotFound("This generation has no verified result.")
    key = hashlib.sha256(json.dumps([function, args], sort_keys=True).encode()).hexdigest()
    if stored := version.computed.filter(key=key).first():
        return stored.answer
    found = _compute(inputs.of_version(version).geo(), function, args)
    if not is_owner:
        return Content.of(found.text)
    text, known = Text.of_rows(found.text, is_json=True), inputs.used_by(version)
    quota.require_room(generation.conversation.owner, text.content.stored_size)
    pinned = inputs.pinned_by(version, found.used) if known | found.used != known else None
    with changing_item(generation) as conversation:
        version = generation.version
        assert version
        # Another tab may have asked meanwhile.
        if stored := version.computed.filter(key=key).first():
            return stored.answer
        if version.computed.count() >= MAX_STORED_ANSWERS:
            raise Invalid(f"A layer may make at most {MAX_STORED_ANSWERS} different geo calls.")
        version.change(notes=list(dict.fromkeys([*version.notes, *found.notes]))[:MAX_NOTES])
        if pinned:
            carried = pinned.carried.store() if pinned.carried else version.carried
            version.change(uses_time=version.uses_time or pinned.uses_time, carried=carried)
            versions.link_datasets(version, pinned)
        generation.update(conversation)
        keep(version, Computed(key=key, function=function, args=json.dumps(args)), text)
    return text.content


def keep(version: Version, call: Computed, text: Text) -> None:
    version.computed.create(key=call.key, function=call.function, args=call.args, answer=text.content.store())
    args = json.loads(call.args)
    note(version.generation, "generation.computed", function=call.function, args=args, answer=text.recorded)


def for_replay(listing: Listing, *, function: str, args: list[Any]) -> Content:
    """For a call that the record lacks, as when no browser has run the script. It is not stored."""
    events = Event.objects.of(listing.id, "generation.").exclude(type="generation.computed")
    record = documents.whole(listing, events)
    if not (record["artifact"] and TARGETS[listing.kind].computes_while_running):
        raise Conflict("This generation has no script to replay.")
    if version := Version.objects.filter(id=listing.id).first():
        # Or a reviewer could read any of the member's files through this.
        own = inputs.of_version(version)
        named = [each for each in own.datasets if _is_named(each.dataset.name, record["artifact"])]
        geo = replace(own, datasets=named).geo()
    else:
        time = datetime.fromisoformat(record["scenario_time"])
        geo = Geo(sites=sites.current(), pasted=record["intent"] or "", now=time)
    return Content.of(_compute(geo, function, args).text)


def _compute(geo: Geo, function: str, args: list[Any]) -> Answer:
    try:
        return workers.run(geo.answer_text, function, args)
    except GeoError as error:
        raise Invalid(str(error)) from None


def _is_named(file: str, script: str) -> bool:
    names, script = (file.casefold(), file.rpartition(".")[0].casefold()), script.casefold()
    return any(f"{quote}{name}{quote}" in script for name in names for quote in "\"'`")
