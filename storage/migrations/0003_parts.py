import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('storage', '0002_jobs'),
    ]

    operations = [
        migrations.AddField(
            model_name='content',
            name='has_parts',
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name='Part',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('content', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='wholes', to='storage.content')),
                ('whole', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='storage.content')),
            ],
            options={
                'default_permissions': (),
            },
        ),
    ]
