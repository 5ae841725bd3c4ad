"""What the calls about tasks take and give."""

from rest_framework import serializers

from annotation.formats import limits
from classifier.models import Task
from classifier.tasks.requests import MAX_TEXTS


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
