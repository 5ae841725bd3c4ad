"""Checking who sends a save, reading their membership and locking their project, all at once."""

from functools import lru_cache
from typing import Any

from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare
from rest_framework.authentication import SessionAuthentication

from annotation.accounts.secrets import digest
from annotation.db import sql
from annotation.db.locks import lock_rows
from annotation.models import Member, User
from annotation.web.access import MEMBERSHIPS, membership_columns, read_membership


def lock_caller(request: HttpRequest, slug: str, member_id: int | None) -> Member | None:
    """Return the caller's member, with the project's lock taken in the open transaction.

    None means only that one statement could not tell, and that the usual checks must decide.
    `member_id` is who the caller expects to be. SQL cannot read that from a session.
    """
    scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme == "Token":
        tokens = "annotation_token c ON c.user_id = u.id AND c.digest = %s"
        found = _lock(slug, tokens, [digest(token)], "NULL")
        return found[0] if found and member_id in (None, found[0].pk) else None
    session_key = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
    if scheme or not member_id or not session_key.isalnum():
        return None
    sessions = "django_session c ON c.session_key = %s AND c.expire_date > %s AND m.id = %s"
    parameters = [session_key, sql.now(), member_id]
    found = _lock(slug, sessions, parameters, "c.session_data")
    if found is None:
        return None
    member, password, session_data = found
    if not _signs_in(session_data, member.user_id, password):
        return None
    SessionAuthentication().enforce_csrf(request)  # type: ignore[arg-type]
    return member


def _lock(
    slug: str, credentials: str, parameters: list[Any], column: str
) -> tuple[Member, str, Any] | None:
    """Return the member whom these credentials lead to, their password's hash, and the column."""
    found = sql.row(
        f"SELECT u.password, {column}, {membership_columns()} FROM {MEMBERSHIPS} "
        f"JOIN annotation_user u ON u.id = m.user_id AND u.is_active JOIN {credentials} "
        f"WHERE p.slug = %s {lock_rows('p, m')}",
        [*parameters, slug],
        prepare=True,
    )
    return (read_membership(found[2:]), found[0], found[1]) if found else None


@lru_cache(maxsize=1_000)
def _signs_in(session_data: str, user_id: int | None, password: str) -> bool:
    """Whether the session is this user's, and no older than their password, as Django checks."""
    session = SessionStore().decode(session_data)
    return (
        session.get(SESSION_KEY) == str(user_id)
        and session.get(BACKEND_SESSION_KEY) in settings.AUTHENTICATION_BACKENDS
        and constant_time_compare(
            session.get(HASH_SESSION_KEY, ""), User(password=password).get_session_auth_hash()
        )
    )
