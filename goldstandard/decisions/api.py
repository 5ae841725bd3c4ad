"""The queues, the gold standard and the log of decisions."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.answers import exposure
from annotation.errors import ConflictError
from annotation.items.filters import ItemFilters
from annotation.models import Item, Member
from annotation.web.api import FromMember, IdField, label_names, query_parameters, validated
from annotation.web.pagination import NewestFirst
from goldstandard.decisions import descriptions, outcomes
from goldstandard.models import Decision
from goldstandard.queues import cases, claims, suspects
from goldstandard.web import shapes
from goldstandard.web.lists import CuratorView, InOwnOrder

MAX_HAND = 10

_FILTERS = query_parameters(ItemFilters)


class GroundQuery(serializers.Serializer):
    ground = serializers.ChoiceField(
        claims.GROUNDS, allow_blank=True, default="", help_text="For the consistency queue."
    )


class QueueRequest(GroundQuery, FromMember):
    queue = serializers.ChoiceField(claims.Kind.choices, default=claims.Kind.DISPUTES)
    count = serializers.IntegerField(
        min_value=0, max_value=MAX_HAND, default=1, help_text="0 gives back what you hold."
    )
    holding = serializers.ListField(
        child=IdField(), max_length=MAX_HAND, default=list, help_text="Items to keep first."
    )
    without = serializers.ListField(
        child=IdField(), max_length=1_000, default=list, help_text="Items to pass over."
    )


class QueueReply(serializers.Serializer):
    cases = shapes.Case(many=True)
    left = serializers.IntegerField(help_text="Items in the queue, other curators' included.")
    at_least = serializers.BooleanField(help_text="The counting stopped at `left`.")
    version = serializers.IntegerField(help_text="The codebook version in force.")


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


class CaseQuery(serializers.Serializer):
    reveal = serializers.BooleanField(
        default=False, help_text="Show it even if you may still be given it. You then never are."
    )


class Dismissal(serializers.Serializer):
    reason = serializers.ChoiceField([one.value for one in suspects.DISMISSIBLE], write_only=True)
    dismissed = serializers.IntegerField(read_only=True)


class _Filtered(CuratorView):
    def filters(self) -> ItemFilters:
        return claims.checked(ItemFilters(self.request.query_params, self.member))

    def queue(self, kind: str, ground: str = "") -> claims.Queue:
        return claims.Queue(self.member, kind, self.filters(), ground)


class Disputes(_Filtered):
    pagination_class = InOwnOrder

    @extend_schema(parameters=_FILTERS, responses=shapes.AnsweredItem(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The disputed items with their answers, worst first."""
        items = self.queue(claims.Kind.DISPUTES).items()
        return self.page(items.select_related("gold", "document"), cases.with_answers)


class NextCases(_Filtered):
    @extend_schema(parameters=_FILTERS, request=QueueRequest, responses=QueueReply)
    def post(self, request: Request, slug: str) -> Response:
        """Your next items from a queue. For three minutes, no other curator is given them."""
        sent = self.sent(QueueRequest)
        queue = self.queue(sent["queue"], sent["ground"])
        ids = queue.claim(sent["count"], holding=sent["holding"], without=sent["without"])
        left, at_least = queue.left()
        found, version = cases.cases(self.member, ids), self.project.version
        return Response({"cases": found, "left": left, "at_least": at_least, "version": version})


class Suspects(_Filtered):
    pagination_class = InOwnOrder

    @extend_schema(parameters=[GroundQuery, *_FILTERS], responses=shapes.Doubt(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Grounds for doubting gold, strongest first. For later answers: gold/?state=doubted."""
        ground = validated(GroundQuery, request.query_params)["ground"]
        found = self.queue(claims.Kind.CONSISTENCY, ground).suspects()
        return self.page(suspects.with_details(found), suspects.describe)


class DismissSuspects(CuratorView):
    @extend_schema(request=Dismissal, responses=Dismissal)
    def post(self, request: Request, slug: str) -> Response:
        """Keep all the gold that changed definitions, or undone merges, put in doubt."""
        sent = validated(Dismissal, request.data)
        return Response({"dismissed": suspects.dismiss(self.member, **sent)})


class Gold(_Filtered):
    @extend_schema(parameters=_FILTERS, responses=shapes.GoldItem(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The items that have gold, but for those that you may still be given."""

        def describe(member: Member, items: list[Item]) -> list[Any]:
            exposure.reveal(member, [item.pk for item in items])
            return descriptions.describe_gold(self.project, items)

        items = claims.passing(self.member, self.filters()).filter(gold__isnull=False)
        return self.page(items.select_related("gold", "document"), describe)


class ItemCase(CuratorView):
    @extend_schema(operation_id="gold_case", parameters=[CaseQuery], responses=shapes.Case)
    def get(self, request: Request, slug: str, item_id: int) -> Response:
        """Any item, with its answers, gold, doubts and precedents."""
        get_object_or_404(self.project.items, pk=item_id)
        asked = validated(CaseQuery, request.query_params)["reveal"]
        if not asked and not descriptions.revealed(self.member, [item_id]):
            raise ConflictError(
                "You may still be given this item to annotate; to see it, add reveal=true.",
                field="reveal",
            )
        return Response(cases.cases(self.member, [item_id])[0])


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
