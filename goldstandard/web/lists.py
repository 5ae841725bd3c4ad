"""Paged lists."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotation.models import Role
from annotation.web.api import ProjectAPIView
from annotation.web.pagination import Pages
from annotation.web.stretches import Place, Search
from goldstandard.decisions.focus import Focus, Payload

QUESTION = OpenApiParameter(
    "question", description="That question alone, in the shape of a project that has only one."
)


class InOwnOrder(Pages):
    """Pages a list that is ordered by a number and then by id, however many rows share a number.

    Deciding the items of one page does not shift the next.
    """

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        search = queryset if isinstance(queryset, Search) else Search(queryset, queryset.filter)
        order = str(search.candidates.query.order_by[0])
        field, beyond = order.lstrip("-"), "lt" if order.startswith("-") else "gt"
        places = search.candidates.values_list(field, "pk")

        def after(place: Place) -> QuerySet[Any, Any]:
            if not place:
                return places
            value, id = place
            later = Q(**{f"{field}__{beyond}": value}) | Q(id__gt=id)
            return places.filter(later, **{f"{field}__{beyond}e": value})

        cursor = request.query_params.get(self.cursor_query_param)
        start = self._read(cursor) if cursor else ()
        rows, reached = search.find(after, start, self.get_page_size(request) or 1)
        self.next_link = None
        if reached:
            address, cursor = request.build_absolute_uri(), "_".join(map(str, reached))
            self.next_link = replace_query_param(address, self.cursor_query_param, cursor)
        return rows

    def get_next_link(self) -> str | None:
        return self.next_link

    def get_previous_link(self) -> None:
        return None

    def _read(self, cursor: str) -> tuple[float, int]:
        value, _, id = cursor.partition("_")
        try:
            if math.isfinite(float(value)):
                return float(value), int(id)
        except ValueError:
            pass
        raise self.bad_cursor()


class ListingView(ProjectAPIView):
    @cached_property
    def focus(self) -> Focus:
        return Focus.of(self.member, self.request.query_params.get("question"))

    def page(
        self, rows: QuerySet[Any] | Search, describe: Callable[[Focus, Any], list[Payload]]
    ) -> Response:
        """Return one page of the rows. `describe` turns a whole page into its results."""
        found = self.paginate_queryset(rows) or []
        return self.get_paginated_response(describe(self.focus, found))


class CuratorView(ListingView):
    role = Role.CURATOR
