"""The annotator's loop."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.answers.saves import Saved, save_answer
from annotation.crowd.skips import check_may_skip
from annotation.models import Member, Role
from annotation.web.api import FromMember, IdField, ProjectAPIView, answers_by_name, label_names
from annotation.work.hands import MAX_AHEAD, next_items

# An answer has one of these, and a skip has neither.
ANSWER_FIELDS = {"labels", "answers"}


class NextRequest(FromMember):
    ahead = serializers.IntegerField(
        min_value=0, max_value=MAX_AHEAD, default=0, help_text="How many more items to hold."
    )


class Dated(serializers.Serializer):
    given_at = serializers.IntegerField(
        min_value=0,
        max_value=2**53,
        required=False,
        help_text="When it was given, if earlier than now: milliseconds since 1970 by the "
        "server's clock. What you gave after that still stands.",
    )


class SkipRequest(NextRequest, Dated):
    item = IdField()
    assignment = IdField(
        required=False, help_text="As served. It tells apart the times that you had this item."
    )
    key = serializers.CharField(
        max_length=200, required=False, help_text="Any unique string. It makes a retry safe."
    )
    seconds = serializers.FloatField(min_value=0, max_value=10**7, required=False)
    version = serializers.IntegerField(
        min_value=1, required=False, help_text="Of the codebook used, if not the current one."
    )


class AnswerRequest(SkipRequest):
    labels = label_names(
        required=False, help_text='For a lone question. An empty list is "none applies".'
    )
    answers = answers_by_name(required=False)


class ServedItem(serializers.Serializer):
    id = IdField()
    key = serializers.CharField()
    text = serializers.CharField()
    target = serializers.CharField(allow_blank=True)
    date = serializers.DateField(allow_null=True)
    document = serializers.DictField(allow_null=True, help_text="Its `id` and `name`.")
    position = serializers.IntegerField()
    round = serializers.IntegerField(help_text="0 unless it was sent for coding again.")
    shown = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="The metadata that admins have chosen to show, as pairs of a name and a value.",
    )


class SentSuggestion(serializers.Serializer):
    questions = serializers.DictField(
        required=False, help_text="With several questions: the other fields, by question name."
    )
    labels = serializers.ListField(child=serializers.CharField(), required=False)
    confidence = serializers.FloatField(allow_null=True, required=False)
    source = serializers.CharField(required=False)  # type: ignore[assignment]
    partial = serializers.DictField(  # type: ignore[assignment]
        required=False, help_text="If it backed off: its `name`, and the `labels` that it leaves."
    )


class Served(serializers.Serializer):
    item = ServedItem()
    suggestion = SentSuggestion(allow_null=True)
    assignment = IdField()
    training = serializers.BooleanField(help_text="Whether its answer gets feedback.")
    pilot = serializers.BooleanField(required=False, help_text="True if it is part of a pilot.")
    flag = serializers.CharField(allow_null=True, help_text="Your comment, if you flagged it.")
    ask = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="The questions to answer, if not all. One that you leave out keeps its answer.",
    )
    answers = answers_by_name(required=False, help_text="With `ask`: your earlier answers.")


class NextReply(Served):
    ahead = Served(many=True, required=False)


class TrainingStanding(serializers.Serializer):
    state = serializers.CharField(help_text="due, passed, failed or excused.")
    right = serializers.IntegerField()
    answered = serializers.IntegerField()
    total = serializers.IntegerField()
    pass_mark = serializers.IntegerField(help_text="In percent.")
    score = serializers.DictField(
        required=False,
        help_text="With several questions: `right` and `answered` in answers to questions, to "
        "which the pass mark applies. The other counts are in items.",
    )


class TrainingFeedback(serializers.Serializer):
    gold = serializers.JSONField(allow_null=True, help_text="Labels, or answers by question name.")
    right = serializers.BooleanField()
    questions = serializers.DictField(
        child=serializers.BooleanField(),
        required=False,
        help_text="With several questions: by name, whether each one that is scored was right.",
    )
    round = TrainingStanding(allow_null=True)


class SavedReply(serializers.Serializer):
    next = Served(allow_null=True)
    ahead = Served(many=True, required=False)
    answered = serializers.IntegerField(help_text="How many items the caller has answered.")
    version = serializers.IntegerField(help_text="The codebook version in force.")
    feedback = TrainingFeedback(required=False, help_text="For a training item.")
    superseded_by = serializers.JSONField(
        required=False, help_text="The answer that stands, if you gave it after this one."
    )


class LoopView(ProjectAPIView):
    role = Role.ANNOTATOR


class NextItem(LoopView):
    @extend_schema(request=NextRequest, responses={200: NextReply, 204: None})
    def post(self, request: Request, slug: str) -> Response:
        """The item that you hold, until you answer or skip it. 204 when nothing is left for you."""
        ahead = self.sent(NextRequest)["ahead"]
        hand = next_items(self.member, ahead=ahead)
        if not hand:
            return Response(status=204)
        return Response({**hand[0], **({"ahead": hand[1:]} if ahead else {})})


def describe_saved(member: Member, saved: Saved, *, ahead: int) -> Response:
    stored, hand, feedback, later = saved
    reply = {
        "next": hand[0] if hand else None,
        **({"ahead": hand[1:]} if ahead else {}),
        "answered": member.answered,
        "version": member.project.version,
        **({"feedback": feedback} if feedback else {}),
        **({} if later is None else {"superseded_by": later}),
    }
    return Response(reply, status=201 if stored else 200)


class _Saving(LoopView):
    def save(self, sent: dict[str, Any]) -> Response:
        saved = save_answer(self.member, item_id=sent.pop("item"), **sent)
        return describe_saved(self.member, saved, ahead=sent["ahead"])


class AnswerItem(_Saving):
    # Most answers do not come this far: see `shortcut`.
    @extend_schema(request=AnswerRequest, responses={200: SavedReply, 201: SavedReply})
    def post(self, request: Request, slug: str) -> Response:
        """Answer an item, or change your answer. A repeated `key` gives 200 and stores nothing."""
        sent = self.sent(AnswerRequest)
        if not sent.keys() & ANSWER_FIELDS:
            field = self.project.codebook.answer_field
            raise serializers.ValidationError({field: ["This field is required."]})
        return self.save(sent)


class SkipItem(_Saving):
    @extend_schema(request=SkipRequest, responses={200: SavedReply, 201: SavedReply})
    def post(self, request: Request, slug: str) -> Response:
        """Pass an item on to someone else."""
        sent = self.sent(SkipRequest)
        if getattr(request.user, "is_worker", False):
            check_may_skip(self.member, sent["item"])
        return self.save(sent)
