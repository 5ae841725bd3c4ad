"""The report, or one of its tables or charts, as a file."""

import json

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from annotation.errors import InputError
from reliability.dashboard import html
from reliability.report.sections import section


def download(body: str, *, name: str, suffix: str, prefix: str) -> HttpResponse:
    """`body` is the report JSON. `name` is "report" for json and html, else a section's key."""
    if suffix not in html.CONTENT_TYPES or (name == "report") != (suffix in ("json", "html")):
        raise Http404("There is no such download.")
    if suffix == "html":
        body = html.as_html(json.loads(body))
    elif suffix != "json":
        try:
            found = section(json.loads(body), name)
        except InputError as error:
            raise Http404(str(error)) from error
        if suffix == "svg" and not found.chart:
            raise Http404("This table has no chart.")
        body = html.section_file(found, suffix)
    disposition = content_disposition_header(True, f"{prefix}-{name}.{suffix}")
    headers = {"Content-Disposition": disposition}
    return HttpResponse(body, content_type=html.CONTENT_TYPES[suffix], headers=headers)
