"""Random secrets, and the hashes that are stored in their place."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_hex(20)


def digest(secret: str) -> str:
    """A plain hash will do: unlike a password, the secret is too random to guess."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
