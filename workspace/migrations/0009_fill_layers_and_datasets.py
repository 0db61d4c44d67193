"""Divides each generation into a request, a layer and a version, and makes each upload a dataset.

Files are read into tables after the migrations; see `workspace.services.datasets.unread`.
"""

import gzip
import json
import re

from django.db import migrations, models

REQUEST = ("origin", "words", "intent", "expires", "decided_by", "proposed_intent")
VERSION = ("artifact_id", "build", "description", "notes", "entity_count", "displaced", "run", "ran_at")
FILE = ("size", "choices", "format", "rows", "skipped", "skipped_count", "summary")
FILE_IN_SOURCE = re.compile(r"""(?:"\$?(?i:each|file)"\s*:|geo\.(?:data|tracks)\()\s*(["'`])(.{1,255}?)\1""")
TIME_IN_SOURCE = re.compile(r"Date\b|currentTime|(?:\$|geo\.)(?i:orbit|route)")


def plain(name):
    return re.sub(r"[\W_]", "", str(name).lower())


def fields(row, names):
    return {name: getattr(row, name) for name in names}


class Divider:
    def __init__(self, apps, database):
        self.rows = lambda name, app="workspace": apps.get_model(app, name).objects.using(database)
        #: By the hash of a document, the hashes of the files that it was made from, for its copies in forks.
        self.originals = {}

    def conversation(self, conversation):
        uploads = self.rows("Upload").filter(conversation=conversation).order_by("created")
        files = [self.dataset(upload) for upload in uploads]
        generations = list(self.rows("Generation").filter(conversation=conversation).order_by("created"))
        names = {str(each.layer): each.name for each in generations}
        self.rows("Layer").bulk_create(
            self.rows("Layer").model(id=id, conversation_id=conversation.id, name=name) for id, name in names.items()
        )
        self.rows("Request").bulk_create(
            self.rows("Request").model(
                id=each.id,
                conversation_id=conversation.id,
                datasets=[file.id for file in files if file.created <= each.created],
                **fields(each, REQUEST),
            )
            for each in generations
        )
        for generation in generations:
            if generation.artifact_id:
                self.version(generation, files)
        for position, entry in enumerate(conversation.scene):
            shown = {"shown": entry["version"], "position": position, "visible": entry["visible"]}
            self.rows("Layer").filter(id=entry["layer"]).update(**shown)
        for saved in self.rows("SavedScene").filter(conversation=conversation):
            scene = [{**entry, "name": names[entry["layer"]], "opacity": 1} for entry in saved.scene]
            self.rows("SavedScene").filter(id=saved.id).update(scene=scene)

    def dataset(self, upload):
        dataset = self.rows("Dataset").create(id=upload.id, conversation_id=upload.conversation_id, name=upload.name)
        file = self.rows("DatasetVersion").create(dataset=dataset, original_id=upload.content_id, **fields(upload, FILE))
        self.rows("Dataset").filter(id=dataset.id).update(current=file, created=upload.created)
        self.rows("DatasetVersion").filter(id=file.id).update(created=upload.created)
        file.created = upload.created
        return file

    def version(self, generation, files):
        content = self.rows("Content", "storage").get(hash=generation.source_id or generation.artifact_id)
        source = gzip.decompress(content.gzipped).decode()
        # A script read the time and its files when it first ran, and a document when it was made.
        time = (generation.kind == "script" and generation.ran_at) or generation.created
        version = self.rows("Version").create(
            id=generation.id,
            layer_id=generation.layer,
            scenario_time=time,
            uses_time=bool(TIME_IN_SOURCE.search(source)),
            **fields(generation, VERSION),
        )
        if files:
            version.datasets.add(*self.used(generation, source, files, time))

    def used(self, generation, source, files, time):
        """Of files with one name, a use got the latest that there was."""
        wanted = [name for _, name in FILE_IN_SOURCE.findall(source)]
        calls = self.rows("Computed").filter(generation=generation, function__in=["data", "tracks"])
        wanted += [name for call in calls for name in json.loads(call.args)[:1]]
        if generation.origin == "upload":
            wanted = [generation.words]
        used = {}
        for name in wanted:
            named = [each for each in files if each.dataset.name == name] or [
                each
                for each in files
                if plain(name) in (plain(each.dataset.name), plain(each.dataset.name.rpartition(".")[0]))
            ]
            for file in [each for each in named if each.created <= time][-1:] or named[:1]:
                used[file.original_id] = file
        is_first = generation.origin == "upload"
        # A fork's files all have the fork's date, so its copy of a document goes by the original's files.
        if generation.origin == "fork" and generation.artifact_id in self.originals:
            hashes, is_first = self.originals[generation.artifact_id]
            used = {each.original_id: each for each in files if each.original_id in hashes}
        elif generation.kind == "czml":
            self.originals[generation.artifact_id] = set(used), is_first
        if is_first:
            ids = [each.id for each in used.values()]
            self.rows("DatasetVersion").filter(id__in=ids).update(first_layer=generation.source_id)
        return used.values()


def divide(apps, editor):
    divider = Divider(apps, editor.connection.alias)
    rows = divider.rows
    for id in list(rows("Conversation").order_by("created").values_list("id", flat=True)):
        divider.conversation(rows("Conversation").get(id=id))
    rows("Generation").update(request=models.F("id"))
    rows("Generation").exclude(artifact=None).update(version=models.F("id"))
    # No script can have had these answers, since nothing was verified. The record still has them.
    rows("Computed").filter(generation__artifact=None).delete()
    rows("Computed").update(version=models.F("generation"))


class Migration(migrations.Migration):
    dependencies = [("workspace", "0008_add_layers_and_datasets")]
    operations = [migrations.RunPython(divide)]
