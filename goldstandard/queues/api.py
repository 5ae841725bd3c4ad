"""The curator's queues, and the items with gold."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.answers import exposure
from annotation.errors import ConflictError
from annotation.items.filters import ItemFilters
from annotation.models import Item
from annotation.web.api import FromMember, IdField, query_parameters, validated
from annotation.web.stretches import Search, SearchedPages
from goldstandard.decisions.descriptions import describe_gold
from goldstandard.decisions.focus import Focus, Payload, reveal_unasked
from goldstandard.queues import cases, claims, suspects
from goldstandard.releases.gold_rows import has_gold
from goldstandard.web import shapes
from goldstandard.web.lists import QUESTION, CuratorView, InOwnOrder

MAX_HAND = 10

_FILTERS = [QUESTION, *(one for one in query_parameters(ItemFilters) if one.name != "question")]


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
    whole = serializers.BooleanField(
        default=False, help_text="Give every question of the items that `question` selects."
    )
    count_hidden = serializers.BooleanField(default=False, help_text="Give `hidden` too.")


class Hidden(serializers.Serializer):
    items = serializers.IntegerField(help_text="Kept from you, who may still be given them.")
    is_exact = serializers.BooleanField(help_text="Otherwise, the most that there can be.")


class QueueReply(serializers.Serializer):
    cases = shapes.Case(many=True)
    left = serializers.IntegerField(help_text="Items in the queue, other curators' included.")
    at_least = serializers.BooleanField(help_text="The counting stopped at `left`.")
    version = serializers.IntegerField(help_text="The codebook version in force.")
    hidden = Hidden(required=False)


class CaseQuery(serializers.Serializer):
    reveal = serializers.BooleanField(
        default=False, help_text="Show it even if you may still be given it. You then never are."
    )


class Dismissal(serializers.Serializer):
    reason = serializers.ChoiceField([one.value for one in suspects.DISMISSIBLE], write_only=True)
    dismissed = serializers.IntegerField(read_only=True)


class _Filtered(CuratorView):
    def filters(self) -> ItemFilters:
        return claims.check_filters(ItemFilters(self.request.query_params, self.member))

    def queue(self, kind: str, ground: str = "") -> claims.Queue:
        return claims.Queue(self.focus, kind, self.filters(), ground)


class Disputes(_Filtered):
    pagination_class = InOwnOrder

    @extend_schema(parameters=_FILTERS, responses=shapes.AnsweredItem(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The disputed items with their answers, worst first."""
        return self.page(self.queue(claims.Kind.DISPUTES).search(), cases.describe_with_answers)


class NextCases(_Filtered):
    @extend_schema(parameters=_FILTERS, request=QueueRequest, responses=QueueReply)
    def post(self, request: Request, slug: str) -> Response:
        """Your next items from a queue. For three minutes, no other curator is given them."""
        sent = self.sent(QueueRequest)
        queue = self.queue(sent["queue"], sent["ground"])
        ids = queue.claim(sent["count"], holding=sent["holding"], without=sent["without"])
        left, at_least = queue.count_left()
        focus = Focus.of(self.member) if sent["whole"] else self.focus
        found, version = cases.describe_cases(focus, ids), self.project.version
        reply = {"cases": found, "left": left, "at_least": at_least, "version": version}
        if sent["count_hidden"]:
            reply["hidden"] = queue.count_hidden()._asdict()
        return Response(reply)


class Suspects(_Filtered):
    pagination_class = InOwnOrder

    @extend_schema(parameters=[GroundQuery, *_FILTERS], responses=shapes.Doubt(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Grounds for doubting gold, strongest first. For later answers: gold/?state=doubted."""
        ground = validated(GroundQuery, request.query_params)["ground"]
        found = self.queue(claims.Kind.CONSISTENCY, ground).suspects()
        return self.page(suspects.with_details(found), suspects.describe_suspects)


class DismissSuspects(CuratorView):
    @extend_schema(parameters=[QUESTION], request=Dismissal, responses=Dismissal)
    def post(self, request: Request, slug: str) -> Response:
        """Keep all the gold that changed definitions, or undone merges, put in doubt."""
        sent = validated(Dismissal, request.data)
        return Response({"dismissed": suspects.dismiss_suspects(self.focus, **sent)})


class Gold(_Filtered):
    pagination_class = SearchedPages

    @extend_schema(parameters=_FILTERS, responses=shapes.GoldItem(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The items that have gold, but for those that you may still be given."""

        def describe(focus: Focus, items: list[Item]) -> list[Payload]:
            exposure.reveal(focus.member, [item.pk for item in items])
            return describe_gold(focus, items)

        with_gold = self.project.items.filter(has_gold(*self.focus.question_ids))
        passing = claims.filter_items(self.member, self.filters())
        return self.page(Search(with_gold.select_related("document"), passing.filter), describe)


class ItemCase(CuratorView):
    @extend_schema(
        operation_id="gold_case", parameters=[CaseQuery, QUESTION], responses=shapes.Case
    )
    def get(self, request: Request, slug: str, item_id: int) -> Response:
        """Any item, with its answers, gold, doubts and precedents."""
        get_object_or_404(self.project.items, pk=item_id)
        asked, focus = validated(CaseQuery, request.query_params)["reveal"], self.focus
        if not asked and not reveal_unasked(self.member, [item_id]):
            raise ConflictError(
                "You may still be given this item to annotate; to see it, add reveal=true.",
                field="reveal",
            )
        return Response(cases.describe_cases(focus, [item_id])[0])
