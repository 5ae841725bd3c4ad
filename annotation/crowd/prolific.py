"""Who is arriving from Prolific, by the ids in their address and the token that signs them."""

import re
from collections.abc import Collection, Mapping
from functools import cache
from typing import NamedTuple

import jwt
from django.conf import settings

from annotation import clock
from annotation.errors import InputError

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
# What a study's address ends in. Prolific fills in the ids.
QUERY = "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)
EXIT_ADDRESS = "https://app.prolific.com/submissions/complete?cc={code}"
ISSUER = "https://www.prolific.com"
ID = re.compile("[0-9a-f]{24}")

_AGAIN = "Open the study again from Prolific."
_DAY = 24 * 3600


class Arrival(NamedTuple):
    """The name that someone gave, or their three ids at Prolific."""

    participant: str
    study: str = ""
    submission: str = ""


class KeysUnavailableError(Exception):
    """Prolific's keys could not be fetched, so no signed link can be checked just now."""


def read_ids(query: Mapping[str, str]) -> Arrival:
    ids = [query.get(name, "").lower() for name in PARAMETERS]
    for name, id in zip(PARAMETERS, ids, strict=True):
        if not ID.fullmatch(id):
            raise InputError(f"This address has no valid {name}. {_AGAIN}")
    return Arrival(*ids)


def check_token(query: Mapping[str, str], *, addresses: Collection[str], workspace: str) -> None:
    """Make sure that Prolific signed these ids just now, for one of our addresses and workspace."""
    token = query.get("prolific_token")
    if not token:
        raise InputError(f"This address lacks Prolific's signature. {_AGAIN}")
    try:
        claims = jwt.decode(
            token,
            _find_key(token),
            algorithms=["RS256"],
            issuer=ISSUER,
            subject=query["SESSION_ID"],
            leeway=clock.SKEW,
            # The audience may or may not carry the query, so it is compared below.
            options={"require": ["exp", "aud", "sub"], "verify_aud": False, "verify_iat": False},
        )
    except jwt.ExpiredSignatureError:
        raise InputError(f"This address has expired. {_AGAIN}") from None
    except jwt.PyJWTError:
        raise InputError(f"This address was not signed by Prolific. {_AGAIN}") from None
    audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    if not {*map(_without_query, audiences)} & {*map(_without_query, addresses)}:
        raise InputError(f"This address was signed for another site or link. {_AGAIN}")
    signed = claims.get("prolific")
    if not isinstance(signed, dict) or any(signed.get(one) != query[one] for one in PARAMETERS):
        raise InputError(f"The ids in this address are not those that were signed. {_AGAIN}")
    if signed.get("workspace_id") != workspace:
        raise InputError("This study is in another Prolific workspace. Tell the researcher.")


def _find_key(token: str) -> jwt.PyJWK:
    try:
        return _key_client(settings.PROLIFIC_KEYS_URL).get_signing_key_from_jwt(token)
    # A reply that is no JSON gives a ValueError.
    except (jwt.PyJWKClientConnectionError, jwt.PyJWKSetError, OSError, ValueError) as error:
        raise KeysUnavailableError from error


@cache
def _key_client(address: str) -> jwt.PyJWKClient:
    """It fetches the keys again after a day, or sooner for a token whose key it does not know."""
    return jwt.PyJWKClient(address, lifespan=_DAY, timeout=10)


def _without_query(address: object) -> str:
    return str(address).partition("?")[0].rstrip("/")
