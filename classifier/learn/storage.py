"""A model as bytes: JSON and plain arrays, so that loading one can run no code.

The bytes may be a stranger's. Nothing in them is compressed, every array must have the shape that
the examples and labels call for, and a model too large for this machine is refused unbuilt.
"""

import io
import json
import math
import zipfile
from typing import Any

import numpy as np
import psutil

from annotation.codebook.question import LONE_NAME
from annotation.codebook.question_spec import question_from_spec, question_to_spec
from annotation.errors import InputError
from classifier.learn import EDITION, Example, decide
from classifier.learn.blend import EXPERTS, Blend, Terms
from classifier.learn.experts import Experts
from classifier.learn.features import Features, descriptions
from classifier.learn.lexical import MAX_FEATURES, context_of, read_length
from classifier.learn.model import Model, Part, gold_table

_EXPERTS = ("word_duals", "context_duals", "meaning_weights")
_BLEND = ("weights", "slopes", "offsets", "interactions")
MOST_PARTS, MOST_DIMENSIONS = 6, 16_384
# The memory that a model needs, in bytes: for each byte of its JSON as that is parsed, for each
# character of its texts, for each example, and for each cell of its tables.
FOR_JSON, FOR_CHARACTER, FOR_EXAMPLE, FOR_CELL = 30, 100, 2_000, 4
# What reading a zip file, its JSON or its arrays raises if they are not as they were written.
DAMAGE = (
    *(zipfile.BadZipFile, EOFError, RuntimeError, ArithmeticError),
    *(ValueError, TypeError, LookupError, AttributeError),
)


class UnreadableError(InputError):
    def __init__(self) -> None:
        super().__init__("The model is damaged, or was not made by Intercoder.")


class TooNewError(InputError):
    def __init__(self) -> None:
        super().__init__("A later version of Intercoder made this model: upgrade to use it.")


def to_bytes(model: Model) -> bytes:
    header = {
        "edition": model.features.edition,
        "codebook": question_to_spec(model.question),
        "examples": [(e.text, e.target, e.document, *context_of(e)) for e in model.examples],
        "answers": model.answers,
        "embedding": model.embedding,
        "digest": model.digest,
        "evidence": model.parts[-1].terms.extra,
        "floors": [part.floor for part in model.parts],
    }
    arrays: dict[str, Any] = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        "vectors": model.vectors,
        "folds": model.folds,
    }
    for number, part in enumerate(model.parts):
        arrays |= {f"{number}.{name}": getattr(part.experts, name) for name in _EXPERTS}
        arrays |= {f"{number}.{name}": getattr(part.blend, name) for name in _BLEND}
        arrays[f"{number}.thresholds"] = part.thresholds
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def from_bytes(data: bytes) -> Model:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as file:
            check_plain(file, len(data))
            arrays = {name.removesuffix(".npy"): _array(file, name) for name in file.namelist()}
        return _build(parse_json(arrays["header"].tobytes()), arrays)
    except InputError:
        raise
    except DAMAGE as error:
        raise UnreadableError from error


def check_plain(file: zipfile.ZipFile, size: int) -> None:
    """Refuse a zip file of this size whose members would unpack to more."""
    members = file.infolist()
    _require(all(one.compress_type == zipfile.ZIP_STORED for one in members))
    _require(sum(one.file_size for one in members) <= size)


def parse_json(data: bytes) -> Any:
    check_memory(FOR_JSON * len(data))
    return json.loads(data)


def free_memory() -> int:
    return psutil.virtual_memory().available


def check_memory(needed: int) -> None:
    if needed > (free := free_memory()):
        raise InputError(
            f"The model needs about {needed / 1e9:,.1f} GB of memory, "
            f"and {free / 1e9:,.1f} GB is free."
        )


def _require(condition: object) -> None:
    if not condition:
        raise UnreadableError


def _array(file: zipfile.ZipFile, name: str) -> np.ndarray:
    """Read an array from the bytes that are there. NumPy would first allocate what it claims."""
    with file.open(name) as member:
        _require(np.lib.format.read_magic(member) == (1, 0))
        shape, by_column, kind = np.lib.format.read_array_header_1_0(member)
        _require(kind.kind in "fiu")
        values = np.frombuffer(member.read(), kind)
    _require(math.prod(shape) == len(values))
    return values.reshape(shape, order="F" if by_column else "C")


def _build(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Model:
    edition = header.get("edition", 1)
    if edition > EDITION:
        raise TooNewError
    question = question_from_spec(header["codebook"] | {"name": LONE_NAME})
    examples = [Example(*values) for values in header["examples"]]
    answers = [tuple(answer) for answer in header["answers"]]
    vectors, folds, floors = arrays["vectors"], arrays["folds"], list(map(float, header["floors"]))
    texts = [*examples, *(text for _, text in descriptions(question))]
    _require(len(answers) == len(examples) and 0 < len(floors) <= MOST_PARTS)
    _require(folds.shape == (len(examples),) and np.isin(folds, range(len(floors))).all())
    _require(folds.dtype.kind == "i" and vectors.ndim == 3 and len(vectors) == len(texts))
    _require(0 < vectors.shape[1] <= 2 and vectors.shape[2] <= MOST_DIMENSIONS)
    _require(np.isfinite(vectors).all() and bool(header["digest"]) == bool(vectors.shape[2]))
    # Labels that are given together have a table of their own.
    pairs = min(sum(len(answer) ** 2 for answer in answers), len(question.labels) ** 2)
    check_memory(
        16 * MOST_PARTS * pairs
        + _memory_for(texts, len(question.labels), len(floors))
        + 8 * vectors.nbytes
    )

    features = Features(question, examples, vectors.astype(np.float32), edition)
    gold = gold_table(question, answers)
    parts = []
    for number, floor in enumerate(floors):
        experts = Experts(
            features, gold, folds == number, *(arrays[f"{number}.{name}"] for name in _EXPERTS)
        )
        blend = Blend(*(arrays[f"{number}.{name}"] for name in _BLEND))
        terms = Terms(question, gold[folds != number], header.get("evidence", ()))
        thresholds = arrays[f"{number}.thresholds"]
        parts.append(Part(experts, terms, blend, thresholds, floor))
        cuts = len(question.labels) if question.multiple else 1 + len(decide.steps(question))
        _require(thresholds.shape == (cuts,))
        _check_weights(parts[-1])
    embedding, digest = str(header["embedding"]), str(header["digest"])
    return Model(question, examples, answers, embedding, digest, vectors, folds, parts)


def _memory_for(texts: list[Example], labels: int, parts: int) -> int:
    characters = sum(map(read_length, texts))
    # A word model's table is built only for the parts that are used, and mostly that is one.
    cells = labels * (parts * len(texts) + min(4 * characters, MAX_FEATURES))
    return FOR_CHARACTER * characters + FOR_EXAMPLE * len(texts) + FOR_CELL * cells


def _check_weights(part: Part) -> None:
    experts, blend = part.experts, part.blend
    columns = experts.gold.shape[1]
    products = part.terms.products(np.zeros((len(EXPERTS), 0, columns), np.float32)).shape[1]
    expected: list[tuple[Any, ...]] = [
        (experts.word_duals, experts.gold.shape, (0,)),
        (experts.context_duals, experts.gold.shape, (0,)),
        (experts.meaning_weights, (len(experts.features.landmarks) + 1, columns)),
        (blend.weights, (len(part.terms.names),)),
        (blend.slopes, (columns,)),
        (blend.offsets, (columns,)),
        (blend.interactions, (products, columns)),
    ]
    for weights, *shapes in expected:
        _require(weights.shape in shapes and np.isfinite(weights).all())
