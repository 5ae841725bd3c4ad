"""An annotator's own feedback."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Role
from annotation.web.api import IdField, validated
from annotation.web.stretches import SearchedNewestFirst
from annotation.work.api import ServedItem
from goldstandard.decisions.focus import Focus
from goldstandard.decisions.outcomes import MAX_NOTE
from goldstandard.feedback import own_feedback
from goldstandard.web import shapes
from goldstandard.web.lists import QUESTION, ListingView


class Objection(serializers.Serializer):
    item = IdField(write_only=True)
    question = serializers.CharField(
        write_only=True, required=False, help_text="Its name, if your answer differs in several."
    )
    note = serializers.CharField(max_length=MAX_NOTE)
    answered = serializers.BooleanField(read_only=True, help_text="A curator has looked again.")


class GoldReason(serializers.Serializer):
    state = shapes.text(required=False)
    reason = shapes.text(allow_null=True, required=False)
    note = shapes.text(allow_null=True, required=False)
    method = shapes.text(allow_null=True, required=False)
    objection = Objection(allow_null=True, required=False)


class GoldDifference(GoldReason):
    item = ServedItem()
    answer = shapes.value("With several questions, those that differ by name.")
    gold = shapes.value("The same.")
    questions = serializers.DictField(
        child=GoldReason(), required=False, help_text="With several: the reasons by question name."
    )


class Feedback(ListingView):
    role = Role.ANNOTATOR
    pagination_class = SearchedNewestFirst

    @extend_schema(parameters=[QUESTION], responses=GoldDifference(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Finished items on which gold differs from your answer, and why."""
        found = own_feedback.search_differences(self.member, self.focus.question)
        return self.page(found, own_feedback.describe_differences)


class Objections(ListingView):
    role = Role.ANNOTATOR

    @extend_schema(parameters=[QUESTION], request=Objection, responses={201: GoldDifference})
    def post(self, request: Request, slug: str) -> Response:
        """Ask a curator to look again at an item of your feedback."""
        sent = validated(Objection, request.data)
        about = Focus.of(self.member, sent["question"]) if "question" in sent else self.focus
        found = own_feedback.object_to(
            self.member, item_id=sent["item"], note=sent["note"], question=about.question
        )
        return Response(own_feedback.describe_differences(self.focus, [found])[0], status=201)
