"""Skills and the CZML schema, each with its revisions, and the evals that measure them."""

import hashlib
from typing import Any, ClassVar, NoReturn

from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone

from codegen import skills, targets
from codegen.options import MAX_INTENT_LENGTH
from codegen.skills import files

#: The field in which an exported file names its revision.
BASE = "exported_from"


class Document(models.Model):
    """Something with revisions. `skills_app.revisions` makes every change."""

    #: The prefix of the types of this document's audit events.
    noun: ClassVar[str]
    # Each subclass points these at its own kind of revision. `latest` is None only until the first is saved.
    latest: Any
    published: Any
    revisions: Any

    name = models.CharField(
        max_length=64, unique=True, validators=[RegexValidator(files.NAME, files.NAME_RULE)]
    )
    #: Rises with each change, so that an editor can tell that another got there first.
    version = models.PositiveIntegerField(default=0)
    changed = models.DateTimeField(default=timezone.now)
    #: The digest of the shipped text at the last start. It is empty unless the document is built in.
    builtin_digest = models.CharField(max_length=64, blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @property
    def has_draft(self) -> bool:
        return self.latest != self.published


class Revision(models.Model):
    class Origin(models.TextChoices):
        BUILTIN = "builtin", "Built in"
        EDIT = "edit"
        IMPORT = "import"
        ROLLBACK = "rollback"

    #: The fields that hold the text, as opposed to its history.
    CONTENT: ClassVar[tuple[str, ...]]

    number = models.PositiveIntegerField()
    origin = models.CharField(max_length=10, choices=Origin)
    # The author is a name and not a foreign key, so that the history outlives the account.
    author = models.CharField(max_length=150, blank=True)
    note = models.CharField(max_length=200, blank=True)
    created = models.DateTimeField(default=timezone.now)
    #: For an import of an exported file: a digest of its base and of who, or what path, it came from.
    working_copy = models.CharField(max_length=64, blank=True)

    class Meta:
        abstract = True
        ordering = ["-number"]
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="unique_%(class)s")]

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A revision cannot be changed.")
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("A revision cannot be deleted.")

    @property
    def content(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in self.CONTENT}

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.as_text().encode()).hexdigest()

    @property
    def mark(self) -> str:
        """Names this revision in an exported file. The digest tells it from another installation's."""
        return f"{self.number}-{self.digest[:12]}"

    def as_text(self) -> str:
        """The revision as a file, for diffs, downloads and the record."""
        raise NotImplementedError


class Skill(Document):
    noun = "skill"

    enabled = models.BooleanField(default=True)
    latest: Any = models.ForeignKey("SkillRevision", models.PROTECT, null=True, related_name="+")
    published = models.ForeignKey("SkillRevision", models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["name"]

    @classmethod
    def named(cls, name: str) -> "Skill":
        """The stored skill, or a new one that its first revision will save."""
        return cls.objects.filter(name=name).first() or cls(name=name)


class SkillRevision(Revision):
    CONTENT = ("kind", "description", "body", "requests", "core", "addon")

    document = models.ForeignKey(Skill, models.PROTECT, related_name="revisions")
    kind = models.CharField(max_length=6, choices=targets.choices)
    description = models.TextField()
    body = models.TextField()
    requests = models.JSONField(default=list)
    core = models.BooleanField(default=False)
    addon = models.BooleanField(default=False)

    @classmethod
    def content_of(cls, skill: skills.Skill) -> dict[str, Any]:
        return {field: getattr(skill, field) for field in cls.CONTENT} | {"requests": list(skill.requests)}

    def as_skill(self) -> skills.Skill:
        content: dict[str, Any] = {**self.content, "requests": tuple(self.requests)}
        return skills.Skill(name=self.document.name, revision=self.number, **content)

    def as_text(self) -> str:
        return files.dump(self.as_skill())


class CzmlSchema(Document):
    """The CZML schema. The table has one row, named `czml`."""

    noun = "schema"

    latest: Any = models.ForeignKey("SchemaRevision", models.PROTECT, null=True, related_name="+")
    published: Any = models.ForeignKey("SchemaRevision", models.PROTECT, null=True, related_name="+")

    class Meta:
        verbose_name = verbose_name_plural = "CZML schema"


class SchemaRevision(Revision):
    CONTENT = ("text",)

    document = models.ForeignKey(CzmlSchema, models.PROTECT, related_name="revisions")
    # The schema is kept as text, because PostgreSQL's JSON type would reorder the keys.
    text = models.TextField()

    def as_text(self) -> str:
        return self.text


class EvalCase(models.Model):
    request = models.TextField(max_length=MAX_INTENT_LENGTH)
    kind = models.CharField(max_length=6, choices=targets.choices, default="script")
    must_contain = models.TextField(
        blank=True,
        max_length=4000,
        help_text="One text a line, in any letter case; separate alternatives with |. "
        "Leave it empty to ask only that the result is verified.",
    )
    enabled = models.BooleanField(default=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.request[:80]

    def missing_from(self, output: str) -> list[str]:
        """The lines of `must_contain` that the output does not meet. Spacing does not count."""
        squeezed = _squeeze(output)
        lines = [line.strip() for line in self.must_contain.splitlines() if line.strip()]
        return [line for line in lines if not any(t and t in squeezed for t in _squeeze(line).split("|"))]


def _squeeze(text: str) -> str:
    return "".join(text.casefold().split())


class EvalRun(models.Model):
    class Status(models.TextChoices):
        RUNNING = "running"
        FINISHED = "finished"
        STOPPED = "stopped"
        FAILED = "failed"
        INTERRUPTED = "interrupted"

    started_by = models.CharField(max_length=150, blank=True)
    model = models.CharField(max_length=200)
    drafts = models.BooleanField("used drafts", default=False)
    total = models.PositiveIntegerField()
    status = models.CharField(max_length=12, choices=Status, default=Status.RUNNING)
    error = models.TextField(blank=True)
    started = models.DateTimeField(default=timezone.now)
    #: The cases that were chosen. Its results hold copies of those that have run.
    case_ids = models.JSONField(default=list)
    #: The id of its `storage.Job` while it runs.
    job = models.UUIDField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["status"], condition=models.Q(status="running"), name="one_eval_run"
            )
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}"


class EvalResult(models.Model):
    """One case in one run. It copies the case, which may later change or go."""

    run = models.ForeignKey(EvalRun, models.CASCADE, related_name="results")
    request = models.TextField()
    kind = models.CharField(max_length=6, choices=targets.choices)
    must_contain = models.TextField(blank=True)
    generation = models.UUIDField()
    #: None until the case has ended.
    passed = models.BooleanField(null=True)
    problem = models.TextField(blank=True)
    attempts = models.PositiveIntegerField(default=0)
    tokens = models.PositiveIntegerField(default=0)
    #: In US dollars; None when the model's price is unknown.
    cost = models.FloatField(null=True)
    seconds = models.FloatField(default=0)

    class Meta:
        ordering = ["id"]
        default_permissions = ()
