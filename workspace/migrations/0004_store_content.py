"""Sources, artifacts, answers and files move to the content store. The next migration drops their columns."""

import gzip
import hashlib

import django.db.models.deletion
from django.db import migrations, models

MOVED = {"Generation": ("source", "artifact"), "Computed": ("answer",), "Upload": ("content",)}


def copy_content(apps, editor):
    database = editor.connection.alias
    contents = apps.get_model("storage", "Content").objects.using(database)

    def store(data):
        digest = hashlib.sha256(data).hexdigest()
        if not contents.filter(hash=digest).exists():
            contents.create(hash=digest, size=len(data), gzipped=gzip.compress(data, 1, mtime=0))
        return digest

    for name, fields in MOVED.items():
        rows = apps.get_model("workspace", name).objects.using(database)
        for key in list(rows.values_list("pk", flat=True)):
            row, changes = rows.filter(pk=key), {}
            for field, value in row.values(*fields).get().items():
                data = value.encode() if isinstance(value, str) else bytes(value)
                changes[f"stored_{field}"] = store(data) if data or name != "Generation" else None
                # Emptied now, or SQLite would copy it again for each column that is dropped.
                changes[field] = "" if isinstance(value, str) else b""
                if name == "Upload":
                    changes["size"] = len(data)
            row.update(**changes)


def reference():
    return models.ForeignKey("storage.content", django.db.models.deletion.PROTECT, null=True, related_name="+")


class Migration(migrations.Migration):
    dependencies = [("storage", "0001_initial"), ("workspace", "0003_drop_stack_columns")]
    operations = [
        *(migrations.AddField(name, f"stored_{field}", reference()) for name, fields in MOVED.items() for field in fields),
        migrations.AddField("upload", "size", models.PositiveIntegerField(null=True)),
        migrations.RunPython(copy_content),
    ]
