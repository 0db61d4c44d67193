"""An eval run becomes a job. One that was running gets a lease that has run out, so a sweep closes it."""

from django.db import migrations, models
from django.utils import timezone


def give_jobs(apps, schema_editor):
    database = schema_editor.connection.alias
    jobs = apps.get_model("storage", "Job").objects.using(database)
    for run in apps.get_model("skills_app", "EvalRun").objects.using(database).filter(status="running"):
        run.job = jobs.create(kind="eval", lease=timezone.now()).id
        run.save(update_fields=["job"])


class Migration(migrations.Migration):
    dependencies = [("skills_app", "0003_kinds_from_targets"), ("storage", "0002_jobs")]
    operations = [
        migrations.RemoveField("evalrun", "heartbeat"),
        migrations.AddField("evalrun", "case_ids", models.JSONField(default=list)),
        migrations.AddField("evalrun", "job", models.UUIDField(null=True)),
        migrations.RunPython(give_jobs, migrations.RunPython.noop),
    ]
