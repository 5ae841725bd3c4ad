"""An annotator's own feedback."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Role
from annotation.web.api import IdField, label_names, validated
from annotation.web.pagination import NewestFirst
from annotation.work.api import ServedItem
from goldstandard.decisions.outcomes import MAX_NOTE
from goldstandard.feedback import own_feedback
from goldstandard.web import shapes
from goldstandard.web.lists import ListingView


class Objection(serializers.Serializer):
    item = IdField(write_only=True)
    note = serializers.CharField(max_length=MAX_NOTE)
    answered = serializers.BooleanField(read_only=True, help_text="A curator has looked again.")


class GoldDifference(serializers.Serializer):
    item = ServedItem()
    answer = label_names()
    gold = label_names()
    state = shapes.text()
    reason = shapes.text(allow_null=True)
    note = shapes.text(allow_null=True)
    method = shapes.text(allow_null=True)
    objection = Objection(allow_null=True)


class Feedback(ListingView):
    role = Role.ANNOTATOR
    pagination_class = NewestFirst

    @extend_schema(responses=GoldDifference(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Finished items on which gold differs from your answer, and why."""
        return self.page(own_feedback.differences(self.member), own_feedback.describe)


class Objections(ListingView):
    role = Role.ANNOTATOR

    @extend_schema(request=Objection, responses={201: GoldDifference})
    def post(self, request: Request, slug: str) -> Response:
        """Ask a curator to look again at an item of your feedback."""
        sent = validated(Objection, request.data)
        answer = own_feedback.object_to(self.member, item_id=sent["item"], note=sent["note"])
        return Response(own_feedback.describe(self.member, [answer])[0], status=201)
