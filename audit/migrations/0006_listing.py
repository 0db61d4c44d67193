"""Renames the model and keeps its table. Django renames its content type, so the permission stays granted."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("audit", "0005_restate_listings")]
    operations = [
        migrations.AlterModelTable("Generation", "audit_generation"),
        migrations.RenameModel("Generation", "Listing"),
        migrations.AlterModelOptions(
            "Listing",
            {
                "default_permissions": (),
                "permissions": [("review", "Can review every generation")],
                "verbose_name": "generation",
            },
        ),
    ]
