"""Writing a file that is either whole or not there."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from tqdm import tqdm

from annotation.errors import InputError

_QUIET_IF_QUICK: dict[str, Any] = {"delay": 1, "leave": False, "disable": None}


def write_whole(path: Path, pieces: Iterable[bytes], *, mode: int = 0o666) -> None:
    """A file that is already there is replaced only once the new one is complete."""
    shown = _with_progress(pieces)
    if path.exists() and not path.is_file():  # a pipe, say
        with path.open("wb") as file:
            file.writelines(shown)
        return
    path = path.resolve()
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines(shown)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file in it.")
    if not path.resolve().parent.is_dir():
        raise InputError(f"The folder {path.resolve().parent} does not exist.")


@contextmanager
def open_with_progress(path: Path) -> Iterator[IO[bytes]]:
    with (
        path.open("rb") as file,
        tqdm.wrapattr(file, "read", path.stat().st_size, **_QUIET_IF_QUICK) as watched,
    ):
        yield watched


def _with_progress(pieces: Iterable[bytes]) -> Iterable[bytes]:
    with tqdm(unit="B", unit_scale=True, **_QUIET_IF_QUICK) as bar:
        for piece in pieces:
            bar.update(len(piece))
            yield piece
