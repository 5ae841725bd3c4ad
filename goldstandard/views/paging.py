from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, QueryDict
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from annotation.web.forms import number_in
from annotation.web.paging import Pages

PAGE_SIZE = 25


def page_of(request: HttpRequest, rows: QuerySet[Any], pages: Pages) -> tuple[list[Any], Pages]:
    """One page of rows, and what `gold/pages.html` needs for the links to others."""
    pages.page_size = PAGE_SIZE
    try:
        return pages.paginate_queryset(rows, Request(request)) or [], pages
    except NotFound as error:
        raise Http404 from error


def id_in(sent: QueryDict, name: str) -> int:
    if id := number_in(sent, name):
        return id
    raise Http404
