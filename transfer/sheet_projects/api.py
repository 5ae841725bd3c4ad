from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.codebook.spec import to_spec
from annotation.projects.lifecycle import check_installation_admin
from annotation.web.storable import MultiPartParser
from reliability.agreement.api import upload_shape
from transfer.sheet_projects.forms import NO_TEXTS, SheetForm


class SheetQuestion(serializers.Serializer):
    name = serializers.CharField()
    takes = serializers.CharField(help_text='Such as "one label" or "a number, optional".')
    labels = serializers.ListField(child=serializers.CharField())
    answers = serializers.IntegerField()


class SheetProject(serializers.Serializer):
    questions = SheetQuestion(many=True)
    codebook = serializers.DictField(help_text="As in a YAML file.")
    notices = serializers.ListField(child=serializers.CharField())
    slug = serializers.CharField(allow_null=True, help_text="The project's, once it is created.")
    load = serializers.IntegerField(allow_null=True, help_text="The id of the load that began.")


class FromSheet(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(
        operation_id="projects_from_sheet",
        request=upload_shape("ProjectSheet", SheetForm()),
        responses={200: SheetProject, 201: SheetProject},
    )
    def post(self, request: Request) -> Response:
        """Show the questions and labels in a sheet of answers; with `create`, start a project.

        For admins of the installation. The files are then loaded in the background.
        """
        check_installation_admin(request.user)
        form = SheetForm(request.data, request.FILES)
        found, project, upload = form.sheet_codebook(), None, None
        if form.cleaned_data["create"]:
            project, upload = form.create_project(found, request.user)  # type: ignore[arg-type]
        shown = {
            "questions": found.describe(),
            "codebook": to_spec(found.codebook),
            "notices": found.notices + [NO_TEXTS] * (not found.has_texts),
            "slug": project and project.slug,
            "load": upload and upload.pk,
        }
        return Response(SheetProject(shown).data, status=201 if project else 200)
