import django.db.models.deletion
from django.db import migrations, models

MOVED = [("generation", "source"), ("generation", "artifact"), ("computed", "answer"), ("upload", "content")]


def reference():
    return models.ForeignKey("storage.content", django.db.models.deletion.PROTECT, related_name="+")


class Migration(migrations.Migration):
    dependencies = [("workspace", "0004_store_content")]
    operations = [
        *(migrations.RemoveField(name, field) for name, field in MOVED),
        *(migrations.RenameField(name, f"stored_{field}", field) for name, field in MOVED),
        migrations.AlterField("computed", "answer", reference()),
        migrations.AlterField("upload", "content", reference()),
        migrations.AlterField("upload", "size", models.PositiveIntegerField()),
    ]
