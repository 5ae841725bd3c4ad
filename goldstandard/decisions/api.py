"""Making decisions, listing them and undoing them."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.web.api import FromMember, IdField, answers_by_name, label_names, validated
from annotation.web.pagination import NewestFirst
from goldstandard.decisions import outcomes
from goldstandard.decisions.descriptions import describe_decision, describe_log
from goldstandard.decisions.log import list_decisions
from goldstandard.models import Decision
from goldstandard.queues.cases import describe_with_answers
from goldstandard.web import shapes
from goldstandard.web.lists import QUESTION, CuratorView


class DecisionRequest(FromMember):
    item = IdField()
    outcome = serializers.ChoiceField(Decision.Outcome.choices, default=Decision.Outcome.GOLD)
    labels = label_names(required=False, help_text="For the outcomes gold and example.")
    answers = answers_by_name(required=False)
    reason = serializers.ChoiceField(Decision.Reason.choices, allow_blank=True, default="")
    note = shapes.text(max_length=outcomes.MAX_NOTE, default="")
    replaces = serializers.IntegerField(
        min_value=0,
        required=False,
        allow_null=True,
        help_text="The id of the newer of the item's `decision` and `request`, as you saw them, or "
        "0 for none: 409 if a question that you change has another now. "
        "Without it, you replace only your own.",
    )
    revision = serializers.IntegerField(
        min_value=0, required=False, help_text="As you were sent it: 409 if answers have changed."
    )
    key = serializers.CharField(
        max_length=200, required=False, help_text="Any unique string. It makes a retry safe."
    )


class DecisionReply(shapes.LoggedDecision):
    answers = shapes.ShownAnswer(many=True, help_text="With names, once the item is decided.")  # type: ignore[assignment]
    gold = shapes.value("With several questions: what was decided, by name.", required=False)


class LogQuery(serializers.Serializer):
    item = IdField(required=False)
    reason = serializers.ChoiceField(Decision.Reason.choices, required=False)
    batch = IdField(required=False)


class Decisions(CuratorView):
    pagination_class = NewestFirst

    @extend_schema(parameters=[LogQuery, QUESTION], responses=shapes.LoggedDecision(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The log of decisions, newest first."""
        wanted = validated(LogQuery, request.query_params)
        found = list_decisions(self.project, self.focus.part)
        return self.page(found.filter(**wanted), describe_log)

    @extend_schema(parameters=[QUESTION], request=DecisionRequest, responses={201: DecisionReply})
    def post(self, request: Request, slug: str) -> Response:
        """Set an item's gold, ask for one more answer, exclude it, or make it an example."""
        sent, focus = self.sent(DecisionRequest), self.focus
        made = outcomes.decide(self.member, item_id=sent.pop("item"), question=focus.part, **sent)
        decision = list_decisions(self.project).get(pk=made.pk)
        (case,) = describe_with_answers(focus, [decision.item])
        reply = describe_decision(focus, decision)
        if not focus.question:
            # In this reply, `answers` are the annotators'.
            reply["gold"] = reply["answers"]
        return Response(reply | {key: case[key] for key in ("item", "answers")}, status=201)


class UndoDecision(CuratorView):
    @extend_schema(parameters=[QUESTION], request=None, responses=shapes.LoggedDecision)
    def post(self, request: Request, slug: str, decision_id: int) -> Response:
        """Put back all that a decision changed, unless that has changed again since."""
        get_object_or_404(self.project.decisions, pk=decision_id)
        focus = self.focus
        outcomes.undo(self.member, decision_id=decision_id)
        undone = list_decisions(self.project).get(pk=decision_id)
        return Response(describe_log(focus, [undone])[0])
