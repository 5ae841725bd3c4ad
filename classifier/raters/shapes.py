"""What the calls about models take and give."""

from typing import Any

from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import serializers

from annotation.web.api import IdField, label_names
from classifier.models import AnnotatorComparison, ModelOptions, Predictor
from classifier.raters.outside import MAX_REASON

MAX_PREDICTIONS = 10_000


class ModelSummary(serializers.ModelSerializer):
    outside = serializers.BooleanField(source="is_outside")
    kind = serializers.CharField(help_text="built-in, loaded or language model.")
    question = serializers.CharField(
        source="asked.name", required=False, help_text="Only in a project with several."
    )

    class Meta:
        model = Predictor
        fields = [
            *("id", "name", "number", "outside", "created_at", "example_count", "embedding"),
            *("codebook_version", "trained_until", "rejection", "stored", "prediction_count"),
            *("scored_count", "beats_base_rates", "kind", "encoder", "pinned", "question"),
        ]

    def to_representation(self, model: Predictor) -> dict[str, Any]:
        found = super().to_representation(model)
        if model.project.codebook.is_plain:
            del found["question"]
        return found


class ModelAgainstAnnotator(serializers.ModelSerializer):
    name = serializers.CharField(source="member.name")
    figures = serializers.DictField(
        help_text="`items`; by level, against the `model` and `others`."
    )

    class Meta:
        model = AnnotatorComparison
        fields = ["member", "name", "figures"]


class ModelEvaluation(ModelSummary):
    comparison = serializers.DictField(
        allow_null=True,
        help_text="Scores against `gold`, `later` gold and the human `ceiling`. "
        "`drift` has the score by period, and any `fall`.",
    )
    annotators = ModelAgainstAnnotator(source="annotator_comparisons", many=True)
    curve = serializers.ListField(child=serializers.DictField())
    forward_test = serializers.DictField(allow_null=True)
    updating = serializers.SerializerMethodField(help_text="Newer scores are on their way.")

    class Meta(ModelSummary.Meta):
        fields = [
            *ModelSummary.Meta.fields,
            *("comparison", "annotators", "curve", "forward_test", "updating"),
        ]

    def get_updating(self, model: Predictor) -> bool:
        return self.context["updating"]


class ModelChoices(serializers.Serializer):
    suggest = serializers.BooleanField(required=False)
    outside_source = IdField(
        required=False, allow_null=True, help_text="An outside model to take suggestions from."
    )
    use_unscored = serializers.BooleanField(
        required=False, help_text="Let a version suggest and order before it has been scored."
    )
    retrain = serializers.BooleanField(required=False)
    order = serializers.ChoiceField(ModelOptions.Order.choices, required=False)


class ModelActivity(serializers.Serializer):
    step = serializers.CharField()
    progress = serializers.FloatField(allow_null=True)
    failing = serializers.BooleanField()


class ModelStatus(ModelChoices):
    active = ModelSummary(allow_null=True)
    activity = ModelActivity(allow_null=True)
    silence = serializers.CharField(allow_null=True, help_text="Why there are no suggestions.")
    embedding = serializers.CharField(help_text="Which embedding model is in use, as a sentence.")


class ModelStatuses(serializers.Serializer):
    questions = serializers.DictField(child=ModelStatus())


ANY_STATUS = PolymorphicProxySerializer("AnyModelStatus", [ModelStatus, ModelStatuses], None)


class OutsidePrediction(serializers.Serializer):
    item = IdField()
    labels = label_names(help_text='`["(cannot tell)"]` is an abstention.')
    confidence = serializers.FloatField(min_value=0, max_value=1, allow_null=True, default=None)
    reason = serializers.CharField(max_length=MAX_REASON, allow_blank=True, default="")


class OutsidePredictions(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    predictions = serializers.ListField(
        child=OutsidePrediction(), min_length=1, max_length=MAX_PREDICTIONS
    )
