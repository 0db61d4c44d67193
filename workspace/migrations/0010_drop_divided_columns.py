from django.db import migrations, models

MOVED = (
    *("origin", "words", "intent", "expires", "decided_by", "proposed_intent", "name"),
    *("artifact", "build", "description", "notes", "entity_count", "displaced", "run", "ran_at"),
)


class Migration(migrations.Migration):
    dependencies = [("workspace", "0009_fill_layers_and_datasets")]
    operations = [
        migrations.DeleteModel("Upload"),
        migrations.RemoveField("conversation", "scene"),
        migrations.RemoveIndex("generation", "workspace_g_status_ba5640_idx"),
        *(migrations.RemoveField("generation", name) for name in MOVED),
        migrations.AlterField("generation", "request", models.ForeignKey("workspace.request", models.CASCADE)),
        migrations.AlterField("generation", "layer", models.ForeignKey("workspace.layer", models.CASCADE)),
        migrations.AddIndex("generation", models.Index(fields=["status"], name="workspace_generation_status")),
        migrations.RemoveConstraint("computed", "one_answer_per_call"),
        migrations.RemoveField("computed", "generation"),
        migrations.AlterField(
            "computed", "version", models.ForeignKey("workspace.version", models.CASCADE, related_name="computed")
        ),
        migrations.AddConstraint("computed", models.UniqueConstraint(fields=("version", "key"), name="one_answer_per_call")),
    ]
