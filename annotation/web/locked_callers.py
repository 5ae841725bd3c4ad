"""Checking who sends a save, reading their membership and locking their project, all at once."""

from typing import Any

from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.utils.crypto import constant_time_compare
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request

from annotation.accounts.secrets import digest
from annotation.db import sql
from annotation.db.locks import lock_rows
from annotation.models import Member, User
from annotation.web.access import MEMBERSHIPS, membership_columns, read_membership


def lock_caller(request: Request, slug: str, member_id: int | None) -> Member | None:
    """Return the caller's member, with the project's lock taken in the open transaction.

    None means only that one statement could not tell, and that the usual checks must decide.
    A session's user is hidden from SQL, so a page says which member it expects to be.
    """
    scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme == "Token":
        tokens = "annotation_token c ON c.user_id = u.id AND c.digest = %s"
        found = _lock(slug, tokens, [digest(token)], "NULL")
        return found[0] if found else None
    if scheme or not member_id or not request.session.session_key:
        return None
    sessions = "django_session c ON c.session_key = %s AND c.expire_date > %s AND m.id = %s"
    parameters = [request.session.session_key, sql.now(), member_id]
    found = _lock(slug, sessions, parameters, "c.session_data")
    if found is None:
        return None
    member, password, session_data = found
    if not _signs_in(request.session.decode(session_data), member.user_id, password):
        return None
    SessionAuthentication().enforce_csrf(request)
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


def _signs_in(session: dict[str, Any], user_id: int | None, password: str) -> bool:
    """Whether the session is this user's, and no older than their password, as Django checks."""
    return (
        session.get(SESSION_KEY) == str(user_id)
        and session.get(BACKEND_SESSION_KEY) in settings.AUTHENTICATION_BACKENDS
        and constant_time_compare(
            session.get(HASH_SESSION_KEY, ""), User(password=password).get_session_auth_hash()
        )
    )
