"""The item browser over REST."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotation.items import browser
from annotation.items.filters import ItemFilters
from annotation.items.one_question import narrow_items
from annotation.models import Role
from annotation.web.api import (
    IdField,
    ProjectAPIView,
    answers_by_name,
    label_names,
    query_parameters,
    validated,
)
from annotation.web.pagination import Pages
from annotation.web.parameters import refuse_unknown
from annotation.work.api import ServedItem

_ONE_QUESTION = "With several questions, `answers` takes its place."
_UNNAMED = "Null until the item is decided, unless the project shows names."


class BrowsedAnswer(serializers.Serializer):
    member = IdField(allow_null=True)
    name = serializers.CharField(allow_null=True, help_text=_UNNAMED)
    labels = label_names(required=False, help_text=_ONE_QUESTION)
    answers = answers_by_name(required=False)


class BrowsedItem(ServedItem):
    metadata = serializers.DictField(allow_null=True)
    state = serializers.CharField(
        allow_null=True, help_text="With `question`, its own: null where it is not asked."
    )
    blind = serializers.BooleanField()
    flagged = serializers.BooleanField()
    hidden = serializers.BooleanField(
        help_text="You may still be given it, so labels are left out."
    )
    gold = serializers.JSONField(
        allow_null=True, help_text="Its labels; with several questions, its values by question."
    )
    model_labelled = serializers.ListField(
        child=serializers.DictField(),
        help_text="A model's accepted labels, which are not gold: `question`, `labels`, `model`.",
    )
    answers = BrowsedAnswer(many=True)


class BrowsedRevision(serializers.Serializer):
    name = serializers.CharField(allow_null=True, help_text=_UNNAMED)
    labels = label_names(
        required=False, allow_null=True, help_text=f"Null for a skip. {_ONE_QUESTION}"
    )
    answers = answers_by_name(required=False, allow_null=True)
    at = serializers.DateTimeField()
    version = serializers.IntegerField()
    round = serializers.IntegerField()
    kind = serializers.CharField()
    assisted = serializers.BooleanField()
    imported = serializers.BooleanField()


class ItemWithHistory(BrowsedItem):
    comments = serializers.ListField(child=serializers.DictField(), help_text="`name`, `comment`.")
    history = BrowsedRevision(many=True)


class BrowsedPage(serializers.Serializer):
    next = serializers.CharField(allow_null=True)
    results = BrowsedItem(many=True)
    left_out = serializers.IntegerField(
        allow_null=True,
        help_text="Matches in this page's stretch that you may still be given, which a filter by "
        "label leaves out. Null where the number would tell you their labels.",
    )


class _Place(serializers.Serializer):
    after = serializers.IntegerField(min_value=0, max_value=2**53, default=0)
    limit = serializers.IntegerField(
        min_value=1, max_value=Pages.max_page_size, default=Pages.page_size
    )


class _OneQuestion(serializers.Serializer):
    question = serializers.CharField(required=False, help_text="This question alone, by name.")


class Items(ProjectAPIView):
    role = Role.CURATOR

    @extend_schema(
        operation_id="projects_items_list",
        parameters=[_Place, *query_parameters(ItemFilters)],
        responses=BrowsedPage,
    )
    def get(self, request: Request, slug: str) -> Response:
        """The items that pass the filters. Follow `next` until it is null: a page can be short.

        You count as having seen the answers and gold that this returns.
        """
        refuse_unknown(request.GET, [*ItemFilters.base_fields, *_Place().fields])
        filters = ItemFilters(request.GET, self.member)
        if not filters.is_valid():
            errors = {
                name.replace("__all__", "label"): " ".join(map(str, e))
                for name, e in filters.errors.items()
            }
            raise serializers.ValidationError(errors)
        found = browser.find_items(filters, **validated(_Place, request.GET))
        after = found.next_after
        following = after and replace_query_param(request.build_absolute_uri(), "after", after)
        people = filters.given.get("annotator", ())
        results = browser.describe_items(self.member, found.ids, asked_about=people)
        results = narrow_items(self.project, results, filters.given.get("question"))
        left_out = found.left_out.items if found.left_out.is_exact else None
        return Response({"next": following, "results": results, "left_out": left_out})


class OneItem(ProjectAPIView):
    role = Role.CURATOR
    serializer_class = ItemWithHistory

    @extend_schema(parameters=[_OneQuestion])
    def get(self, request: Request, slug: str, item_id: int) -> Response:
        """One item with its history. You count as having seen the labels that this returns."""
        return self.shown(item_id, insist=False)

    @extend_schema(request=None, parameters=[_OneQuestion])
    def post(self, request: Request, slug: str, item_id: int) -> Response:
        """The same, even if the item is hidden. You will not be given it afterwards."""
        return self.shown(item_id, insist=True)

    def shown(self, item_id: int, *, insist: bool) -> Response:
        item = get_object_or_404(self.project.items, pk=item_id)
        # Checked first, since a refused call must not count as having seen the labels.
        if name := validated(_OneQuestion, self.request.GET).get("question"):
            self.project.codebook.question(name)
        described = browser.describe_with_history(self.member, item, insist=insist)
        return Response(narrow_items(self.project, [described], name)[0])
