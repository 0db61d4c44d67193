import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('team', '0002_more_providers'),
    ]

    operations = [
        migrations.AddField(
            model_name='teampolicy',
            name='storage_gigabytes',
            field=models.FloatField(blank=True, default=10, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)], verbose_name='storage in GB'),
        ),
    ]
