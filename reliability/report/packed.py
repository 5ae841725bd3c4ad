"""A report in parts, so that a page or a download unpacks only the part that it needs.

Pairs of annotators grow with the square of the team, to 45,000. Only the compressed parts have
them all, and those are written and read a piece at a time.
"""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

from annotation.formats.files.formulas import BYTE_ORDER_MARK
from reliability.report import Json
from reliability.report.questions import TABLE_KEYS
from reliability.report.sections import PAGE_ROWS, findings, people

_PAIRS_AT_A_TIME = 5_000
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
# A multiple of 3, so that pieces can be put in base64 one by one.
_PIECE_BYTES = 3 * 2**15
_IN_OVERVIEW = (
    *("title", "computed_at", "question", "asked_if", "selection", "notice", "notices"),
    *("advice", "warnings", "methods", "progress", "unknown_valence", "bases", *TABLE_KEYS),
)


class Packed(NamedTuple):
    # As JSON: what `overview` gives, and what `abridged` gives.
    summary: str
    tables: str
    # For `decompress`: the whole JSON, and the CSV of pairs if `tables` lacks any.
    body: Iterable[bytes]
    pairs: Iterable[bytes]
    questions: Mapping[str, "Packed"] = {}


def pack(report: Json) -> Packed:
    if "questions" not in report:
        short = abridged(report)
        pairs = _compress(_pairs_csv(report)) if short["pairs_left_out"] else []
        return Packed(dumps(overview(short)), dumps(short), _compress(json_texts(report)), pairs)
    head = {key: report[key] for key in report if key != "questions"}
    parts = {name: pack(one) for name, one in report["questions"].items()}
    body = _compress([dumps(head)[:-1], ',"questions":{'])
    for n, (name, part) in enumerate(parts.items()):
        body += [*_compress([f"{',' * bool(n)}{dumps(name)}:"]), *part.body]
    each = {name: json.loads(part.summary) for name, part in parts.items()}
    summary = dumps(overview(head | {"questions": each}))
    return Packed(summary, "", body + _compress(["}}"]), [], parts)


def pack_result(make: Callable[..., Json], *arguments: Any) -> Packed:
    """Return `make(*arguments)` packed, for another process to send back."""
    return pack(make(*arguments))


def overview(report: Json) -> Json:
    """Return what the summary shows of a report. An overview is returned as it is."""
    if "findings" in report:
        return report
    if "questions" in report:
        each = {name: overview(one) for name, one in report["questions"].items()}
        return report | {"questions": each, "findings": {}}
    parts = chain(report["bases"].values(), report["levels"].values())
    return {key: report[key] for key in _IN_OVERVIEW if key in report} | {
        "levels": list(report["levels"]),
        "findings": findings(report),
        "pairs_left_out": report.get("pairs_left_out", 0),
        # The most items that any of its figures counts.
        "most_items": max((part["items"] for part in parts), default=0),
    }


def abridged(report: Json) -> Json:
    """Return one question's report without the pairs that its pages do not show."""
    levels = {name: level | {"pairs": []} for name, level in report["levels"].items()}
    pairs = people.busiest_pairs(report)
    cut = {"pairs": pairs[:PAGE_ROWS], "pairs_left_out": max(len(pairs) - PAGE_ROWS, 0)}
    return report | cut | {"levels": levels, "assisted": None}


def read_tables(packed: Packed) -> Json:
    """Return the abridged report, with those of its questions in their places."""
    if packed.tables:
        return json.loads(packed.tables)
    each = {name: read_tables(part) for name, part in packed.questions.items()}
    head = {key: value for key, value in json.loads(packed.summary).items() if key != "findings"}
    return head | {"questions": each}


def decompress(pieces: Iterable[bytes]) -> Iterator[bytes]:
    return map(zlib.decompress, pieces)


def dumps(value: object) -> str:
    return _ENCODER.encode(value)


def _compress(texts: Iterable[str]) -> list[bytes]:
    pieces, waiting = [], bytearray()
    for text in texts:
        waiting += text.encode()
        while len(waiting) > _PIECE_BYTES:
            pieces.append(zlib.compress(waiting[:_PIECE_BYTES]))
            del waiting[:_PIECE_BYTES]
    return [*pieces, zlib.compress(waiting)]


def json_texts(report: Json) -> Iterator[str]:
    """Yield `dumps(report)` in pieces."""
    for n, (key, value) in enumerate(report.items()):
        yield f"{',' if n else '{'}{dumps(key)}:"
        if key == "pairs" and value:
            for k, some in enumerate(_in_batches(value)):
                yield ("," if k else "[") + _pairs_json(some)
            yield "]"
        elif key == "assisted" and value:
            yield from json_texts(value)
        else:
            yield dumps(value)
    yield "}"


def _pairs_json(pairs: list[Json]) -> str:
    """Write pairs by column, since those of a crowd share most of their names and figures."""
    columns = []
    for key in pairs[0]:
        cells = [pair[key] for pair in pairs]
        ids, name = list(map(id, cells)), dumps(key)
        texts = {
            n: f"{name}:{dumps(cell)}" for n, cell in dict(zip(ids, cells, strict=True)).items()
        }
        columns.append(map(texts.__getitem__, ids))
    return "{" + "},{".join(map(",".join, zip(*columns, strict=True))) + "}"


def _pairs_csv(report: Json) -> Iterator[str]:
    for n, some in enumerate(_in_batches(people.busiest_pairs(report))):
        text = next(people.pairs(report | {"pairs": some})).csv()
        yield text.partition("\n")[2] if n else BYTE_ORDER_MARK + text


def _in_batches(pairs: list[Json]) -> Iterator[list[Json]]:
    starts = range(0, len(pairs), _PAIRS_AT_A_TIME)
    return (pairs[start : start + _PAIRS_AT_A_TIME] for start in starts)
