"""Errors as a page, or in the API's shape for a path of the API."""

import sys

from django.core.exceptions import DisallowedHost
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from annotation.db import health

DATABASE_DOWN = "The database cannot be reached or is full, so nothing was stored. Try again soon."
_TITLES = {400: "That did not work", 403: "Not allowed", 404: "Not found", 409: "Too late"}


def failure(
    request: HttpRequest, status: int, message: str, *, field: str | None = None
) -> HttpResponse:
    if request.path.startswith("/api/"):
        fields = {field: message} if field else {}
        return JsonResponse({"message": message, "fields": fields}, status=status)
    context = {"title": _TITLES.get(status, "Something went wrong"), "message": message}
    if status >= 500:
        # Without the request, whose user would have to come from the database.
        return HttpResponse(render_to_string("failure.html", context), status=status)
    return render(request, "failure.html", context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return failure(request, 400, "To be reached by this name, Intercoder needs INTERCODER_URL.")
    return failure(request, 400, "The request is malformed or too large.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return failure(request, 403, str(exception) or "Your role does not allow this.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return failure(request, 404, "There is nothing here, or it is not in one of your projects.")


def database_failed(request: HttpRequest) -> None:
    """Let the health check know, if the request was to store something."""
    if request.method not in ("GET", "HEAD"):
        health.note_failed_save()


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        database_failed(request)
        return failure(request, 503, DATABASE_DOWN)
    return failure(request, 500, "The fault is ours, and the server's log has the details.")
