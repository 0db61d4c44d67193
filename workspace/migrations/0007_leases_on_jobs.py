import codegen.targets
from django.db import migrations, models


def move_leases(apps, schema_editor):
    database = schema_editor.connection.alias
    for table, kind in (("Generation", "generation"), ("Message", "reply")):
        for row in apps.get_model("workspace", table).objects.using(database).exclude(job=None):
            apps.get_model("storage", "Job").objects.using(database).create(id=row.job, kind=kind, lease=row.lease)


class Migration(migrations.Migration):

    dependencies = [
        ('storage', '0002_jobs'),
        ('workspace', '0006_stages_and_decisions'),
    ]

    operations = [
        migrations.RunPython(move_leases),
        migrations.RemoveField(
            model_name='generation',
            name='lease',
        ),
        migrations.RemoveField(
            model_name='message',
            name='lease',
        ),
        migrations.AlterField(
            model_name='generation',
            name='kind',
            field=models.CharField(choices=codegen.targets.choices, max_length=8),
        ),
    ]
