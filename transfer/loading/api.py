"""Adding items, answers, gold and predictions; listing and undoing loads."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.formats import ReadOptions
from annotation.models import Role
from annotation.web.api import ProjectAPIView, validated
from transfer.loading import uploads
from transfer.loading.curator_loads import uploads_of
from transfer.loading.loads import load_rows
from transfer.loading.models import DraftDocument, Upload
from transfer.loading.serializers import (
    LoadDetail,
    LoadDocument,
    LoadFiles,
    LoadListed,
    LoadOptions,
    LoadRows,
    LoadSentences,
)


class _LoadView(ProjectAPIView):
    role = Role.CURATOR
    queryset = Upload.objects.none()

    def upload(self) -> Upload:
        return get_object_or_404(uploads_of(self.member), pk=self.kwargs["id"])


class Loads(_LoadView):
    @extend_schema(operation_id="loads_list", responses=LoadListed(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every load, from the page, the command and the API. A curator gets their own."""
        return self.paged(uploads_of(self.member).defer("preview"), LoadListed)

    @extend_schema(
        operation_id="loads_create",
        request={"application/json": LoadRows, "multipart/form-data": LoadFiles},
        responses={201: LoadDetail, 202: LoadDetail},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add items, answers, gold or predictions, all or nothing. Nothing is added twice.

        JSON rows are loaded at once (201). Files are loaded in the background (202): ask for the
        load until its `status` is `loaded` or `refused`. A curator can add only predictions.
        """
        has_files = request.content_type.startswith("multipart/")
        sent = validated(LoadFiles if has_files else LoadRows, request.data)
        options, replace = ReadOptions.from_arguments(sent), sent["replace"]
        if has_files:
            upload = uploads.receive(
                self.member, sent["files"], options, replace=replace, preview=sent["preview"]
            )
        else:
            upload = load_rows(
                self.member, sent["rows"], options, name=sent["name"], replace=replace
            )
        return Response(LoadDetail(upload).data, status=202 if has_files else 201)


class OneLoad(_LoadView):
    @extend_schema(operation_id="loads_retrieve", responses=LoadDetail)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """What was understood, how far the load is, and what it stored."""
        return Response(LoadDetail(self.upload()).data)

    @extend_schema(operation_id="loads_correct", request=LoadOptions, responses=LoadDetail)
    def put(self, request: Request, slug: str, id: int) -> Response:
        """Preview the files again with these options."""
        upload, sent = self.upload(), validated(LoadOptions, request.data)
        uploads.correct(upload, ReadOptions.from_arguments(sent), replace=sent["replace"])
        return Response(LoadDetail(upload).data)

    @extend_schema(operation_id="loads_undo", responses={202: LoadDetail, 204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Discard a preview, or undo a load that nobody has worked on.

        A big undo gives 202. If it is then refused, the load stays `loaded`, with a `problem`.
        """
        upload = self.upload()
        uploads.remove(upload, by=self.member)
        return Response(LoadDetail(upload).data, 202) if upload.is_busy else Response(status=204)


class Start(_LoadView):
    @extend_schema(operation_id="loads_start", request=None, responses={202: LoadDetail})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Load previewed files in the background."""
        uploads.start(upload := self.upload())
        return Response(LoadDetail(upload).data, status=202)


class Documents(_LoadView):
    @extend_schema(operation_id="loads_documents_list", responses=LoadDocument(many=True))
    def get(self, request: Request, slug: str, id: int) -> Response:
        """The documents of a preview."""
        return self.paged(self.upload().documents.defer("sentences"), LoadDocument)


class Sentences(_LoadView):
    def document(self) -> DraftDocument:
        return get_object_or_404(self.upload().documents, pk=self.kwargs["document_id"])

    @extend_schema(operation_id="loads_sentences_retrieve", responses=LoadSentences)
    def get(self, request: Request, slug: str, id: int, document_id: int) -> Response:
        """A previewed document's sentences."""
        return Response(LoadSentences(self.document()).data)

    @extend_schema(
        operation_id="loads_sentences_set", request=LoadSentences, responses=LoadSentences
    )
    def put(self, request: Request, slug: str, id: int, document_id: int) -> Response:
        """Join or split a previewed document's sentences by sending them all."""
        document = self.document()
        uploads.set_sentences(document, validated(LoadSentences, request.data)["sentences"])
        return Response(LoadSentences(document).data)
