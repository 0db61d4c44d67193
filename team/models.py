from typing import Any

from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.functions import Lower

POSITIVE = [MinValueValidator(1)]
NOT_NEGATIVE = [MinValueValidator(0)]


class Person(User):
    """A user, as the admin's Team section shows one."""

    class Meta:
        proxy = True
        verbose_name_plural = "people"


class Token(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=8, help_text="The token's first characters, to tell it by.")
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]


class Connection(models.Model):
    class Provider(models.TextChoices):
        OPENAI = "openai", "OpenAI"
        ANTHROPIC = "anthropic", "Anthropic"
        GEMINI = "gemini", "Gemini"
        AZURE = "azure", "Azure OpenAI"
        BEDROCK = "bedrock", "Amazon Bedrock"
        VERTEX = "vertex_ai", "Google Vertex AI"
        OPENROUTER = "openrouter", "OpenRouter"
        OLLAMA = "ollama", "Ollama"
        COMPATIBLE = "compatible", "Any OpenAI-compatible server"

    class Effort(models.TextChoices):
        LOW = "low", "Low: quick and cheap"
        MEDIUM = "medium"
        HIGH = "high"
        DEFAULT = "default", "The provider's default"

    name = models.CharField(max_length=100, unique=True)
    provider = models.CharField(max_length=20, choices=Provider, default=Provider.OPENAI)
    model = models.CharField(max_length=150)
    base_url = models.CharField("URL", max_length=500, blank=True)
    region = models.SlugField(max_length=40, blank=True, db_index=False)
    base_model = models.CharField("underlying model", max_length=150, blank=True)
    effort = models.CharField("reasoning effort", max_length=10, choices=Effort, default=Effort.LOW)
    encrypted_key = models.TextField(blank=True, editable=False)
    input_price = models.FloatField(null=True, blank=True, validators=NOT_NEGATIVE)
    output_price = models.FloatField(null=True, blank=True, validators=NOT_NEGATIVE)

    class Meta:
        verbose_name = "model connection"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class TeamPolicy(models.Model):
    """The admins' choices, in one row. A limit or budget of None is no limit."""

    id = models.PositiveSmallIntegerField(primary_key=True, editable=False)
    chat_connection = models.ForeignKey(
        Connection, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name="chat model"
    )
    generation_connection = models.ForeignKey(
        Connection, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name="generation model"
    )
    reviewer_approval = models.BooleanField("a reviewer must approve", default=False)
    approval_hours = models.FloatField(
        "hours to approve", default=24, validators=[MinValueValidator(0.01), MaxValueValidator(24 * 365)]
    )
    #: Fields of `codegen.options.Options` that replace the environment's.
    overrides = models.JSONField(default=dict, editable=False)
    #: None follows the environment.
    enabled_tools = models.JSONField(null=True, blank=True)
    base_maps = models.JSONField(default=list, blank=True)
    requests_per_minute = models.PositiveIntegerField(null=True, blank=True, default=600, validators=POSITIVE)
    concurrent_generations = models.PositiveIntegerField(
        null=True, blank=True, default=10, validators=POSITIVE
    )
    token_budget = models.PositiveBigIntegerField("tokens a month", null=True, blank=True)
    cost_budget = models.FloatField("US dollars a month", null=True, blank=True, validators=NOT_NEGATIVE)
    storage_gigabytes = models.FloatField(
        "storage in GB",
        null=True,
        blank=True,
        default=10,
        validators=[*NOT_NEGATIVE, MaxValueValidator(1_000_000)],
    )
    team_token_budget = models.PositiveBigIntegerField("team tokens a month", null=True, blank=True)
    team_cost_budget = models.FloatField(
        "team US dollars a month", null=True, blank=True, validators=NOT_NEGATIVE
    )

    class Meta:
        verbose_name = verbose_name_plural = "policy"

    def __str__(self) -> str:
        return "Team policy"

    def save(self, **kwargs: Any) -> None:
        self.pk = 1
        super().save(**kwargs)

    @classmethod
    def load(cls) -> "TeamPolicy":
        """The row, or the defaults until an admin has saved one."""
        return next(iter(cls.objects.all()), None) or cls()


class Allowance(models.Model):
    """One person's own limits. None follows the policy."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    requests_per_minute = models.PositiveIntegerField(null=True, blank=True, validators=POSITIVE)
    concurrent_generations = models.PositiveIntegerField(null=True, blank=True, validators=POSITIVE)
    token_budget = models.PositiveBigIntegerField("tokens a month", null=True, blank=True)
    cost_budget = models.FloatField("US dollars a month", null=True, blank=True, validators=NOT_NEGATIVE)


class Counter(models.Model):
    """How often something has happened in a window of time."""

    key = models.CharField(max_length=100, primary_key=True)
    count = models.IntegerField(default=0)
    ends = models.DateTimeField()


class Spend(models.Model):
    """One person's use of models in one month. It outlives them, since the team's budget still counts it."""

    month = models.DateField()
    user_id = models.BigIntegerField()
    tokens = models.BigIntegerField(default=0)
    cost = models.FloatField(default=0)
    unpriced_tokens = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["month", "user_id"], name="one_spend_a_month")]


class Reservation(models.Model):
    """The most that a call under way can spend. It expires in case its process dies."""

    user_id = models.BigIntegerField()
    tokens = models.BigIntegerField()
    cost = models.FloatField()
    expires = models.DateTimeField()


class TeamSite(models.Model):
    name = models.CharField(max_length=200)
    latitude = models.FloatField(validators=[MinValueValidator(-90), MaxValueValidator(90)])
    longitude = models.FloatField(validators=[MinValueValidator(-180), MaxValueValidator(180)])
    height = models.FloatField(default=0, help_text="Metres above the ellipsoid.")
    aliases = models.CharField(
        "other names", max_length=500, blank=True, help_text="Separated by semicolons."
    )
    updated = models.DateTimeField(auto_now=True, db_index=True)

    class Meta:
        verbose_name = "site"
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"), name="one_site_a_name", violation_error_message="A site has that name already."
            )
        ]

    def __str__(self) -> str:
        return self.name
