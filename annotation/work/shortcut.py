"""A short way for the call that saves an answer, which is made far more often than any other.

The middleware for pages and the REST framework's dispatch would take as long as the save itself.
A request that is not plainly in order goes on to `AnswerItem`, which says what is wrong.
"""

from functools import lru_cache
from io import BytesIO
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve
from rest_framework.exceptions import APIException
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response

from annotation.answers.saves import store_answer
from annotation.errors import InputError
from annotation.web.api import error_response, validated
from annotation.web.form_receipts import GetResponse
from annotation.web.locked_callers import lock_caller
from annotation.web.storable import JSONParser
from annotation.work.api import ANSWER_FIELDS, AnswerRequest, describe_saved

JSON = "application/json"
# Its caller is not known yet when a body is read.
MAX_BYTES = 100_000


def save_directly(get_response: GetResponse) -> GetResponse:
    """The middleware."""

    def handle(request: HttpRequest) -> HttpResponse:
        slug = _project_answered(request)
        if slug is None or (sent := _read(request)) is None:
            return get_response(request)
        # This refuses a name that the server does not go by.
        request.get_host()
        try:
            response = _save(request, slug, sent)
        except Exception as error:
            if (response := error_response(error, {"request": request})) is None:
                raise
        return get_response(request) if response is None else _rendered(response)

    return handle


def _project_answered(request: HttpRequest) -> str | None:
    """Return the project's slug, if the request is an answer in JSON."""
    is_plain = request.content_type == JSON and not request.content_params and not request.GET
    if not (request.method == "POST" and is_plain and request.path_info.endswith("/answers/")):
        return None
    return _slug_in(request.path_info)


@lru_cache(maxsize=100)
def _slug_in(path: str) -> str | None:
    try:
        route = resolve(path)
    except Resolver404:
        return None
    return route.kwargs["slug"] if route.view_name == "api:work:answers" else None


def _read(request: HttpRequest) -> dict[str, Any] | None:
    try:
        if int(request.META.get("CONTENT_LENGTH") or 0) > MAX_BYTES:
            return None
        sent = validated(AnswerRequest, JSONParser().parse(BytesIO(request.body)))
    except (APIException, InputError, RecursionError, ValueError):
        return None
    return sent if sent.keys() & ANSWER_FIELDS else None


def _save(request: HttpRequest, slug: str, sent: dict[str, Any]) -> Response | None:
    with transaction.atomic():
        member = lock_caller(request, slug, sent.pop("member", None))
        if member is None:
            return None
        saved = store_answer(member, item_id=sent.pop("item"), **sent)
    return describe_saved(member, saved, ahead=sent["ahead"])


def _rendered(response: Response) -> Response:
    response.content = content = JSONRenderer().render(response.data)
    response["Content-Type"], response["Content-Length"] = JSON, len(content)
    return response
