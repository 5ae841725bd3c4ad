"""The API's description, and the page on which to browse it."""

from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET


@cache
def openapi() -> dict[str, Any]:
    from drf_spectacular.generators import SchemaGenerator

    return SchemaGenerator().get_schema(public=True)


@require_GET
def document(request: HttpRequest) -> HttpResponse:
    """Open to all, for client generators: it holds nothing of the installation's."""
    return JsonResponse(openapi())


@require_GET
@login_required
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")


app_name = "schema"
pages = [path("api/", page, name="page")]
api = [path("schema/", document, name="document")]
