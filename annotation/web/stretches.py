"""Searches that no index can answer. They read a stretch of rows at a time, and stop in good time.

What they have found by then is one page, which may be short or empty and still have a next one.
"""

import time
from collections.abc import Callable, Iterator, Sized
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from rest_framework.pagination import Cursor
from rest_framework.request import Request

from annotation.db import sql
from annotation.web.forms import number_in
from annotation.web.pagination import Pages

SEARCH_SECONDS = 0.12
FIRST_STRETCH = 2_000
# The database takes longer to plan for a longer list of ids than to read them.
_MOST_LISTED = 4_000

# A row's values in the columns that order a list. The last is its id.
Place = tuple[Any, ...]


class Search(NamedTuple):
    """A list of those `candidates` that a slow test selects."""

    # An index gives them in the list's order.
    candidates: QuerySet[Any]
    # Given a condition on ids, it selects the rows among those that belong in the list.
    select: Callable[[Q], QuerySet[Any]]

    def find(
        self, places_after: Callable[[Place], QuerySet[Any, Any]], start: Place, limit: int
    ) -> tuple[list[Any], Place]:
        """Return up to `limit` rows after `start`, and the place to go on after, or () at the end.

        `places_after` orders the candidates that follow a place, or all for (), as places.
        """
        found: list[Place] = []
        for size in stretch_sizes(min(FIRST_STRETCH, 10 * limit), _MOST_LISTED):
            places = list(places_after(start)[:size])
            among = Q(id__in=sql.listed([place[-1] for place in places] or [0]))
            selected = set(self.select(among).order_by().values_list("id", flat=True))
            found += (place for place in places if place[-1] in selected)
            start = places[-1] if len(places) == size else ()
            if len(found) > limit or not start:
                break
        ids = [place[-1] for place in found[:limit]]
        rows = self.candidates.order_by().in_bulk(ids)
        return [rows[id] for id in ids if id in rows], found[limit - 1] if found[limit:] else start

    def find_by_id(self, start: int, limit: int, *, falling: bool) -> tuple[list[Any], int]:
        """Return `find` for a list in the order of ids. 0 stands for either end."""
        ids = self.candidates.order_by("-id" if falling else "id").values_list("id")

        def after(place: Place) -> QuerySet[Any, Any]:
            return ids.filter(Q(("id__lt" if falling else "id__gt", *place))) if place else ids

        rows, reached = self.find(after, (start,) if start else (), limit)
        return rows, reached[0] if reached else 0


def stretch_sizes(first: int, most: int) -> Iterator[int]:
    """Yield how many rows to read next, until another stretch would take a request too long."""
    size, deadline = first, time.monotonic() + SEARCH_SECONDS
    while True:
        started = time.monotonic()
        yield size
        took = time.monotonic() - started
        if started + 2 * took > deadline:
            return
        if took < SEARCH_SECONDS / 6:
            size = min(size * 2, most)


class SoFar(NamedTuple):
    """What a search has shown so far, which decides what an empty last page can truly say."""

    # No page before this one had rows, though the search may have gone through several.
    is_first: bool
    # The parameter `none_yet` of the link that goes on. None leaves it out.
    none_yet: str | None


def so_far(request: HttpRequest, rows: Sized, *, is_continued: bool, mark: str = "1") -> SoFar:
    """Tell a search that has found nothing at all from one that has found nothing more."""
    is_first = not is_continued or "none_yet" in request.GET
    return SoFar(is_first, mark if is_first and not rows else None)


class SearchedPage(NamedTuple):
    """What `search_paging.html` and `search_refresh.html` need, as `page`."""

    rows: list[Any]
    # The id below which to go on, or 0 if there is no more.
    next_before: int
    is_first: bool
    none_yet: str | None


def newest_of(request: HttpRequest, search: Search, size: int = 25) -> SearchedPage:
    before = number_in(request.GET, "before")
    rows, reached = search.find_by_id(before, size, falling=True)
    return SearchedPage(rows, reached, *so_far(request, rows, is_continued=bool(before)))


class SearchedPages(Pages):
    """Pages a `Search` by id."""

    next_after: int
    previous_before: int

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        self.base_url, cursor = request.build_absolute_uri(), self.decode_cursor(request)
        start = int(cursor.position or 0) if cursor else 0
        is_back = bool(cursor and cursor.reverse)
        falling = (self.ordering == "-id") != is_back
        limit = self.get_page_size(request) or 1
        rows, reached = queryset.find_by_id(start, limit, falling=falling)
        # The way back begins with the row at which this page's cursor stands.
        turned = start and start + (-1 if falling else 1)
        self.next_after, self.previous_before = (turned, reached) if is_back else (reached, turned)
        return rows[::-1] if is_back else rows

    def get_next_link(self) -> str | None:
        return self._link(self.next_after, reverse=False)

    def get_previous_link(self) -> str | None:
        return self._link(self.previous_before, reverse=True)

    def _link(self, position: int, *, reverse: bool) -> str | None:
        return self.encode_cursor(Cursor(0, reverse, position)) if position else None


class SearchedNewestFirst(SearchedPages):
    ordering = "-id"
