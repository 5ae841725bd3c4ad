"""The report, or one of its tables or charts, as a file."""

import json
import secrets
import tempfile
import threading
from base64 import b64encode
from collections.abc import Iterable, Iterator

from django.db import connection
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header

from annotation.errors import InputError
from reliability.dashboard import html
from reliability.report.packed import Packed, decompress, read_tables
from reliability.report.sections import section

_NAME_OF_SUFFIX = {"json": "report", "html": "report", "docx": "questions", "tex": "questions"}
# A report with more pairs of annotators runs to megabytes.
_MAX_PAIRS_AT_ONCE = 3_000
_ONE_LARGE_FILE_AT_A_TIME = threading.Lock()


def download(packed: Packed, *, name: str, suffix: str, prefix: str) -> HttpResponseBase:
    """Return a download of the report.

    `name` is "report" for json and html, "questions" for docx and tex, and else a table's key.
    """
    needed = _NAME_OF_SUFFIX.get(suffix)
    if suffix not in html.CONTENT_TYPES or (name != needed if needed else name == "report"):
        raise Http404("There is no such download.")
    response = _respond(packed, _make_file(packed, name, suffix), suffix)
    disposition = content_disposition_header(True, f"{prefix}-{name}.{suffix}")
    response["Content-Disposition"] = str(disposition)
    return response


def as_json(packed: Packed) -> HttpResponseBase:
    return _respond(packed, decompress(packed.body), "json")


def _respond(packed: Packed, content: Iterable[bytes], suffix: str) -> HttpResponseBase:
    kind = html.CONTENT_TYPES[suffix]
    if sum(map(_pairs_left_out, _parts(packed))) <= _MAX_PAIRS_AT_ONCE:
        return HttpResponse(content, content_type=kind)
    # The server would keep up to 16 MB of a stream in memory, but sends a file from disk.
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with _ONE_LARGE_FILE_AT_A_TIME:
        file.writelines(content)
        if not connection.in_atomic_block:
            # Reading the file has filled this connection's cache.
            connection.close()
    file.seek(0)
    return FileResponse(file, content_type=kind)


def _parts(packed: Packed) -> list[Packed]:
    return [packed, *packed.questions.values()]


def _pairs_left_out(packed: Packed) -> int:
    return json.loads(packed.summary).get("pairs_left_out", 0)


def _make_file(packed: Packed, name: str, suffix: str) -> Iterable[bytes]:
    if suffix == "json":
        return decompress(packed.body)
    if suffix == "html":
        return _as_html(packed)
    if (name, suffix) == ("pairs", "csv") and _pairs_left_out(packed):
        return decompress(packed.pairs)
    report = json.loads(packed.summary if name == "questions" else packed.tables or packed.summary)
    if suffix in ("docx", "tex"):
        content = html.questions_file(report, suffix)
        return [content.encode() if isinstance(content, str) else content]
    try:
        found = section(report, name)
    except InputError as error:
        raise Http404(str(error).replace("--question", "?question=")) from error
    if suffix == "svg" and not found.chart:
        raise Http404("This table has no chart.")
    return [html.section_file(found, suffix).encode()]


def _as_html(packed: Packed) -> Iterator[bytes]:
    """Yield the page that stands alone, with each whole CSV of pairs spliced in at its link."""
    gap = secrets.token_hex()
    page = html.as_html(read_tables(packed), whole_csv=html.data_url("", "csv") + gap)
    files = [part.pairs for part in _parts(packed) if _pairs_left_out(part)]
    first, *rest = page.split(gap)
    yield first.encode()
    for file, text in zip(files, rest, strict=True):
        yield from map(b64encode, decompress(file))
        yield text.encode()
