"""What the annotator's screen needs beside the loop."""

from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Assignment, Role
from annotation.web.api import (
    FromMember,
    IdField,
    ProjectAPIView,
    answers_by_name,
    label_names,
    validated,
)
from annotation.web.stretches import SearchedNewestFirst
from annotation.work import own_work
from annotation.work.api import Dated, LoopView, Served, TrainingStanding
from annotation.work.context import MAX_SENTENCES, read_window
from annotation.work.examples import suggestion_examples
from annotation.work.hands import MAX_AHEAD, give_back


class WindowQuery(serializers.Serializer):
    start = serializers.IntegerField(min_value=0, max_value=10**9, default=0)
    count = serializers.IntegerField(min_value=1, max_value=MAX_SENTENCES, default=50)


class Sentence(serializers.Serializer):
    id = IdField()
    position = serializers.IntegerField()
    text = serializers.CharField()
    labels = label_names(required=False, allow_null=True, help_text="The caller's own answer.")
    answers = answers_by_name(required=False, allow_null=True)


class Window(serializers.Serializer):
    sentences = Sentence(many=True)
    more = serializers.BooleanField(help_text="Whether the document goes on.")


class Sentences(ProjectAPIView):
    role = Role.ANNOTATOR

    @extend_schema(parameters=[WindowQuery], responses=Window)
    def get(self, request: Request, slug: str, document: int) -> Response:
        """Part of a document, by position, with your own answers."""
        query = validated(WindowQuery, request.query_params)
        return Response(read_window(self.member, document, **query))


class OwnQuery(serializers.Serializer):
    show = serializers.ChoiceField(list(own_work.SHOWN), default="all")
    search = serializers.CharField(max_length=200, default="", allow_blank=True)


class OwnAnswer(Served):
    labels = label_names(required=False, allow_null=True, help_text="Null if you skipped it.")
    answers = answers_by_name(required=False, allow_null=True)
    open = serializers.BooleanField(help_text="False for a skipped item that others have filled.")


class MyAnswers(ProjectAPIView):
    role = Role.ANNOTATOR
    pagination_class = SearchedNewestFirst
    queryset = Assignment.objects.none()

    @extend_schema(parameters=[OwnQuery], responses=OwnAnswer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """What you have answered or skipped, newest first. Post to `answers/` to revise."""
        found = own_work.search_answers(self.member, **validated(OwnQuery, request.query_params))
        page: Sequence[Any] = self.paginate_queryset(found) or []
        ids = [one.pk for one in page]
        return self.get_paginated_response(own_work.describe_answers(self.member, ids))


class OwnProgress(serializers.Serializer):
    answered = serializers.IntegerField()
    left = serializers.IntegerField(help_text="Items open to you now. Others may take some.")
    more = serializers.BooleanField(help_text="True if counting stopped at `left`.")
    quota = serializers.IntegerField(allow_null=True)
    paused = serializers.BooleanField()
    set_aside = serializers.BooleanField(help_text="Whether an admin has set your answers aside.")
    items = serializers.IntegerField(help_text="In the project.")
    version = serializers.IntegerField(help_text="The codebook version in force.")
    training = TrainingStanding(allow_null=True)
    pilot = serializers.DictField(
        allow_null=True, help_text="One that awaits you: `name`, `number`, `answered` and `total`."
    )
    now = serializers.IntegerField(help_text="The server's clock, as `given_at` counts it.")


class MyProgress(ProjectAPIView):
    role = Role.ANNOTATOR

    @extend_schema(responses=OwnProgress)
    def get(self, request: Request, slug: str) -> Response:
        """How far you are."""
        return Response(own_work.describe_progress(self.member))


class ReturnRequest(FromMember):
    assignments = serializers.ListField(child=IdField(), max_length=1 + MAX_AHEAD)


class Returns(LoopView):
    @extend_schema(request=ReturnRequest, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Give back items that you hold. Unlike a skipped item, you may get them again."""
        give_back(self.member, **self.sent(ReturnRequest))
        return Response(status=204)


class FlagRequest(FromMember, Dated):
    item = IdField()
    flagged = serializers.BooleanField(default=True, help_text="False takes your flag back.")
    comment = serializers.CharField(max_length=own_work.MAX_COMMENT, allow_blank=True, default="")


class FlagReply(serializers.Serializer):
    flagged = serializers.BooleanField(help_text="Whether your flag stands now.")


class Flags(LoopView):
    @extend_schema(request=FlagRequest, responses=FlagReply)
    def post(self, request: Request, slug: str) -> Response:
        """Ask the curators to look at an item that you have been given."""
        sent = self.sent(FlagRequest)
        return Response(
            {"flagged": own_work.set_flag(self.member, item_id=sent.pop("item"), **sent)}
        )


class ExamplesRequest(FromMember):
    item = IdField()
    question = serializers.CharField(
        max_length=200, required=False, help_text="Its name, if the codebook has several."
    )


class GoldExample(serializers.Serializer):
    text = serializers.CharField()
    target = serializers.CharField(allow_blank=True)
    labels = serializers.ListField(child=serializers.CharField())


class GoldExamples(serializers.Serializer):
    examples = GoldExample(many=True)


class Examples(LoopView):
    @extend_schema(request=ExamplesRequest, responses=GoldExamples)
    def post(self, request: Request, slug: str) -> Response:
        """The gold items behind a suggestion that you were sent. They count as seen by you."""
        sent = self.sent(ExamplesRequest)
        name = sent.get("question") or request.query_params.get("question")
        question = self.project.codebook.question(name)
        return Response({"examples": suggestion_examples(self.member, question, sent["item"])})
