"""Makes every form act once, however often a double click or a reload sends it.

A form that changes something ends in a redirect. That reply is kept for a short while as the
browser's receipt, and the same form sent again gets it too, with its messages and cookies. Forms
need no field for this, since `{% csrf_token %}` differs each time that a page is rendered.
"""

import json
import time
from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.crypto import salted_hmac

from annotation.accounts.secrets import digest

GetResponse = Callable[[HttpRequest], HttpResponse]

RECEIPT_SECONDS = 30
# A process that dies while it handles a form must not block that form for good.
MAX_WAIT_SECONDS = 120


def once_per_form(get_response: GetResponse) -> GetResponse:
    """The middleware. It comes before those that set cookies, so that receipts hold them all."""

    def handle(request: HttpRequest) -> HttpResponse:
        browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME)
        is_post = request.method == "POST" and not request.path.startswith("/api/")
        if not (browser and is_post and "csrfmiddlewaretoken" in request.POST):
            return get_response(request)

        fingerprint, place = _fingerprint(request), f"receipt:{digest(browser)}"
        # A receipt can hold a new token or a sign-in, so only the same request can open it.
        seal = Fernet(urlsafe_b64encode(fingerprint))
        with _one_at_a_time(f"form:{digest(fingerprint.hex())}"):
            if repeated := _open(cache.get(place, b""), seal):
                return repeated
            response = get_response(request)
            # Only the latest is kept, so that A, B and A again from one page ends with A.
            if isinstance(response, HttpResponseRedirect):
                cache.set(place, _receipt(response, seal), RECEIPT_SECONDS)
            else:
                cache.delete(place)
            return response

    return handle


def _fingerprint(request: HttpRequest) -> bytes:
    files = [(file.name, file.size) for _, files in request.FILES.lists() for file in files]
    session = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    sent = json.dumps([session, request.get_full_path(), list(request.POST.lists()), files])
    return salted_hmac(__name__, sent, algorithm="sha256").digest()


@contextmanager
def _one_at_a_time(key: str) -> Iterator[None]:
    # `add` also fails on a full disk, when there is nothing to wait for.
    while not cache.add(key, True, MAX_WAIT_SECONDS) and key in cache:
        time.sleep(0.1)
    try:
        yield
    finally:
        cache.delete(key)


def _receipt(response: HttpResponseRedirect, seal: Fernet) -> bytes:
    cookies = [cookie.OutputString() for cookie in response.cookies.values()]
    return seal.encrypt(json.dumps([response.url, cookies]).encode())


def _open(receipt: bytes, seal: Fernet) -> HttpResponseRedirect | None:
    try:
        url, cookies = json.loads(seal.decrypt(receipt))
    except InvalidToken:
        return None
    response = HttpResponseRedirect(url)
    for cookie in cookies:
        response.cookies.load(cookie)
    return response
