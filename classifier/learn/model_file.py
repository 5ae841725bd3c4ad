"""Trained models in one file, for use with no project.

It is an uncompressed zip file: a notice, the codebook as JSON, and each question's stored model.
Writing one imports nothing heavy, so the web process may.
"""

import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from annotation.codebook import Codebook
from annotation.codebook.spec import from_spec, to_spec
from annotation.errors import InputError

if TYPE_CHECKING:
    from classifier.learn.model import Model

SUFFIX, FORMAT = ".model", 1
CONTENTS = "models.json"
HOLDS_TEXTS = (
    "The file holds the texts that the model learnt from, with their gold and parts of the texts "
    "around them: share it only with people who may read those."
)
_README = f"{HOLDS_TEXTS}\n\nintercoder predict --from THIS_FILE --input texts.csv\n"


@dataclass(frozen=True)
class ModelFile:
    codebook: Codebook
    # Both are by the id of a question, in the codebook's order.
    names: dict[int, str]
    models: dict[int, "Model"]


class _Outlet(io.RawIOBase):
    """Takes what is written, for a generator to pass on."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def write(codebook: Codebook, models: Mapping[int, tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    """Yield the file. Each question's id maps to a model's name and its stored bytes, in pieces."""
    contents = {
        "format": FORMAT,
        "codebook": to_spec(codebook) | {"guidelines": ""},
        "models": {id: name for id, (name, _) in models.items()},
    }
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w") as file:
        file.writestr(zipfile.ZipInfo("README.txt"), _README)
        file.writestr(zipfile.ZipInfo(CONTENTS), json.dumps(contents))
        for id, (_, pieces) in models.items():
            with file.open(f"{id}.npz", "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    yield outlet.take()
    yield outlet.take()


def read(path: str | Path) -> ModelFile:
    """Return the models of a file that `intercoder export --what model` wrote. It runs no code."""
    from classifier.learn import storage

    path = Path(path)
    try:
        with zipfile.ZipFile(path) as file:
            storage.check_plain(file, size := path.stat().st_size)
            storage.check_memory(3 * size)
            contents = storage.parse_json(file.read(CONTENTS))
            if contents["format"] > FORMAT:
                raise storage.TooNewError
            codebook, listed = from_spec(contents["codebook"]), contents["models"]
            held = [one for one in codebook.with_labels if str(one.id) in listed]
            names = {one.id: str(listed[str(one.id)]) for one in held}
            models = {one.id: storage.from_bytes(file.read(f"{one.id}.npz")) for one in held}
        for question in held:
            # Raises if the model has a label that the codebook lacks.
            for label in models[question.id].question.labels:
                question.format(question.resolve((label.id,)))
        if not held:
            raise storage.UnreadableError
    except storage.DAMAGE as error:
        if isinstance(error, InputError) and not isinstance(error, storage.UnreadableError):
            raise InputError(f"{path.name}: {error}") from None
        raise InputError(
            f"{path.name} is damaged, or is not a file that export --what model wrote."
        ) from error
    return ModelFile(codebook, names, models)
