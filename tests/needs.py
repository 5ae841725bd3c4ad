"""What some tests need from the machine."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def missing(reason):
    """Skip for a user who lacks a tool, but fail in CI, which must have them all."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(*parts):
    """A path in the folder of public data beside the checkout. The test skips without it."""
    path = ROOT.parent.joinpath("shared", *parts)
    if not path.exists():
        pytest.skip(f"The public data set {'/'.join(parts)} is not beside this checkout.")
    return path
