"""The annotator's loop."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.codebook.spec import MAX_NODES
from annotation.models import Role
from annotation.web.api import IdField, ProjectAPIView, validated
from annotation.work.saving import save_answer
from annotation.work.serving import MAX_AHEAD, next_items


class NextRequest(serializers.Serializer):
    ahead = serializers.IntegerField(
        min_value=0, max_value=MAX_AHEAD, default=0, help_text="How many more items to hold."
    )


class SkipRequest(NextRequest):
    item = IdField()
    key = serializers.CharField(
        max_length=200, required=False, help_text="Any unique string. It makes a retry safe."
    )
    seconds = serializers.FloatField(min_value=0, max_value=10**7, required=False)
    version = serializers.IntegerField(
        min_value=1, required=False, help_text="Of the codebook used, if not the current one."
    )


class AnswerRequest(SkipRequest):
    labels = serializers.ListField(
        child=serializers.CharField(max_length=300),
        max_length=MAX_NODES,
        help_text='Label names. An empty list is "none applies".',
    )


class ServedItem(serializers.Serializer):
    id = IdField()
    key = serializers.CharField()
    text = serializers.CharField()
    target = serializers.CharField(allow_blank=True)
    date = serializers.DateField(allow_null=True)
    document = serializers.DictField(allow_null=True, help_text="Its `id` and `name`.")
    position = serializers.IntegerField()


class SentSuggestion(serializers.Serializer):
    labels = serializers.ListField(child=serializers.CharField())
    confidence = serializers.FloatField(allow_null=True)
    source = serializers.CharField()  # type: ignore[assignment]
    partial = serializers.DictField(  # type: ignore[assignment]
        required=False, help_text="If it backed off: its `name`, and the `labels` that it leaves."
    )


class Served(serializers.Serializer):
    item = ServedItem()
    suggestion = SentSuggestion(allow_null=True)


class NextReply(Served):
    ahead = Served(many=True, required=False)


class SavedReply(serializers.Serializer):
    next = Served(allow_null=True)
    ahead = Served(many=True, required=False)
    answered = serializers.IntegerField(help_text="How many items the caller has answered.")
    version = serializers.IntegerField(help_text="The codebook version in force.")


class Next(ProjectAPIView):
    role = Role.ANNOTATOR

    @extend_schema(request=NextRequest, responses={200: NextReply, 204: None})
    def post(self, request: Request, slug: str) -> Response:
        """The item that you hold, until you answer or skip it. 204 when nothing is left for you."""
        ahead = validated(NextRequest, request.data)["ahead"]
        hand = next_items(self.member, ahead=ahead)
        if not hand:
            return Response(status=204)
        return Response({**hand[0], **({"ahead": hand[1:]} if ahead else {})})


class _Saving(ProjectAPIView):
    role = Role.ANNOTATOR

    def save(self, sent: dict[str, Any]) -> Response:
        stored, hand = save_answer(self.member, item_id=sent.pop("item"), **sent)
        reply = {
            "next": hand[0] if hand else None,
            **({"ahead": hand[1:]} if sent["ahead"] else {}),
            "answered": self.member.answered,
            "version": self.project.version,
        }
        return Response(reply, status=201 if stored else 200)


class Answers(_Saving):
    @extend_schema(request=AnswerRequest, responses={200: SavedReply, 201: SavedReply})
    def post(self, request: Request, slug: str) -> Response:
        """Answer an item, or change your answer. A repeated `key` gives 200 and stores nothing."""
        return self.save(validated(AnswerRequest, request.data))


class Skips(_Saving):
    @extend_schema(request=SkipRequest, responses={200: SavedReply, 201: SavedReply})
    def post(self, request: Request, slug: str) -> Response:
        """Pass an item on to someone else."""
        return self.save(validated(SkipRequest, request.data) | {"labels": None})
