from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('workspace', '0002_saved_scenes'),
    ]

    operations = [
        migrations.RemoveField(
            model_name='conversation',
            name='redo',
        ),
        migrations.RemoveField(
            model_name='conversation',
            name='undo',
        ),
        migrations.AlterField(
            model_name='generation',
            name='status',
            field=models.CharField(choices=[('proposed', 'Awaiting approval'), ('running', 'Running'), ('verified', 'Verified'), ('failed', 'Failed'), ('error', 'Error'), ('stopped', 'Stopped'), ('rejected', 'Rejected'), ('expired', 'Expired')], default='proposed', max_length=16),
        ),
    ]
