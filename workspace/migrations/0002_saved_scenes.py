"""Undo and redo become rows. The next migration drops their columns, as PostgreSQL cannot do both at once."""

import django.db.models.deletion
from django.db import migrations, models


def copy_stacks(apps, editor):
    database = editor.connection.alias
    SavedScene = apps.get_model("workspace", "SavedScene")
    conversations = apps.get_model("workspace", "Conversation").objects.using(database)
    for conversation in conversations.only("undo", "redo").iterator(chunk_size=20):
        for direction in ("undo", "redo"):
            SavedScene.objects.using(database).bulk_create(
                SavedScene(conversation=conversation, direction=direction, scene=scene)
                for scene in getattr(conversation, direction)
            )


class Migration(migrations.Migration):
    dependencies = [("workspace", "0001_initial")]
    operations = [
        migrations.CreateModel(
            name="SavedScene",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("direction", models.CharField(max_length=4)),
                ("scene", models.JSONField()),
                ("conversation", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="saved_scenes", to="workspace.conversation")),
            ],
            options={"ordering": ["id"]},
        ),
        migrations.RunPython(copy_stacks),
    ]
