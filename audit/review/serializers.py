"""The shapes of the audit API. `audit.documents` fills those that exports share."""

from typing import Any

from rest_framework.serializers import (
    BooleanField,
    CharField,
    ChoiceField,
    DateField,
    DateTimeField,
    DictField,
    FloatField,
    IntegerField,
    ListField,
    Serializer,
    UUIDField,
)

from audit import documents, models
from audit.review.verdicts import MAX_COMMENT


def _objects(help_text: str) -> ListField:
    return ListField(child=DictField(), help_text=help_text)


class AuditSummary(Serializer):
    id = UUIDField()
    created = DateTimeField()
    user = CharField(help_text="NAME#ID, if someone else had the username first.")
    user_id = IntegerField(allow_null=True)
    title = CharField(help_text="The start of the intent.")
    kind = CharField()
    origin = CharField()
    uses_model = BooleanField()
    model = CharField()
    outcome = CharField(help_text=", ".join(models.Outcome.values))
    verified = BooleanField()
    attempt_count = IntegerField()
    first_pass = BooleanField(allow_null=True)
    globe_ok = BooleanField(allow_null=True, help_text="As last reported by the browser.")
    broke_policy = BooleanField()
    rules = ListField(child=CharField(), help_text="The rules that any attempt broke.")
    skill_names = ListField(child=CharField())
    tokens = IntegerField()
    cost = FloatField(allow_null=True, help_text="In US dollars; null if unknown.")
    ms = IntegerField(allow_null=True)
    rating = CharField()
    review = CharField(help_text="The latest verdict, or empty.")
    erased = BooleanField()

    def to_representation(self, instance: models.Listing) -> dict[str, Any]:
        return documents.summary(instance)


class AuditGeneration(AuditSummary):
    conversation = UUIDField(allow_null=True)
    words = CharField(allow_null=True, help_text="The user's own.")
    proposed_intent = CharField(allow_null=True)
    intent = CharField(allow_null=True, help_text="As approved.")
    revises = UUIDField(allow_null=True)
    approved_by = CharField(allow_null=True)
    approved_at = DateTimeField(allow_null=True)
    skills = _objects("Name, revision, hash and score.")
    schema = CharField(allow_null=True, help_text="The CZML schema's hash.")
    attempts = _objects("Exact prompt (`messages`), reply, source, violations, tokens, cost and timings.")
    artifact = CharField(allow_null=True, help_text="The last output that passed verification.")
    description = CharField(allow_null=True)
    entity_count = IntegerField(allow_null=True)
    scenario_time = DateTimeField(help_text="What its source took for the present.")
    error = CharField(allow_null=True)
    finishes = _objects("Each outcome; a repair adds one.")
    runs = _objects("What browsers reported.")
    computed = _objects("A script's `geo` calls and their answers.")
    ratings = _objects("The user's thumbs and comments.")
    reviews = _objects("Reviewers' verdicts and comments.")
    other_events = _objects("Any other event that names the generation.")
    records = ListField(child=IntegerField(), help_text="The numbers of its events in the chain.")


class AuditEvent(Serializer):
    seq = IntegerField()
    at = DateTimeField()
    type = CharField()
    actor = CharField(allow_null=True)
    actor_id = IntegerField(allow_null=True)
    generation = UUIDField(allow_null=True)
    conversation = UUIDField(allow_null=True)
    data = DictField()  # type: ignore[assignment]
    erased = BooleanField()
    hash = CharField()

    def to_representation(self, instance: models.Event) -> dict[str, Any]:
        return documents.entry(instance)


class Review(Serializer):
    generation = UUIDField(read_only=True)
    verdict = ChoiceField(models.Review.choices)
    comment = CharField(required=False, allow_blank=True, max_length=MAX_COMMENT)
    by = CharField(read_only=True)
    at = DateTimeField(read_only=True)

    def to_representation(self, instance: models.Event) -> dict[str, Any]:
        return {"generation": str(instance.generation_id), "comment": ""} | documents.signed(instance)


class Range(Serializer):
    days = IntegerField(required=False, min_value=1, max_value=36_500, help_text="Without it, all time.")


class Rate(Serializer):
    passed = IntegerField()
    total = IntegerField()


class Spend(Serializer):
    name = CharField()
    calls = IntegerField()
    tokens = IntegerField()
    cost = FloatField(allow_null=True, help_text="US dollars, for the calls whose price is known.")
    unpriced_calls = IntegerField()


class Statistics(Serializer):
    since = DateField()
    generations = IntegerField()
    outcomes = DictField(child=IntegerField())
    first_attempt = Rate()
    on_globe = Rate()
    violations = DictField(child=IntegerField(), help_text="Generations by rule, commonest first.")
    median_ms = IntegerField(allow_null=True)
    p95_ms = IntegerField(allow_null=True)
    spend_by_user = Spend(many=True)
    spend_by_model = Spend(many=True)
