from dataclasses import fields
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotation.formats import ReadOptions, limits
from transfer.loading.models import DraftDocument, Upload
from transfer.loading.summaries import COUNTS, outcome
from transfer.loading.uploads import job_of

MAX_ROWS = 10_000


def _option_field(default: Any, help_text: str) -> serializers.Field:
    if default is False:
        return serializers.BooleanField(required=False, help_text=help_text)
    if default == ():
        child = serializers.CharField(allow_blank=True)
        return serializers.ListField(child=child, required=False, help_text=help_text)
    return serializers.CharField(allow_blank=True, required=False, help_text=help_text)


class LoadOptions(serializers.Serializer):
    """The options of the `load` command."""

    replace = serializers.BooleanField(
        default=False, help_text="Overrule curators' decisions and annotators' earlier answers."
    )

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {
            option.name: _option_field(option.default, option.metadata["help"])
            for option in fields(ReadOptions)
        }


class LoadRows(LoadOptions):
    rows = serializers.ListField(
        child=serializers.DictField(),
        min_length=1,
        max_length=MAX_ROWS,
        help_text='Rows of the plain table, such as `{"item": "a1", "text": "…"}`.',
    )
    name = serializers.CharField(max_length=200, default="API rows")


@extend_schema_field({"type": "string", "format": "binary"})
class _File(serializers.FileField):
    pass


class LoadFiles(LoadOptions):
    files = serializers.ListField(child=_File(), min_length=1)
    preview = serializers.BooleanField(default=False, help_text="Wait for a call to `start/`.")


class LoadCount(serializers.Serializer):
    name = serializers.CharField()
    count = serializers.IntegerField()
    is_new = serializers.BooleanField(required=False, help_text="No member has this name yet.")


class LoadSummary(serializers.Serializer):
    annotators = LoadCount(many=True)
    label_counts = LoadCount(many=True)
    question_counts = LoadCount(many=True, required=False, help_text="With several questions.")
    notices = serializers.ListField(child=serializers.CharField())

    def get_fields(self) -> dict[str, serializers.Field]:
        # A load keeps the summary that its version wrote, which may lack a newer count.
        counts = {
            name: serializers.IntegerField(default=0, help_text=text)
            for name, text in COUNTS.items()
        }
        return counts | super().get_fields()


class LoadProblem(serializers.Serializer):
    message = serializers.CharField()
    field = serializers.CharField(allow_null=True, help_text="The option that would mend it.")
    choices = serializers.ListField(child=serializers.CharField())
    rows = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField(allow_blank=True)),
        required=False,
        help_text="The first rows of the table in question, header first.",
    )
    unknown_labels = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Give each a `map`, as `OLD=NEW`."
    )


class LoadColumn(serializers.Serializer):
    name = serializers.CharField()
    role = serializers.CharField(allow_blank=True)
    samples = serializers.ListField(child=serializers.CharField())


class LoadTable(serializers.Serializer):
    name = serializers.CharField()
    rows = serializers.IntegerField()
    layout = serializers.CharField(allow_blank=True)
    holds = serializers.CharField(allow_blank=True)
    columns = LoadColumn(many=True)
    quotes = serializers.ListField(
        child=serializers.DictField(child=serializers.CharField()),
        required=False,
        help_text="Of a .qdpx: passages, with `item`, `label`, `before`, `quote` and `after`.",
    )


class LoadListed(serializers.ModelSerializer):
    status = serializers.CharField(help_text=f"One of: {', '.join(Upload.Status.values)}.")
    summary = LoadSummary(allow_null=True)
    problem = LoadProblem(allow_null=True)
    message = serializers.SerializerMethodField()

    class Meta:
        model = Upload
        fields = ["id", "name", "status", "created_at", "message", "summary", "problem"]

    def to_representation(self, instance: Upload) -> dict[str, Any]:
        # Neither has a value until the files have been read.
        for name in ("summary", "problem"):
            setattr(instance, name, getattr(instance, name) or None)
        return super().to_representation(instance)

    def get_message(self, upload: Upload) -> str | None:
        if upload.problem:
            return upload.problem["message"]
        return outcome(upload.summary) if upload.status == Upload.Status.LOADED else None


class LoadDetail(LoadListed):
    tables = LoadTable(many=True, source="preview")
    options = serializers.DictField()
    progress = serializers.SerializerMethodField()

    class Meta(LoadListed.Meta):
        fields = [*LoadListed.Meta.fields, "tables", "options", "replace", "progress"]

    def get_progress(self, upload: Upload) -> float | None:
        job = job_of(upload)
        return job.progress if job else None


class LoadDocument(serializers.ModelSerializer):
    class Meta:
        model = DraftDocument
        fields = ["id", "name", "count", "edited"]


class LoadSentences(serializers.Serializer):
    sentences = serializers.ListField(
        child=serializers.CharField(allow_blank=True, max_length=limits.MAX_CELL), min_length=1
    )
