"""The codebook over REST. The editor in the browser makes these same calls."""

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.codebook import Codebook
from annotation.codebook.keys import for_form
from annotation.codebook.revisions import check_same_ids
from annotation.codebook.spec import from_spec, to_spec
from annotation.editor import descriptions
from annotation.editor.versions import as_next_version, publish
from annotation.errors import InputError
from annotation.formats.codebook_sheets import as_workbook
from annotation.formats.codebooks import as_yaml, read_upload
from annotation.formats.refi.codebook_writer import as_qdc
from annotation.models import CodebookVersion, Role
from annotation.web.api import ProjectAPIView, validated

_AS_IN_YAML = "As in a YAML file."
_FILE_KINDS = {
    "yaml": (as_yaml, "application/yaml"),
    "xlsx": (as_workbook, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "qdc": (as_qdc, "application/xml"),
}


class CodebookChange(serializers.Serializer):
    summary = serializers.CharField()
    label = serializers.CharField(help_text="Whose items may need coding again, if any.")  # type: ignore[assignment]
    question = serializers.CharField(required=False, help_text="Where there are several.")
    pieces = serializers.ListField(
        child=serializers.DictField(), help_text="`text`, and `kind`: same, removed or added."
    )


class CodebookHistory(serializers.ModelSerializer):
    author = serializers.CharField(allow_null=True)
    changes = serializers.SerializerMethodField()

    class Meta:
        model = CodebookVersion
        fields = ["number", "note", "author", "created_at", "changes"]

    @extend_schema_field(CodebookChange(many=True))
    def get_changes(self, version: CodebookVersion) -> object:
        return descriptions.changes_in(version.project, version.number)


class PublishedCodebook(CodebookHistory):
    codebook = serializers.DictField(source="spec", help_text=_AS_IN_YAML)

    class Meta(CodebookHistory.Meta):
        fields = [*CodebookHistory.Meta.fields, "codebook"]


class CodebookDraft(serializers.Serializer):
    codebook = serializers.JSONField(required=False, help_text=_AS_IN_YAML)
    file = serializers.FileField(
        required=False, help_text="Instead: YAML, a spreadsheet or a .qdc."
    )


class CodebookPublication(CodebookDraft):
    note = serializers.CharField(max_length=5_000, allow_blank=True, default="")
    based_on = serializers.IntegerField(
        default=None, help_text="The version that you edited. 409 if another has come since."
    )


class CodebookPreview(serializers.Serializer):
    based_on = serializers.IntegerField(help_text="The version in force.")
    codebook = serializers.DictField(help_text="What publishing would store.")
    changes = CodebookChange(many=True)
    guidelines_html = serializers.CharField()
    form = serializers.DictField(help_text="The questions as the annotator's screen takes them.")
    notices = serializers.ListField(
        child=serializers.CharField(), help_text="What was skipped or renamed in a file."
    )


class CodebookNews(serializers.Serializer):
    since = serializers.IntegerField(read_only=True)
    version = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField(), read_only=True)
    changes = CodebookChange(many=True, read_only=True)


class _Codebook(ProjectAPIView):
    role, write_role = Role.ANNOTATOR, Role.ADMIN

    def numbered(self, number: int) -> CodebookVersion:
        return get_object_or_404(self.project.versions, number=number)

    def draft(self, sent: dict, notices: list[str] | None = None) -> Codebook:
        if "file" in sent:
            codebook = read_upload(sent["file"], self.project.codebook, notices)
            check_same_ids(self.project.codebook, codebook)
            return codebook
        if "codebook" not in sent:
            raise InputError("Give a codebook or its file.", field="codebook")
        return from_spec(sent["codebook"], self.project.codebook)


class Current(_Codebook):
    serializer_class = PublishedCodebook

    def get(self, request: Request, slug: str) -> Response:
        """The codebook in force."""
        return Response(PublishedCodebook(self.numbered(self.project.version)).data)

    @extend_schema(request=CodebookPublication, responses={201: PublishedCodebook})
    def post(self, request: Request, slug: str) -> Response:
        """Publish the next version. Questions and labels are matched by id, else by name."""
        sent = validated(CodebookPublication, request.data)
        version = publish(
            self.project,
            self.draft(sent),
            by=self.member,
            note=sent["note"],
            based_on=sent["based_on"],
        )
        return Response(PublishedCodebook(version).data, status=201)


class Preview(_Codebook):
    @extend_schema(request=CodebookDraft, responses=CodebookPreview)
    def post(self, request: Request, slug: str) -> Response:
        """Check a codebook and see what publishing it would change. Nothing is stored."""
        notices: list[str] = []
        draft = self.draft(validated(CodebookDraft, request.data), notices)
        new = as_next_version(self.project, draft, by=self.member)
        return Response(
            {
                "based_on": self.project.version,
                "codebook": to_spec(new),
                "changes": descriptions.described_changes(self.project.codebook, new),
                "guidelines_html": descriptions.guidelines_html(new.guidelines),
                "form": for_form(new),
                "notices": notices,
            }
        )


class Versions(ListModelMixin, _Codebook):
    serializer_class = CodebookHistory
    queryset = CodebookVersion.objects.none()

    def get_queryset(self) -> QuerySet[CodebookVersion]:
        return self.project.versions.defer("spec").select_related("author")

    def get(self, request: Request, slug: str) -> Response:
        """Every version, with what it changed."""
        return self.list(request)


class OneVersion(_Codebook):
    serializer_class = PublishedCodebook

    def get(self, request: Request, slug: str, number: int) -> Response:
        """One version."""
        return Response(PublishedCodebook(self.numbered(number)).data)


class VersionFile(_Codebook):
    @extend_schema(
        parameters=[OpenApiParameter("kind", location="path", enum=[*_FILE_KINDS])],
        responses={
            (200, media): OpenApiTypes.OBJECT if "yaml" in media else OpenApiTypes.BINARY
            for _, media in _FILE_KINDS.values()
        },
    )
    def get(self, request: Request, slug: str, number: int, kind: str) -> HttpResponse:
        """One version as YAML, a workbook or a REFI-QDA codebook."""
        if kind not in _FILE_KINDS:
            raise Http404
        write, content_type = _FILE_KINDS[kind]
        name = f"{self.project.slug}-codebook-{number}.{kind}"
        return HttpResponse(
            write(self.project.codebook_at(self.numbered(number).number)),
            content_type=content_type,
            headers={"Content-Disposition": content_disposition_header(True, name)},
        )


class News(ProjectAPIView):
    role = Role.ANNOTATOR
    serializer_class = CodebookNews

    def get(self, request: Request, slug: str) -> Response:
        """What has changed since the version that you last read."""
        return Response(descriptions.news_for(self.member))

    def post(self, request: Request, slug: str) -> Response:
        """Say that you have read this version."""
        descriptions.mark_read(self.member, validated(CodebookNews, request.data)["version"])
        return self.get(request, slug)
