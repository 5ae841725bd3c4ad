"""The call that downloads an export."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from annotation.models import Member, Role
from annotation.web.api import AnyAccept, ProjectAPIView, validated
from annotation.web.parameters import refuse_unknown
from transfer.exporting.exports import CONTENT_TYPES, FORMATS, KINDS, WIDE_BASES, Choice, Export
from transfer.exporting.refi import OFFSETS


def _flag(help_text: str) -> serializers.BooleanField:
    return serializers.BooleanField(default=False, help_text=help_text)


class ExportQuery(serializers.Serializer):
    format = serializers.ChoiceField(
        FORMATS,
        default="csv",
        help_text="`sav` and `dta` are for `analysis` and `corrected`, and `qdpx` for `answers` "
        "and `gold`. An archive has its own, and `project` is always `qdpx`.",
    )
    question = serializers.CharField(
        max_length=200, required=False, help_text="The name of the one question to export."
    )
    pseudonyms = _flag("In place of people's names.")
    wide = _flag("Answers: one column per annotator, with the answers of one basis.")
    skips = _flag("Answers: add skips, with the label `(skipped)`.")
    round = serializers.IntegerField(
        min_value=0, required=False, help_text="Answers: of this round only. The first is 0."
    )
    basis = serializers.ChoiceField(
        WIDE_BASES, required=False, help_text="Wide: these answers, in place of the headline's."
    )
    version = serializers.CharField(
        max_length=20,
        required=False,
        help_text="Answers: measure items first answered under this codebook version, or `all`.",
    )
    release = serializers.CharField(
        max_length=100, required=False, help_text="Gold: as the release of this name froze it."
    )
    splits = _flag("Gold: add a column that says train, dev or test.")
    codes = _flag("Analysis: labels as their numeric codes.")
    predictions = _flag("Analysis: fill open questions with the model's labels.")
    model = serializers.CharField(
        max_length=200,
        required=False,
        help_text="Predictions, analysis and corrected: of this model, not the one in use.",
    )
    label = serializers.CharField(  # type: ignore[assignment]
        max_length=500, required=False, help_text="Corrected: the label, at any level of a tree."
    )
    offsets = serializers.ChoiceField(
        OFFSETS, required=False, help_text="qdpx: how characters are counted; `utf16` for NVivo."
    )
    whole_documents = _flag("qdpx: one text for each document, not for each of its items.")
    bom = _flag("CSV: start with a byte order mark, by which Excel knows UTF-8.")


def download(request: Any, member: Member, what: str, **fixed: Any) -> StreamingHttpResponse:
    # A download changes what its member counts as having seen, so no other site may start one.
    if request.headers.get("Sec-Fetch-Site") == "cross-site":
        raise PermissionDenied("Start this download from the project's Export page.")
    if what not in KINDS:
        raise Http404(f"An export is one of {', '.join(KINDS)}.")
    choice = Choice(what, **validated(ExportQuery, request.GET) | fixed)
    export = Export(member.project, choice, by=member)
    charset = "; charset=utf-8" if export.is_text else ""
    headers = {
        "Content-Type": export.content_type + charset,
        "Content-Disposition": content_disposition_header(True, export.file_name),
        "Cache-Control": "no-store",
    }
    return StreamingHttpResponse(export.start(), headers=headers)


class Download(ProjectAPIView):
    role = Role.CURATOR
    http_method_names = ["get", "options"]
    content_negotiation_class = AnyAccept

    @extend_schema(
        parameters=[OpenApiParameter("what", str, "path", enum=list(KINDS)), ExportQuery],
        responses={(200, kind): OpenApiTypes.BINARY for kind in CONTENT_TYPES.values()},
    )
    def get(self, request: Request, slug: str, what: str) -> HttpResponseBase:
        """A file, streamed. Only admins get the archive.

        Your own later answers to the items whose labels it holds no longer count for reliability.
        """
        refuse_unknown(request.GET, ExportQuery().fields)
        return download(request, self.member, what)
