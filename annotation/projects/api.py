"""Projects, their settings and their audit logs over REST."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.codebook import spec
from annotation.errors import InputError
from annotation.formats.codebooks import read_upload
from annotation.models import AuditEntry, Member, Project, Role
from annotation.projects import lifecycle, progress, project_settings
from annotation.projects.lifecycle import delete_project, live_projects
from annotation.web.access import memberships
from annotation.web.api import IdField, ProjectAPIView, validated


class ListedProject(serializers.ModelSerializer):
    role = serializers.CharField(allow_null=True, help_text="The caller's; null outside it.")

    class Meta:
        model = Project
        fields = ["slug", "name", "role", "item_count", "version", "created_at"]


_LANGUAGE = "A code such as `de`, or `mul` for several. Left empty, the texts tell it."


class ProjectSettings(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    language = serializers.CharField(max_length=20, allow_blank=True, help_text=_LANGUAGE)
    per_item = serializers.IntegerField(min_value=1, max_value=lifecycle.MAX_ANSWERS_PER_ITEM)
    blind_share = serializers.FloatField(min_value=0, max_value=1)
    blind_coders = serializers.IntegerField(min_value=0, help_text="2 or more; 0 is everyone.")
    blind_first = serializers.BooleanField(help_text="Serve the blind sample before the rest.")
    principal = IdField(source="principal_id", allow_null=True, help_text="A member's id.")
    show_names = serializers.BooleanField(help_text="Name annotators before an item is decided.")
    shown_metadata = serializers.ListField(
        child=serializers.CharField(max_length=200),
        allow_null=True,
        help_text="The names of the metadata that annotators see.",
    )


class ProjectDetail(ProjectSettings):
    slug = serializers.CharField()
    version = serializers.IntegerField(help_text="The codebook version in force.")
    counts = serializers.DictField(
        child=serializers.IntegerField(),
        allow_null=True,
        help_text="`items`, `open`, `disputed`, `gold`, and `model` if any item is model-labelled. "
        "Null for annotators.",
    )


@extend_schema_field({"oneOf": [{"type": "string", "enum": spec.BUILTIN}, {"type": "object"}]})
class _CodebookField(serializers.Field):
    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, str) and data not in spec.BUILTIN:
            raise serializers.ValidationError(f"Give {' or '.join(spec.BUILTIN)}, or an object.")
        return spec.builtin_codebook(data) if isinstance(data, str) else spec.from_spec(data)


class NewProject(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    slug = serializers.CharField(default="", help_text="Made from the name if left out.")
    codebook = _CodebookField(required=False, help_text="A built-in one, or as in a YAML file.")
    file = serializers.FileField(required=False, help_text="The codebook, as a file.")
    per_item = serializers.IntegerField(default=2)
    blind_share = serializers.FloatField(default=0.2)
    language = serializers.CharField(
        max_length=20, allow_blank=True, default="", help_text=_LANGUAGE
    )


class ReopenedItems(serializers.Serializer):
    items = serializers.IntegerField()


class LoggedChange(serializers.ModelSerializer):
    actor = serializers.CharField(allow_null=True, help_text="Null for the command line.")
    subject = serializers.CharField(allow_null=True)

    class Meta:
        model = AuditEntry
        fields = ["id", "created_at", "topic", "detail", "actor", "subject"]


def _detail(member: Member, status: int = 200) -> Response:
    project = member.project
    counts = progress.item_counts(project) if member.is_curator else None
    detail = vars(project) | {"counts": counts, "shown_metadata": project.shown_metadata or []}
    return Response(ProjectDetail(detail).data, status=status)


class Projects(ListModelMixin, GenericAPIView):
    serializer_class = ListedProject
    queryset = Project.objects.none()

    def get_queryset(self) -> QuerySet[Project]:
        own = memberships(self.request.user).filter(project=OuterRef("pk")).values("role")
        projects = live_projects().annotate(role=Subquery(own))
        return projects if self.request.user.is_superuser else projects.filter(role__isnull=False)

    def get(self, request: Request) -> Response:
        """Your projects. An admin of the installation sees all."""
        return self.list(request)

    @extend_schema(request=NewProject, responses={201: ProjectDetail})
    def post(self, request: Request) -> Response:
        """Create a project, with you as its admin. For admins of the installation."""
        lifecycle.check_installation_admin(request.user)
        sent = validated(NewProject, request.data)
        if file := sent.pop("file", None):
            sent["codebook"] = read_upload(file)
        if "codebook" not in sent:
            raise InputError("Give a codebook or its file.", field="codebook")
        sent["slug"] = sent["slug"] or lifecycle.free_slug(sent["name"])
        project = lifecycle.create_project(admin=request.user, **sent)  # type: ignore[arg-type]
        return _detail(project.members.get(), 201)


class Join(GenericAPIView):
    @extend_schema(request=None, responses=ProjectDetail)
    def post(self, request: Request, slug: str) -> Response:
        """Become an admin of any project. For admins of the installation; it is logged."""
        return _detail(lifecycle.join_as_admin(slug, request.user))


class OneProject(ProjectAPIView):
    role, write_role = Role.ANNOTATOR, Role.ADMIN
    serializer_class = ProjectDetail

    def get(self, request: Request, slug: str) -> Response:
        """The project's settings and progress."""
        return _detail(self.member)

    @extend_schema(request=ProjectSettings)
    def patch(self, request: Request, slug: str) -> Response:
        """Change settings. They apply to the items that are there already."""
        sent = ProjectSettings(data=request.data, partial=True)
        sent.is_valid(raise_exception=True)
        values = dict(sent.validated_data)
        if "principal_id" in values:
            id = values.pop("principal_id")
            values["principal"] = self.project.members.filter(pk=id).first()
            if id and not values["principal"]:
                raise InputError(f"The team has no member {id}.", field="principal")
        project_settings.change_settings(self.project, by=self.member, **values)
        return _detail(self.member)

    @extend_schema(parameters=[OpenApiParameter("name", required=True, description="To confirm.")])
    def delete(self, request: Request, slug: str) -> Response:
        """Delete the project and all that is in it, for good."""
        delete_project(self.project, typed_name=request.GET.get("name", ""))
        return Response(status=204)


class SecondAnswers(ProjectAPIView):
    role = Role.ADMIN

    @extend_schema(request=None, responses=ReopenedItems)
    def post(self, request: Request, slug: str) -> Response:
        """Open again the items that one person answered while they were the only annotator."""
        return Response(
            {"items": project_settings.ask_for_second_answers(self.project, by=self.member)}
        )


class AuditLog(ListModelMixin, ProjectAPIView):
    role = Role.ADMIN
    serializer_class = LoggedChange
    queryset = AuditEntry.objects.none()

    def get_queryset(self) -> QuerySet[AuditEntry]:
        return self.project.audit_entries.select_related("actor", "subject")

    def get(self, request: Request, slug: str) -> Response:
        """Who changed what, oldest first."""
        return self.list(request)
