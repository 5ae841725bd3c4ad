"""What the calls about language models take and give."""

from typing import Any

from rest_framework import serializers

from annotation.web.api import IdField, answers_by_name
from classifier.llm import prompts, provenance, runs
from classifier.llm.endpoints import MAX_KEY, MAX_URL
from classifier.models import Consent, Prompt, Run


def _number(name: str, kind: Any = serializers.IntegerField, **options: Any) -> Any:
    least, most = (prompts.LIMITS | runs.LIMITS)[name]
    return kind(min_value=least, max_value=most, required=False, **options)


def _url(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_URL, **options)


class LlmAddress(serializers.Serializer):
    id = serializers.IntegerField(
        read_only=True, allow_null=True, help_text="Null if the environment sets it."
    )
    url = _url()
    key = serializers.CharField(
        max_length=MAX_KEY, write_only=True, required=False, allow_blank=True
    )
    has_key = serializers.BooleanField(read_only=True)


class LlmTrial(serializers.Serializer):
    url = _url(write_only=True, required=False, help_text="Needed if there are several.")
    model = serializers.CharField(max_length=prompts.MAX_MODEL, write_only=True)
    works = serializers.BooleanField(read_only=True)
    message = serializers.CharField(read_only=True)


class LlmConsent(serializers.ModelSerializer):
    class Meta:
        model = Consent
        fields = ["id", "url", "created_at"]
        read_only_fields = ["created_at"]


class LlmDestination(serializers.Serializer):
    url = serializers.CharField()
    notice = serializers.CharField(help_text="What goes there. Read it before you agree.")
    agreed = serializers.BooleanField()


class LlmStatus(serializers.Serializer):
    addresses = LlmDestination(many=True)
    consents = LlmConsent(many=True)
    tuning = serializers.IntegerField(
        allow_null=True, help_text="Coded items in the tuning part. Null until they are counted."
    )
    validation = serializers.IntegerField(allow_null=True, help_text="The same in the sealed part.")
    scored_on_sealed = serializers.ListField(child=serializers.CharField(), help_text="Versions.")


class NewPrompt(serializers.Serializer):
    """What is left out stays as the name's latest version has it."""

    name = serializers.CharField(max_length=prompts.MAX_NAME)
    model = serializers.CharField(max_length=prompts.MAX_MODEL, required=False)
    instructions = serializers.CharField(
        max_length=prompts.MAX_INSTRUCTIONS, required=False, allow_blank=True
    )
    nearest = _number("nearest", help_text="Gold examples to show with each item.")
    temperature = _number("temperature", serializers.FloatField)
    max_tokens = _number("max_tokens", help_text="Of one reply.")


class PromptVersion(serializers.ModelSerializer):
    failures = serializers.SerializerMethodField()

    class Meta:
        model = Prompt
        fields = [
            *("id", "name", "number", "created_at", "model", "instructions", "nearest"),
            *("temperature", "max_tokens", "codebook_version", "text", "schema", "failures"),
        ]

    def get_failures(self, prompt: Prompt) -> dict[str, int]:
        return provenance.count_failures(prompt)


class LlmPlan(serializers.Serializer):
    part = serializers.ChoiceField(Run.Part.values)
    limit = _number("limit", allow_null=True, help_text="A random sample of so many items.")
    repeats = _number("repeats", help_text="Replies for each item: 3 to measure stability.")


class NewLlmRun(LlmPlan):
    prompt = IdField()
    url = _url(required=False, help_text="Needed if there are several.")
    cap = _number("cap", allow_null=True, help_text="The most tokens that it may use.")
    at_once = _number("at_once", help_text="The most calls at a time.")
    timeout = _number("timeout", help_text="Seconds to wait for one reply.")


class LlmEstimate(serializers.Serializer):
    items = serializers.IntegerField()
    calls = serializers.IntegerField(help_text="Those that have no stored reply.")
    prompt_tokens = serializers.IntegerField()
    reply_tokens = serializers.IntegerField()
    updating = serializers.BooleanField(help_text="Whether a newer estimate is on its way.")


class LlmRun(serializers.ModelSerializer):
    state = serializers.SerializerMethodField(help_text="running, paused or done")
    adjustments = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Run
        fields = [
            *("id", "prompt", "url", "part", "limit", "repeats", "cap", "at_once", "timeout"),
            *("state", "note", "total", "answered", "failed", "tokens", "adjustments"),
            *("created_at", "finished_at"),
        ]

    def get_state(self, run: Run) -> str:
        return runs.state_of(run)


class LlmResumption(serializers.Serializer):
    cap = _number("cap", help_text="In place of the run's own.")


class TuningQuery(serializers.Serializer):
    reveal = serializers.BooleanField(
        default=False, help_text="Also the items that you may still be given."
    )


class ComparisonQuery(TuningQuery):
    other = IdField(help_text="The version to compare with.")


class TuningReply(serializers.Serializer):
    version = serializers.CharField()
    answers = answers_by_name(allow_null=True)
    differs_on = serializers.ListField(
        child=serializers.CharField(), help_text="The questions on which people answered otherwise."
    )
    reason = serializers.CharField()
    failure = serializers.CharField()
    detail = serializers.CharField()
    raw = serializers.CharField()


class TuningItem(serializers.Serializer):
    item = serializers.IntegerField()
    key = serializers.CharField()
    text = serializers.CharField()
    target = serializers.CharField()
    people = serializers.DictField(help_text="By question name: its gold, or else each answer.")
    replies = TuningReply(many=True)


class TuningScore(serializers.Serializer):
    question = serializers.CharField()
    items = serializers.IntegerField()
    agreement = serializers.FloatField()


class TuningErrors(serializers.Serializer):
    scores = TuningScore(many=True)
    items = TuningItem(many=True)
    hidden = serializers.IntegerField(help_text="Items that you may still be given.")


class TuningDifference(serializers.Serializer):
    value = serializers.FloatField()
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)


class ComparedScore(TuningScore):
    other_agreement = serializers.FloatField()
    better_on = serializers.IntegerField()
    worse_on = serializers.IntegerField()
    difference = TuningDifference()


class TuningComparison(TuningErrors):
    scores = ComparedScore(many=True)
