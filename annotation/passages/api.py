"""The passages of a label over REST."""

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotation.models import Role
from annotation.passages.download import download
from annotation.passages.filters import PassageFilters
from annotation.passages.quotations import CONTEXT, Place, Quotations
from annotation.web.api import AnyAccept, IdField, ProjectAPIView, query_parameters, validated
from annotation.web.pagination import Pages

_FILTERS = query_parameters(PassageFilters)
_AROUND = f'Up to {CONTEXT} characters of the item, with "…" where it goes on.'


class QuotedPassage(s.Serializer):
    item, key = IdField(), s.CharField(help_text="The item's id in your files.")
    start, end = s.IntegerField(), s.IntegerField()
    label, text = s.CharField(), s.CharField(help_text="The passage's own words.")  # type: ignore[assignment]
    before, after = (s.CharField(allow_blank=True, help_text=_AROUND) for _ in range(2))
    note, target = (s.CharField(allow_blank=True) for _ in range(2))
    document, date = s.CharField(allow_null=True), s.DateField(allow_null=True)
    metadata = s.DictField(allow_null=True)


class QuotedPassages(s.Serializer):
    question = s.CharField()
    count = s.IntegerField()
    is_estimate = s.BooleanField(help_text="Whether the counts come from a sample.")
    next = s.CharField(allow_null=True)
    labels = s.DictField(child=s.IntegerField(), help_text="Passages of each label and group.")
    left_out = s.IntegerField(help_text="Answered items that you may still be given.")
    results = QuotedPassage(many=True)


class _Place(s.Serializer):
    after = s.IntegerField(min_value=0, max_value=2**53, default=0, help_text="An item's id.")
    offset = s.IntegerField(min_value=0, max_value=2**53, default=0)
    limit = s.IntegerField(min_value=1, max_value=Pages.max_page_size, default=Pages.page_size)


class PassagesOfLabel(ProjectAPIView):
    role = Role.CURATOR
    pagination_class = None

    @extend_schema(
        operation_id="projects_passages_list",
        parameters=[_Place, *_FILTERS],
        responses=QuotedPassages,
    )
    def get(self, request: Request, slug: str) -> Response:
        """The passages of gold or of one person, in context.

        You count as having seen the answers of the items that this returns.
        """
        place = validated(_Place, request.query_params)
        found = Quotations(PassageFilters(request.query_params, self.member))
        passages, rest = found.find(Place(place["after"], place["offset"]), place["limit"])
        return Response(
            {
                "question": found.question.name,
                "count": len(found),
                "is_estimate": found.is_estimate,
                "next": _link(request, rest) if rest else None,
                "labels": found.count_by_label(),
                "left_out": found.count_hidden(),
                "results": found.describe(passages),
            }
        )


def _link(request: Request, place: Place) -> str:
    url = replace_query_param(request.build_absolute_uri(), "after", place.after)
    return replace_query_param(url, "offset", place.offset)


class PassagesFile(ProjectAPIView):
    role = Role.CURATOR
    pagination_class = None
    content_negotiation_class = AnyAccept

    @extend_schema(
        operation_id="projects_passages_download",
        parameters=_FILTERS,
        responses={(200, "text/csv"): OpenApiTypes.STR},
    )
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """All of those passages as CSV. You count as having seen their items' answers."""
        return download(Quotations(PassageFilters(request.query_params, self.member)))
