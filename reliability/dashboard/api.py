"""A project's report over REST, whole or as files."""

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Role
from annotation.web.api import AnyAccept, ProjectAPIView, query_parameters
from reliability.dashboard import downloads, html, shapes
from reliability.project import stored
from reliability.project.filters import ReportFilters
from reliability.report.packed import Packed

_FILTERS = query_parameters(ReportFilters)
_FILE_TYPES = {"json": OpenApiTypes.OBJECT, "docx": OpenApiTypes.BINARY}
_WAITING = OpenApiResponse(shapes.ReportPending, "It is being computed: ask again in a moment.")


class ProjectReport(ProjectAPIView):
    role = Role.CURATOR
    pagination_class = None

    @extend_schema(parameters=_FILTERS, responses={200: shapes.ANY_REPORT, 202: _WAITING})
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """The reliability report as the worker last computed it; `computed_at` says when."""
        if packed := self.read_packed(request):
            return downloads.as_json(packed)
        return _waiting()

    def read_packed(self, request: Request) -> Packed | None:
        chosen = ReportFilters(request.query_params, self.project).chosen()
        return stored.read_packed(stored.find_latest(self.member, chosen).report)


class ProjectReportFile(ProjectReport):
    content_negotiation_class = AnyAccept

    @extend_schema(
        operation_id="projects_report_download",
        parameters=[
            *_FILTERS,
            OpenApiParameter("suffix", str, "path", enum=list(html.CONTENT_TYPES)),
            OpenApiParameter("name", str, "path", description="`report`, or a table's key."),
        ],
        responses={
            (200, kind.partition(";")[0]): _FILE_TYPES.get(suffix, OpenApiTypes.STR)
            for suffix, kind in html.CONTENT_TYPES.items()
        }
        | {202: _WAITING},
    )
    def get(self, request: Request, slug: str, name: str, suffix: str) -> HttpResponseBase:  # type: ignore[override]
        """`report.html`, `report.json`, or a table or chart: `labels.csv`, `labels.svg`.

        The table of questions is `questions.csv`, `questions.docx` or `questions.tex`.
        """
        if packed := self.read_packed(request):
            return downloads.download(packed, name=name, suffix=suffix, prefix=slug)
        return _waiting()


def _waiting() -> Response:
    message = "The report is being computed: ask again in a moment."
    return Response({"message": message}, status=202, headers={"Retry-After": "1"})
