"""Making decisions, listing them and undoing them."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Item
from annotation.web.api import FromMember, IdField, label_names, validated
from annotation.web.pagination import NewestFirst
from goldstandard.decisions import descriptions, outcomes
from goldstandard.models import Decision
from goldstandard.queues import cases
from goldstandard.web import shapes
from goldstandard.web.lists import CuratorView


class DecisionRequest(FromMember):
    item = IdField()
    outcome = serializers.ChoiceField(Decision.Outcome.choices, default=Decision.Outcome.GOLD)
    labels = label_names(required=False, help_text="For the outcomes gold and example.")
    reason = serializers.ChoiceField(Decision.Reason.choices, allow_blank=True, default="")
    note = shapes.text(max_length=outcomes.MAX_NOTE, default="")
    replaces = serializers.IntegerField(
        min_value=0,
        required=False,
        allow_null=True,
        help_text="The id of the newer of the item's `decision` and `request`, as you saw them, or "
        "0 for none: 409 if there is another now. Without it, you replace only your own.",
    )
    revision = serializers.IntegerField(
        min_value=0, required=False, help_text="As you were sent it: 409 if answers have changed."
    )
    key = serializers.CharField(
        max_length=200, required=False, help_text="Any unique string. It makes a retry safe."
    )


class DecisionReply(shapes.LoggedDecision):
    answers = shapes.ShownAnswer(many=True, help_text="With names, once the item is decided.")


class LogQuery(serializers.Serializer):
    item = IdField(required=False)
    reason = serializers.ChoiceField(Decision.Reason.choices, required=False)
    batch = IdField(required=False)


class Decisions(CuratorView):
    pagination_class = NewestFirst

    @extend_schema(parameters=[LogQuery], responses=shapes.LoggedDecision(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The log of decisions, newest first."""
        wanted = validated(LogQuery, request.query_params)
        return self.page(outcomes.log(self.project).filter(**wanted), descriptions.describe_log)

    @extend_schema(request=DecisionRequest, responses={201: DecisionReply})
    def post(self, request: Request, slug: str) -> Response:
        """Set an item's gold, ask for one more answer, exclude it, or make it an example."""
        sent = self.sent(DecisionRequest)
        decision = outcomes.decide(self.member, item_id=sent.pop("item"), **sent)
        item = Item.objects.select_related("gold", "document").get(pk=decision.item_id)
        (case,) = cases.with_answers(self.member, [item])
        described = descriptions.describe_decision(self.project, decision)
        return Response(described | {key: case[key] for key in ("item", "answers")}, status=201)


class UndoDecision(CuratorView):
    @extend_schema(request=None, responses=shapes.LoggedDecision)
    def post(self, request: Request, slug: str, decision_id: int) -> Response:
        """Put the item back as it was. Only its latest decision can be undone."""
        get_object_or_404(self.project.decisions, pk=decision_id)
        undone = outcomes.undo(self.member, decision_id=decision_id)
        return Response(descriptions.describe_log(self.member, [undone])[0])
