"""The shapes of the replies that several calls share."""

from typing import Any

from rest_framework import serializers

from annotation.models import Item
from annotation.web.api import IdField, label_names
from annotation.work.api import ServedItem
from goldstandard.models import Batch, Decision


def text(**options: Any) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, **options)


class GoldDecision(serializers.Serializer):
    id = IdField()
    outcome = serializers.ChoiceField(Decision.Outcome.choices)
    labels = label_names(allow_null=True)
    reason = text(help_text=f"Empty, or one of {', '.join(Decision.Reason.values)}.")
    note = text()
    curator = text(allow_null=True)
    method = text(allow_null=True, help_text=f"If in bulk: {' or '.join(Batch.Method.values)}.")
    confidence = serializers.FloatField(allow_null=True)
    created_at = serializers.DateTimeField()
    undone_at = serializers.DateTimeField(allow_null=True)


class LoggedDecision(GoldDecision):
    item = ServedItem()


class GoldItem(serializers.Serializer):
    item = ServedItem()
    state = text(help_text=f"One of {', '.join(Item.State.values)}.")
    gold = label_names(allow_null=True)
    decision = GoldDecision(allow_null=True, help_text="The one in force.")


class ShownAnswer(serializers.Serializer):
    annotator = text(allow_null=True, help_text="Null while names are hidden.")
    labels = label_names(allow_null=True, help_text="Null for a comment without an answer.")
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
    reason = text()
    title = text()
    score = serializers.FloatField()
    note = text()
    annotator = text(allow_null=True)
    labels = label_names(allow_null=True, help_text="What the model or objector would answer.")
    other = GoldItem(allow_null=True, help_text="The like text that has other gold.")


class Precedent(GoldItem):
    score = serializers.FloatField(help_text="Similarity. 1 is the same text.")


class Case(AnsweredItem):
    request = GoldDecision(allow_null=True, help_text="An unmet request for one more answer.")
    held_by = text(allow_null=True, help_text="Another curator who has the item before them.")
    doubts = Doubt(many=True)
    precedents = Precedent(many=True)
