"""The tables for requests, layers, versions and datasets. The next migration fills them."""

import uuid

from django.db import migrations, models

from storage.text import AnyJSON, AnyText


def key():
    return "id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)


def within(model, name):
    return models.ForeignKey(f"workspace.{model}", models.CASCADE, related_name=name)


def content(**options):
    return models.ForeignKey("storage.content", models.PROTECT, related_name="+", **options)


def pointer(model, name):
    return models.OneToOneField(f"workspace.{model}", models.SET_NULL, null=True, related_name=name)


class Migration(migrations.Migration):
    dependencies = [("storage", "0003_parts"), ("workspace", "0007_leases_on_jobs")]
    operations = [
        migrations.CreateModel("Request", [
            key(),
            ("conversation", within("conversation", "requests")),
            ("origin", models.CharField(max_length=16)),
            ("words", AnyText(blank=True)),
            ("intent", AnyText()),
            ("datasets", models.JSONField(default=list)),
            ("expires", models.DateTimeField(null=True)),
            ("decided_by", models.CharField(blank=True, max_length=150)),
            ("proposed_intent", AnyText(blank=True)),
        ], {"abstract": False}),
        migrations.CreateModel("Dataset", [
            key(),
            ("conversation", within("conversation", "datasets")),
            ("name", models.CharField(max_length=255)),
            ("created", models.DateTimeField(auto_now_add=True)),
        ], {"abstract": False}),
        migrations.CreateModel("DatasetVersion", [
            ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ("dataset", within("dataset", "versions")),
            ("number", models.PositiveIntegerField(default=1)),
            ("original", content()),
            ("size", models.PositiveIntegerField()),
            ("choices", AnyJSON(default=dict)),
            ("table", content(null=True)),
            ("error", AnyText(blank=True)),
            ("first_layer", models.CharField(blank=True, max_length=64)),
            ("format", models.CharField(max_length=16)),
            ("rows", models.PositiveIntegerField()),
            ("skipped", AnyJSON(default=list)),
            ("skipped_count", models.PositiveIntegerField(default=0)),
            ("summary", AnyText()),
            ("created", models.DateTimeField(auto_now_add=True)),
        ], {"ordering": ["dataset__created", "number"]}),
        migrations.AddField("dataset", "current", pointer("datasetversion", "current_of")),
        migrations.CreateModel("Layer", [
            key(),
            ("conversation", within("conversation", "layers")),
            ("name", AnyText()),
            ("position", models.PositiveIntegerField(default=0)),
            ("visible", models.BooleanField(default=True)),
            ("opacity", models.FloatField(default=1)),
        ], {"abstract": False}),
        migrations.CreateModel("Version", [
            ("id", models.UUIDField(primary_key=True, serialize=False)),
            ("layer", within("layer", "versions")),
            ("artifact", content()),
            ("build", models.PositiveIntegerField(default=1)),
            ("title", AnyText(blank=True)),
            ("description", AnyText(blank=True)),
            ("notes", AnyJSON(default=list)),
            ("entity_count", models.PositiveIntegerField(null=True)),
            ("datasets", models.ManyToManyField("workspace.datasetversion", related_name="users")),
            ("scenario_time", models.DateTimeField()),
            ("uses_time", models.BooleanField(default=False)),
            ("carried", content(null=True)),
            ("displaced", models.UUIDField(null=True)),
            ("run", AnyJSON(null=True)),
            ("ran_at", models.DateTimeField(null=True)),
        ], {"abstract": False}),
        migrations.AddField("layer", "shown", pointer("version", "showing")),
        migrations.AddField("generation", "version", pointer("version", "generation")),
        migrations.AddField("generation", "request", models.ForeignKey("workspace.request", models.CASCADE, null=True)),
        migrations.AddField(
            "computed", "version", models.ForeignKey("workspace.version", models.CASCADE, null=True, related_name="computed")
        ),
        migrations.AddField("conversation", "scenario_time", models.DateTimeField(null=True)),
        migrations.AddField("savedscene", "time", models.DateTimeField(null=True)),
        migrations.AddField("savedscene", "datasets", models.JSONField(default=dict)),
        migrations.AlterField("savedscene", "scene", AnyJSON()),
    ]
