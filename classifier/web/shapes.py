"""What the models' calls take and give."""

from rest_framework import serializers

from annotation.formats import limits
from annotation.web.api import IdField, label_names
from classifier.models import AnnotatorComparison, ModelOptions, Predictor, Task
from classifier.tasks.requests import MAX_TEXTS

MAX_PREDICTIONS = 10_000


class ModelSummary(serializers.ModelSerializer):
    outside = serializers.BooleanField(source="is_outside")

    class Meta:
        model = Predictor
        fields = [
            *("id", "name", "number", "outside", "created_at", "example_count", "embedding"),
            *("codebook_version", "trained_until", "rejection", "stored", "prediction_count"),
            *("scored_count", "beats_base_rates"),
        ]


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
        allow_null=True, help_text="Scores against `gold`, `later` gold and the human `ceiling`."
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


class OutsidePrediction(serializers.Serializer):
    item = IdField()
    labels = label_names()
    confidence = serializers.FloatField(min_value=0, max_value=1, allow_null=True, default=None)


class OutsidePredictions(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    predictions = serializers.ListField(
        child=OutsidePrediction(), min_length=1, max_length=MAX_PREDICTIONS
    )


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
    can_confirm = serializers.BooleanField(help_text="Whether today's codebook allows its labels.")
    gold = serializers.ListField(child=serializers.CharField(), allow_null=True)
    decision = StandingDecision(allow_null=True, help_text="What a correction would replace.")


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


class PrevalenceQuery(serializers.Serializer):
    by = serializers.CharField(
        max_length=300,
        default="",
        help_text="document, target, year, month, day or metadata.COLUMN.",
    )
    model = IdField(required=False, help_text="An outside model that has labelled every item.")
    offset = serializers.IntegerField(min_value=0, max_value=10**6, default=0)
    limit = serializers.IntegerField(min_value=1, max_value=200, default=100)


class PrevalenceShare(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    reason = serializers.CharField(allow_null=True)


class LabelPrevalence(serializers.Serializer):
    name = serializers.CharField()
    raw_count = serializers.IntegerField(allow_null=True)
    raw_share = serializers.FloatField(allow_null=True)
    share = PrevalenceShare()


class GroupPrevalence(serializers.Serializer):
    name = serializers.CharField(allow_blank=True)
    items = serializers.IntegerField()
    checked = serializers.IntegerField()
    reason = serializers.CharField(allow_null=True)
    labels = LabelPrevalence(many=True)


class Prevalence(serializers.Serializer):
    updating = serializers.BooleanField(help_text="Newer figures are on their way: ask again.")
    model = serializers.CharField(allow_null=True)
    count = serializers.IntegerField(help_text="How many groups there are.")
    items_left_out = serializers.IntegerField(help_text="Those of the smallest groups, if many.")
    groups = GroupPrevalence(many=True)


class NewText(serializers.Serializer):
    text = serializers.CharField(max_length=limits.MAX_CELL)
    target = serializers.CharField(max_length=255, allow_blank=True, default="")


class NewTexts(serializers.Serializer):
    texts = serializers.ListField(child=NewText(), min_length=1, max_length=MAX_TEXTS)


class PaperTablesOrder(serializers.Serializer):
    file = serializers.FileField(required=False, help_text="Without one, the project's gold.")
    own_labels = serializers.BooleanField(default=False, help_text="The file's own codebook.")
    principal = serializers.CharField(
        max_length=200,
        allow_blank=True,
        default="",
        help_text="Whose answers in the file are gold.",
    )
    k = serializers.IntegerField(min_value=1, max_value=1_000, default=25)
    weighting = serializers.ChoiceField(["vote", "iw"], default="vote")
    train = serializers.ChoiceField([1, 2], default=1)


class ModelTask(serializers.ModelSerializer):
    kind = serializers.CharField()
    status = serializers.CharField(help_text="waiting, done or failed.")
    result = serializers.DictField(allow_null=True)

    class Meta:
        model = Task
        fields = ["id", "kind", "status", "result", "error", "created_at", "finished_at"]
