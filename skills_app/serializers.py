"""The shapes of the REST API's requests and answers, and of the `prompt` command's lines."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from codegen import prompts, targets
from codegen.model import Message
from codegen.options import MAX_INTENT_LENGTH
from codegen.skills import Selection
from skills_app.models import Skill, SkillRevision


class SkillRevisionSerializer(serializers.ModelSerializer):
    requests = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = SkillRevision
        fields = ["number", "origin", "author", "note", "created", *SkillRevision.CONTENT]


class SkillSerializer(serializers.ModelSerializer):
    published = SkillRevisionSerializer(allow_null=True)
    draft = serializers.SerializerMethodField()

    class Meta:
        model = Skill
        fields = ["name", "enabled", "version", "changed", "published", "draft"]

    @extend_schema_field(SkillRevisionSerializer(allow_null=True))
    def get_draft(self, skill: Skill) -> Any:
        return SkillRevisionSerializer(skill.latest).data if skill.has_draft else None


class ExampleProblemSerializer(serializers.Serializer):
    example = serializers.CharField()
    line = serializers.IntegerField(help_text="In the skill's body, from 1.")
    rule = serializers.CharField()
    message = serializers.CharField()
    hint = serializers.CharField()
    refused = serializers.BooleanField(help_text="False for a warning.")


class SavedSkillSerializer(SkillSerializer):
    problems = ExampleProblemSerializer(many=True)

    class Meta(SkillSerializer.Meta):
        fields = [*SkillSerializer.Meta.fields, "problems"]


class SkillVersionSerializer(serializers.Serializer):
    version = serializers.IntegerField(help_text="As last read. If it has changed since, the answer is 409.")


class SkillEditSerializer(SkillVersionSerializer):
    kind = serializers.ChoiceField(targets.choices(), required=False)
    description = serializers.CharField(required=False)
    body = serializers.CharField(required=False)
    requests = serializers.ListField(child=serializers.CharField(), required=False)
    core = serializers.BooleanField(required=False)
    addon = serializers.BooleanField(required=False)
    enabled = serializers.BooleanField(required=False)
    note = serializers.CharField(max_length=200, default="", allow_blank=True)
    publish = serializers.BooleanField(default=False, help_text="Otherwise the text is saved as a draft.")


class NewSkillSerializer(SkillEditSerializer):
    version = None  # type: ignore[assignment]
    name = serializers.CharField()
    description = serializers.CharField()
    body = serializers.CharField()


class SkillRollbackSerializer(SkillVersionSerializer):
    revision = serializers.IntegerField(min_value=1, max_value=2**31 - 1)


class PromptInputSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(targets.choices())
    intent = serializers.CharField(max_length=MAX_INTENT_LENGTH, trim_whitespace=False)
    drafts = serializers.BooleanField(default=False)


class PromptSerializer(serializers.Serializer):
    intent = serializers.CharField()
    ranking = serializers.ListField(child=serializers.CharField(), help_text="Skill names, best first.")
    scores = serializers.DictField(child=serializers.FloatField())
    skills = serializers.ListField(
        child=serializers.CharField(), help_text="The matched skills in the prompt."
    )
    addons = serializers.ListField(child=serializers.CharField())
    core = serializers.ListField(child=serializers.CharField())
    messages = serializers.ListField(child=serializers.DictField())
    tokens = serializers.IntegerField(help_text="Of the messages' text, in cl100k.")


def prompt_report(intent: str, selection: Selection, messages: list[Message]) -> dict[str, Any]:
    return {
        "intent": intent,
        "ranking": [match.skill.name for match in selection.ranking],
        "scores": {match.skill.name: match.score for match in selection.ranking + selection.addons},
        "skills": [match.skill.name for match in selection.matches],
        "addons": [match.skill.name for match in selection.addons],
        "core": [skill.name for skill in selection.core],
        "messages": messages,
        "tokens": sum(prompts.count_tokens(message["content"]) for message in messages),
    }
