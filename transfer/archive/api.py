"""The call that makes a project from an archive."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.models import Project
from annotation.projects.lifecycle import check_installation_admin
from annotation.web.api import validated
from annotation.web.storable import MultiPartParser
from transfer.archive.archive_loader import unpack


class ArchiveUpload(serializers.Serializer):
    slug = serializers.SlugField(max_length=50, help_text="The short name of the new project.")
    file = serializers.FileField()


class UnpackedArchive(serializers.Serializer):
    slug = serializers.SlugField()
    name = serializers.CharField()
    item_count = serializers.IntegerField()


def unpack_upload(user: Any, *, slug: str, file: Any) -> Project:
    return unpack(file, name=file.name, slug=slug, admin=user)


class Archives(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ArchiveUpload, responses={201: UnpackedArchive})
    def post(self, request: Request) -> Response:
        """Make a project from an archive, with you as its admin. For admins of the installation."""
        check_installation_admin(request.user)
        project = unpack_upload(request.user, **validated(ArchiveUpload, request.data))
        return Response(UnpackedArchive(project).data, status=201)
