"""The report, or one of its tables or charts, as a file. Large ones are sent a piece at a time."""

import json
import secrets
from base64 import b64encode
from collections.abc import Iterable, Iterator
from itertools import chain

from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotation.errors import InputError
from reliability.dashboard import html
from reliability.report.packed import Packed, decompress, read_json, read_tables
from reliability.report.sections import section

_NAME_OF_SUFFIX = {"json": "report", "html": "report", "docx": "questions", "tex": "questions"}
_MAX_BYTES_AT_ONCE = 2**21


def download(packed: Packed, *, name: str, suffix: str, prefix: str) -> HttpResponseBase:
    """Return a download of the report.

    `name` is "report" for json and html, "questions" for docx and tex, and else a table's key.
    """
    needed = _NAME_OF_SUFFIX.get(suffix)
    if suffix not in html.CONTENT_TYPES or (name != needed if needed else name == "report"):
        raise Http404("There is no such download.")
    response = _respond(_make_file(packed, name, suffix), suffix)
    disposition = content_disposition_header(True, f"{prefix}-{name}.{suffix}")
    response["Content-Disposition"] = str(disposition)
    return response


def as_json(packed: Packed) -> HttpResponseBase:
    return _respond(read_json(packed), "json")


def _respond(content: Iterable[bytes], suffix: str) -> HttpResponseBase:
    """Send a small file at once, with its length, and stream a large one."""
    pieces, start, kind = iter(content), bytearray(), html.CONTENT_TYPES[suffix]
    for piece in pieces:
        start += piece
        if len(start) > _MAX_BYTES_AT_ONCE:
            return StreamingHttpResponse(chain([bytes(start)], pieces), content_type=kind)
    return HttpResponse(bytes(start), content_type=kind)


def _make_file(packed: Packed, name: str, suffix: str) -> Iterable[bytes]:
    if suffix == "json":
        return read_json(packed)
    if suffix == "html":
        return _as_html(packed)
    if (name, suffix) == ("pairs", "csv") and packed.pairs:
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
    files = [part.pairs for part in (packed, *packed.questions.values()) if part.pairs]
    first, *rest = page.split(gap)
    yield first.encode()
    for file, text in zip(files, rest, strict=True):
        yield from map(b64encode, decompress(file))
        yield text.encode()
