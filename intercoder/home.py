"""The data folder, and the secret key that is generated in it."""

import os
import secrets
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def locate() -> Path:
    chosen = os.environ.get("INTERCODER_HOME") or user_data_path("intercoder")
    return Path(chosen).expanduser().resolve()


def switch_to_demo() -> None:
    """Keep the demo, and the processes that it starts, away from real data."""
    os.environ["INTERCODER_HOME"] = str(locate() / "demo")
    for name in ("DATABASE_URL", "REDIS_URL", "INTERCODER_URL"):
        os.environ.pop(name, None)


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
