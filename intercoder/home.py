"""The data folder, and the secret key that is generated in it."""

import secrets
from functools import cache
from pathlib import Path

from filelock import FileLock


def create(home: Path) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)


@cache
def secret_key(home: Path) -> str:
    create(home)
    path = home / "secret_key"
    with FileLock(home / "secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
