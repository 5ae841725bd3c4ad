"""The installation's OpenAI-compatible addresses, and their keys.

A key belongs to one address, and an address never changes, so no key can reach another server.
"""

import ipaddress
import re
from base64 import urlsafe_b64encode
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.crypto import salted_hmac

from annotation.errors import InputError
from annotation.models import User
from classifier.models import Endpoint

MAX_URL, MAX_KEY = 500, 4_000
NONE_SET = (
    "No address of a language model is set: an admin of the installation adds one under "
    "“Language model addresses”, or sets INTERCODER_LLM_URL."
)


@dataclass(frozen=True)
class Address:
    url: str
    # None if the stored one cannot be read, since the installation's secret key has changed.
    key: str | None = field(repr=False)
    # None for the one that the environment sets.
    id: int | None = None

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def has_key(self) -> bool:
        return bool(self.key)

    @property
    def needs_key_again(self) -> bool:
        return self.key is None

    @property
    def is_local(self) -> bool:
        with suppress(ValueError):
            return ipaddress.ip_address(self.host).is_loopback
        return self.host == "localhost"

    @property
    def whereabouts(self) -> str:
        """Say where texts that are sent to it end up."""
        if self.is_local:
            return "on the machine that runs Intercoder, unless that server passes them on"
        plain = ", unencrypted" if self.url.startswith("http:") else ""
        return f"so they leave the machine that runs Intercoder{plain}"


def addresses() -> list[Address]:
    """Return them all, the environment's first."""
    found = [Address(one.url, _unlocked(one), one.pk) for one in Endpoint.objects.order_by("id")]
    if not settings.LLM_URL:
        return found
    try:
        own = Address(tidy_url(settings.LLM_URL), _tidy_key(settings.LLM_KEY))
    except InputError as error:
        raise InputError(f"INTERCODER_LLM_{(error.field or '').upper()}: {error}") from None
    return [own, *(one for one in found if one.url != own.url)]


def find_address(url: str = "") -> Address:
    """Return the address that is set under this URL or, for none, the only or the environment's."""
    known = addresses()
    if not known:
        raise InputError(NONE_SET, field="url")
    if not url and (len(known) == 1 or known[0].id is None):
        return known[0]
    wanted = url and tidy_url(url)
    if found := next((one for one in known if one.url == wanted), None):
        return found
    listed = ", ".join(one.url for one in known)
    problem = f"{wanted} is not an address of this installation" if url else "Name an address"
    raise InputError(f"{problem}; it has {listed}.", field="url")


def check_may_set(user: User | AnonymousUser) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only an admin of the installation can set addresses and keys.")


def set_address(url: str, key: str = "") -> Address:
    """Add an address. One that is there already gets this key in place of its own."""
    url, key = tidy_url(url), _tidy_key(key)
    if any(one.url == url and one.id is None for one in addresses()):
        raise InputError("The environment sets this address, and its key with it.", field="url")
    locked_key = _lock(url).encrypt(key.encode()).decode() if key else ""
    stored, _ = Endpoint.objects.update_or_create(url=url, defaults={"locked_key": locked_key})
    return Address(url, key, stored.pk)


def remove_address(id: int) -> None:
    """Forget an address and its key. Runs that use it pause."""
    with transaction.atomic():
        Endpoint.objects.filter(pk=id).delete()


def tidy_url(typed: str) -> str:
    """Return an address in the one spelling under which keys and consents know it."""
    import httpx2

    typed = typed.strip()
    try:
        parts = urlsplit(typed)
        httpx2.URL(typed)
        is_sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except (ValueError, httpx2.InvalidURL):
        is_sound = False
    if not is_sound or len(typed) > MAX_URL or not re.fullmatch(r"[!-\[\]-~]+", typed):
        raise InputError(
            "An address begins with http:// or https://, as in http://127.0.0.1:11434/v1.",
            field="url",
        )
    if "@" in parts.netloc or "?" in typed or "#" in typed:
        raise InputError(
            "An address is shown to projects' admins, so it can hold no password and no “?” or "
            "“#”; give the key apart.",
            field="url",
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def _tidy_key(typed: str) -> str:
    if not re.fullmatch(rf"[!-~]{{0,{MAX_KEY}}}", typed.strip()):
        raise InputError("A key has only ASCII letters, digits and punctuation.", field="key")
    return typed.strip()


def _unlocked(endpoint: Endpoint) -> str | None:
    with suppress(InvalidToken):
        return endpoint.locked_key and _lock(endpoint.url).decrypt(endpoint.locked_key).decode()
    return None


def _lock(url: str) -> Fernet:
    """Return what encrypts an address's key. It opens for no other address or installation."""
    secret = salted_hmac("language model key", url, algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(secret))
