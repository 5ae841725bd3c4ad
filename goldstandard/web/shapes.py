"""The shapes of the replies that several calls share."""

from typing import Any

from rest_framework import serializers

from annotation.models import Item
from annotation.web.api import IdField, answers_by_name
from annotation.work.api import ServedItem
from goldstandard.models import Batch, Decision


def text(**options: Any) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, **options)


def value(help_text: str = "", **options: Any) -> serializers.JSONField:
    """Return the field for one question's value, or for several by question name."""
    shape = "A list of label names, a number, a text, or a list of passages."
    return serializers.JSONField(help_text=f"{help_text} {shape}".strip(), **options)


def question_name() -> serializers.CharField:
    return text(required=False, help_text="Its question's name, if there are several.")


class GoldDecision(serializers.Serializer):
    id = IdField()
    outcome = serializers.ChoiceField(Decision.Outcome.choices)
    labels = value("With one question.", allow_null=True, required=False)
    answers = answers_by_name(allow_null=True, required=False)
    reason = text(help_text=f"Empty, or one of {', '.join(Decision.Reason.values)}.")
    note = text()
    curator = text(allow_null=True)
    method = text(allow_null=True, help_text=f"If in bulk: {' or '.join(Batch.Method.values)}.")
    confidence = serializers.FloatField(allow_null=True)
    created_at = serializers.DateTimeField()
    undone_at = serializers.DateTimeField(allow_null=True)


class LoggedDecision(GoldDecision):
    item = ServedItem()


class GoldQuestion(serializers.Serializer):
    state = text()
    doubted = serializers.BooleanField()
    severity = serializers.FloatField()
    decision = GoldDecision(allow_null=True)


class GoldItem(serializers.Serializer):
    item = ServedItem()
    state = text(help_text=f"One of {', '.join(Item.State.values)}.")
    gold = value("With several questions, by name.", allow_null=True)
    decision = GoldDecision(allow_null=True, help_text="The newest one in force.")
    disputed = serializers.ListField(
        child=text(), required=False, help_text="With several questions: those in dispute."
    )
    questions = serializers.DictField(
        child=GoldQuestion(), required=False, help_text="With several: by name, those not open."
    )


class ShownAnswer(serializers.Serializer):
    annotator = text(allow_null=True, help_text="Null while names are hidden.")
    labels = value("Null for a comment without an answer.", allow_null=True, required=False)
    answers = answers_by_name(allow_null=True, required=False)
    comment = text()
    flagged = serializers.BooleanField()
    assisted = serializers.BooleanField()


class AnsweredItem(GoldItem):
    severity = serializers.FloatField(help_text="The mean distance between two of its answers.")
    doubted = serializers.BooleanField(help_text="A later answer differs from its gold.")
    example = serializers.BooleanField()
    revision = serializers.IntegerField(help_text="Changes whenever its answers do.")
    answers = ShownAnswer(many=True)


class Doubt(serializers.Serializer):
    item = IdField()
    question = question_name()
    reason = text()
    title = text()
    score = serializers.FloatField()
    note = text()
    annotator = text(allow_null=True)
    labels = value("What the model or objector would answer.", allow_null=True)
    other = GoldItem(allow_null=True, help_text="The like text that has other gold.")


class Precedent(GoldItem):
    score = serializers.FloatField(help_text="Similarity. 1 is the same text.")


class Case(AnsweredItem):
    model_labelled = value("A model's accepted label; with several, by name.", allow_null=True)
    request = GoldDecision(allow_null=True, help_text="An unmet request for one more answer.")
    held_by = text(allow_null=True, help_text="Another curator who has the item before them.")
    doubts = Doubt(many=True)
    precedents = Precedent(many=True)
