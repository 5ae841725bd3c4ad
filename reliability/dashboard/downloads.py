"""The report, or one of its tables or charts, as a file."""

import json

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from annotation.errors import InputError
from reliability.dashboard import html
from reliability.report import Json
from reliability.report.sections import section

_NAME_OF_SUFFIX = {"json": "report", "html": "report", "docx": "questions", "tex": "questions"}


def download(body: str, *, name: str, suffix: str, prefix: str) -> HttpResponse:
    """Return a download of the report JSON in `body`.

    `name` is "report" for json and html, "questions" for docx and tex, and else a table's key.
    """
    needed = _NAME_OF_SUFFIX.get(suffix)
    if suffix not in html.CONTENT_TYPES or (name != needed if needed else name == "report"):
        raise Http404("There is no such download.")
    content = body if suffix == "json" else _make_file(json.loads(body), name, suffix)
    disposition = content_disposition_header(True, f"{prefix}-{name}.{suffix}")
    headers = {"Content-Disposition": disposition}
    return HttpResponse(content, content_type=html.CONTENT_TYPES[suffix], headers=headers)


def _make_file(report: Json, name: str, suffix: str) -> str | bytes:
    if suffix == "html":
        return html.as_html(report)
    if suffix in ("docx", "tex"):
        return html.questions_file(report, suffix)
    try:
        found = section(report, name)
    except InputError as error:
        raise Http404(str(error).replace("--question", "?question=")) from error
    if suffix == "svg" and not found.chart:
        raise Http404("This table has no chart.")
    return html.section_file(found, suffix)
