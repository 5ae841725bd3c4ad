"""Carries a new secret from the form that made it to the page that shows it once.

It travels in a cookie: the database never holds it, and a form that was sent twice hands it over
again (see `form_receipts`), even if the first page was never seen.
"""

from typing import Any

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

_COOKIE = "shown_once"
_SECONDS = 300


def redirect_with_secret(request: HttpRequest, path: str, secret: Any) -> HttpResponse:
    """Redirect to the page at `path`, which gets the secret from `secret_for`."""
    response = HttpResponseRedirect(path)
    response.set_cookie(
        _COOKIE,
        signing.dumps(secret, salt=_salt(request, path)),
        max_age=_SECONDS,
        path=path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def secret_for(request: HttpRequest) -> Any:
    """Return the secret that was just made for this user and page, or None."""
    try:
        signed = request.COOKIES.get(_COOKIE, "")
        return signing.loads(signed, salt=_salt(request, request.path), max_age=_SECONDS)
    except signing.BadSignature:
        return None


def render_once(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """Render a page that may show a secret, and have the browser forget that secret."""
    response = render(request, template, context)
    add_never_cache_headers(response)
    if _COOKIE in request.COOKIES:
        response.delete_cookie(_COOKIE, path=request.path)
    return response


def _salt(request: HttpRequest, path: str) -> str:
    return f"{_COOKIE}:{request.user.pk}:{path}"
