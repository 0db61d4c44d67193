import codegen.targets
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('skills_app', '0002_working_copy'),
    ]

    operations = [
        migrations.AlterField(
            model_name='evalcase',
            name='kind',
            field=models.CharField(choices=codegen.targets.choices, default='script', max_length=6),
        ),
        migrations.AlterField(
            model_name='evalresult',
            name='kind',
            field=models.CharField(choices=codegen.targets.choices, max_length=6),
        ),
        migrations.AlterField(
            model_name='skillrevision',
            name='kind',
            field=models.CharField(choices=codegen.targets.choices, max_length=6),
        ),
    ]
