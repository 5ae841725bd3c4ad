"""Deciding in bulk."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.web.api import IdField, validated
from annotation.web.pagination import NewestFirst
from goldstandard.bulk import steps
from goldstandard.models import Batch
from goldstandard.web import shapes
from goldstandard.web.lists import QUESTION, CuratorView, InOwnOrder


class GoldBatch(serializers.Serializer):
    id = IdField(read_only=True)
    question = serializers.CharField(
        source="question_name", required=False, help_text="Its name, if there are several."
    )
    method = serializers.ChoiceField(Batch.Method.choices)
    status = serializers.CharField(
        read_only=True,
        help_text=f"One of {', '.join(Batch.Status.values)}. Ask again while it ends in -ing.",
    )
    created_at = serializers.DateTimeField(read_only=True)
    histogram = serializers.ListField(
        child=serializers.IntegerField(),
        read_only=True,
        help_text="Proposals by whole percent of confidence, from 0 to 100.",
    )
    ties = serializers.IntegerField(read_only=True, help_text="Disputes with no proposal.")
    threshold = serializers.FloatField(read_only=True, allow_null=True)
    accepted = serializers.IntegerField(read_only=True)

    def to_representation(self, batch: Batch) -> dict[str, Any]:
        described = super().to_representation(batch)
        if batch.project.codebook.is_plain:
            del described["question"]
        return described


class BatchRequest(serializers.Serializer):
    question = serializers.CharField(required=False, help_text="Its name, if there are several.")
    method = serializers.ChoiceField(
        Batch.Method.choices,
        required=False,
        help_text="By default dawid_skene, and for numbers majority.",
    )


class Threshold(serializers.Serializer):
    threshold = serializers.FloatField(min_value=0, max_value=1, help_text="The least confidence.")


class ProposalQuery(serializers.Serializer):
    threshold = serializers.FloatField(min_value=0, max_value=1, default=0)


class Proposal(shapes.AnsweredItem):
    labels = shapes.value()
    confidence = serializers.FloatField()


class Batches(CuratorView):
    pagination_class = NewestFirst

    @extend_schema(parameters=[QUESTION], responses=GoldBatch(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The batches, newest first."""
        found, question = self.project.batches.all(), self.focus.part
        return self.paged(found.filter(question=question.id) if question else found, GoldBatch)

    @extend_schema(parameters=[QUESTION], request=BatchRequest, responses={201: GoldBatch})
    def post(self, request: Request, slug: str) -> Response:
        """Propose gold for all of a question's disputes. No gold changes until you accept."""
        sent = validated(BatchRequest, request.data)
        sent.setdefault("question", request.query_params.get("question"))
        batch = steps.propose(self.member, **sent)
        return Response(GoldBatch(batch).data, status=201)


class _OfBatch(CuratorView):
    def batch(self) -> Batch:
        return get_object_or_404(self.project.batches, pk=self.kwargs["batch_id"])


class OneBatch(_OfBatch):
    @extend_schema(responses=GoldBatch)
    def get(self, request: Request, slug: str, batch_id: int) -> Response:
        """How far a batch has come."""
        return Response(GoldBatch(self.batch()).data)


class Proposals(_OfBatch):
    pagination_class = InOwnOrder

    @extend_schema(parameters=[ProposalQuery], responses=Proposal(many=True))
    def get(self, request: Request, slug: str, batch_id: int) -> Response:
        """The proposals at or above a threshold, least confident first."""
        batch = self.batch()
        self.focus = steps.focus_on_batch(self.member, batch)
        found = steps.list_proposals(batch, **validated(ProposalQuery, request.query_params))
        return self.page(steps.with_items(found), steps.describe_proposals)


class AcceptBatch(_OfBatch):
    @extend_schema(request=Threshold, responses=GoldBatch)
    def post(self, request: Request, slug: str, batch_id: int) -> Response:
        """Make gold of the proposals at or above the threshold."""
        batch = self.batch()
        steps.accept(self.member, batch, **validated(Threshold, request.data))
        return Response(GoldBatch(batch).data)


class UndoBatch(_OfBatch):
    @extend_schema(request=None, responses=GoldBatch)
    def post(self, request: Request, slug: str, batch_id: int) -> Response:
        """Put its items back in dispute, but for those decided again since."""
        batch = self.batch()
        steps.undo(self.member, batch)
        return Response(GoldBatch(batch).data)
