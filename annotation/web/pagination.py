"""Long lists, a page at a time: numbered on pages, and by a cursor in the API."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from django.http import HttpRequest
from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request

from annotation.errors import InputError
from annotation.web.forms import number_in


class Sliceable(Protocol):
    def __getitem__(self, places: slice, /) -> Iterable[Any]: ...


@dataclass
class Page:
    """What `paging.html` needs, as `page`."""

    rows: list[Any]
    number: int
    has_next: bool


def page_of(request: HttpRequest, rows: Sliceable, size: int = 25) -> Page:
    """Django's Paginator would count every row first. A page past the end gives the first."""
    number = number_in(request.GET, "page") or 1
    found = list(rows[(number - 1) * size : number * size + 1])
    if not found and number > 1:
        number, found = 1, list(rows[: size + 1])
    return Page(found[:size], number, len(found) > size)


class Pages(CursorPagination):
    """Pages by id, so that the millionth row is as quick to reach as the first."""

    ordering = "id"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1_000

    def decode_cursor(self, request: Request) -> Cursor | None:
        with suppress(NotFound):
            cursor = super().decode_cursor(request)
            position = cursor.position if cursor else None
            if position is None or re.fullmatch(r"[0-9]{1,18}", str(position)):
                return cursor
        raise self.bad_cursor()

    def bad_cursor(self) -> InputError:
        message = "That is no cursor of this list; follow a page's `next` link as it is."
        return InputError(message, field=self.cursor_query_param)


class NewestFirst(Pages):
    ordering = "-id"
