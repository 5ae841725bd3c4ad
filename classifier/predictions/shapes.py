"""What the calls about predictions take and give."""

from rest_framework import serializers

from annotation.web.api import IdField, label_names


class PredictionQuery(serializers.Serializer):
    model = IdField(required=False, help_text="The active version by default.")
    label = serializers.CharField(max_length=300, default="")  # type: ignore[assignment]
    item = IdField(required=False, help_text="This item alone.")
    with_gold = serializers.BooleanField(default=True)
    reveal = serializers.BooleanField(
        default=False, help_text="Include the items that you may still be given; then you are not."
    )


class StandingDecision(serializers.Serializer):
    id = IdField()
    outcome = serializers.CharField()
    author = serializers.CharField(allow_null=True)


class PredictionRow(serializers.Serializer):
    item = IdField()
    key = serializers.CharField()
    text = serializers.CharField()
    target = serializers.CharField(allow_blank=True)
    document = serializers.CharField(allow_null=True)
    labels = label_names()
    confidence = serializers.FloatField(allow_null=True)
    reason = serializers.CharField(allow_blank=True)
    abstains = serializers.BooleanField(help_text="The model said that it cannot tell.")
    model_labelled = serializers.BooleanField(help_text="An accepted label stands on the item.")
    can_confirm = serializers.BooleanField(help_text="Whether today's codebook allows its labels.")
    gold = serializers.ListField(child=serializers.CharField(), allow_null=True)
    decision = StandingDecision(allow_null=True, help_text="What a correction would replace.")
    levels = serializers.DictField(
        child=label_names(allow_null=True), required=False, help_text="For a tree, by level."
    )
    needs_gold = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="The questions that it depends on and that must have gold first.",
    )


class PredictionCorrection(serializers.Serializer):
    item = IdField()
    labels = label_names()
    replaces = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=2**53,
        help_text="The row's `decision` that this replaces, or 0 for none.",
    )
    gold_seen = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        allow_null=True,
        help_text="The row's `gold`. If it has changed since, the answer is 409.",
    )


class CorrectedPrediction(serializers.Serializer):
    decision = IdField(help_text="Undo it as any other decision.")
