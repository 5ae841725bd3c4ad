"""Refusing a request that holds a NUL or half of a Unicode character, before any view reads it.

Neither can be stored or sent back. What is inside an uploaded file is its reader's to check.
"""

import re
from collections.abc import Mapping
from typing import IO, Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils.deprecation import MiddlewareMixin
from rest_framework import parsers

from annotation.errors import InputError
from annotation.web.failures import failure

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def check(value: Any, field: str | None = None, place: str = "") -> None:
    """Raise an InputError that says where in this text, list or dictionary the fault is."""
    if isinstance(value, str):
        if found := _UNSTORABLE.search(value):
            what = "a NUL character" if found[0] == "\0" else "half of a Unicode character"
            raise InputError(f"{place or 'The request'} holds {what}; remove it.", field=field)
    elif isinstance(value, QueryDict):
        for name, values in value.lists():
            check({name: "".join(values)})
    elif isinstance(value, dict):
        for name, inner in value.items():
            check(name, field, f"A name in {place or 'the request'}")
            check(inner, field or name, f"{place}.{name}" if place else name)
    elif isinstance(value, list):
        for number, inner in enumerate(value):
            check(inner, field, f"{place}[{number}]")


class Middleware(MiddlewareMixin):
    """Checks every address, and pages' forms. The API's bodies are checked as they are parsed."""

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        try:
            check(request.path, place="The address")
            check(request.GET)
            if not request.path.startswith("/api/"):
                check(request.POST)
        except InputError as error:
            return failure(request, 400, str(error), field=error.field)
        return None


class _Checked(parsers.BaseParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        parsed = super().parse(stream, media_type, parser_context)
        check(parsed.data if isinstance(parsed, parsers.DataAndFiles) else parsed)
        return parsed


class JSONParser(_Checked, parsers.JSONParser):
    pass


class FormParser(_Checked, parsers.FormParser):
    pass


class MultiPartParser(_Checked, parsers.MultiPartParser):
    pass
