from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from annotation.web.paging import Pages

PAGE_SIZE = 25


def page_of(request: HttpRequest, rows: QuerySet[Any], pages: Pages) -> tuple[list[Any], Pages]:
    """One page of rows, and what `gold/pages.html` needs for the links to others."""
    pages.page_size = PAGE_SIZE
    try:
        return pages.paginate_queryset(rows, Request(request)) or [], pages
    except NotFound as error:
        raise Http404 from error


def posted_id(request: HttpRequest, name: str) -> int:
    return as_id(request.POST.get(name, ""))


def as_id(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 16):
        raise Http404
    return int(text)
