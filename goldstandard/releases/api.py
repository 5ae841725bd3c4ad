"""Releases of the gold standard. The export call gives their rows."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import ConflictError
from annotation.web.api import IdField, validated
from annotation.web.pagination import NewestFirst
from goldstandard.decisions.outcomes import MAX_NOTE
from goldstandard.models import Comparison
from goldstandard.releases import comparisons, freeze
from goldstandard.web import shapes
from goldstandard.web.lists import QUESTION, CuratorView


class GoldRelease(serializers.Serializer):
    id = IdField(read_only=True)
    name = serializers.CharField(max_length=freeze.MAX_NAME)
    note = shapes.text(max_length=MAX_NOTE, default="")
    version = serializers.IntegerField(read_only=True, help_text="Of the codebook.")
    count = serializers.IntegerField(read_only=True)
    frozen_at = serializers.DateTimeField(
        read_only=True, allow_null=True, help_text="Null while a large one is being written."
    )


class ReleaseComparison(serializers.Serializer):
    counts = serializers.DictField(
        child=serializers.IntegerField(),
        allow_null=True,
        help_text="Items changed, removed, added and the same. Null while they are being counted.",
    )
    questions = serializers.DictField(required=False, help_text="The same by question name.")


class ReleaseChange(serializers.Serializer):
    kind = shapes.text(help_text="changed, removed or added.")
    item = IdField(allow_null=True, help_text="Null if the project no longer has it.")
    question = shapes.question_name()
    key = shapes.text()
    text = shapes.text()
    target = shapes.text()
    before = shapes.text(allow_null=True, help_text="Null if you may still be given the item.")
    after = shapes.text(allow_null=True)


class Releases(CuratorView):
    pagination_class = NewestFirst

    @extend_schema(responses=GoldRelease(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The releases, newest first."""
        return self.paged(self.project.releases.all(), GoldRelease)

    @extend_schema(request=GoldRelease, responses={201: GoldRelease})
    def post(self, request: Request, slug: str) -> Response:
        """Freeze the gold standard under a name."""
        release = freeze.create_release(self.member, **validated(GoldRelease, request.data))
        return Response(GoldRelease(release).data, status=201)


class _Comparing(CuratorView):
    def comparison(self) -> Comparison:
        found = self.project.releases
        old, new = (get_object_or_404(found, pk=self.kwargs[key]) for key in ("old_id", "new_id"))
        return comparisons.compare_releases(old, new)


class Compare(_Comparing):
    @extend_schema(parameters=[QUESTION], responses=ReleaseComparison)
    def get(self, request: Request, slug: str, old_id: int, new_id: int) -> Response:
        """How many items differ between two releases."""
        return Response(comparisons.describe_counts(self.focus, self.comparison()))


class Changes(_Comparing):
    @extend_schema(parameters=[QUESTION], responses=ReleaseChange(many=True))
    def get(self, request: Request, slug: str, old_id: int, new_id: int) -> Response:
        """The gold that differs between two releases: a row for each item and question."""
        comparison = self.comparison()
        if comparison.counts is None:
            raise ConflictError("These releases are still being compared; ask again soon.")
        changes = comparisons.list_changes(self.focus, comparison)
        return self.page(changes, comparisons.describe_changes)
