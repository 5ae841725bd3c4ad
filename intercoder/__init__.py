"""Intercoder. In a notebook: `intercoder.agreement(frame_or_path, **options)`."""

from typing import Any


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a command's start does not pay for it.
    if name == "agreement":
        from reliability.agreement.notebook import agreement

        return agreement
    raise AttributeError(f"module 'intercoder' has no attribute {name!r}")
