"""The team over REST."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Document, Member, Role
from annotation.team import members
from annotation.team.documents import assign, documents_named
from annotation.team.forms import MAX_QUOTA
from annotation.team.invitations import hand_over, invite, link_for
from annotation.team.loaded_names import absorb
from annotation.web.api import IdField, ProjectAPIView, validated


class TeamMember(serializers.ModelSerializer):
    username = serializers.CharField(source="user.username", allow_null=True, read_only=True)

    class Meta:
        model = Member
        fields = ["id", "name", "username", "role", "status", "quota", "set_aside", "answered"]
        read_only_fields = ["answered"]
        extra_kwargs = {
            "quota": {"max_value": MAX_QUOTA},
            "set_aside": {"help_text": "True takes all their answers out of gold and figures."},
        }


class LinkRequest(serializers.Serializer):
    email = serializers.EmailField(default="", help_text="Where to mail it, if mail is set up.")


class Invitation(LinkRequest):
    name = serializers.CharField(max_length=200)
    role = serializers.ChoiceField(Role.choices, default=Role.ANNOTATOR.value)


class IssuedLink(serializers.Serializer):
    member = IdField()
    url = serializers.CharField(help_text="It is shown only now. All but a worker's work once.")
    days = serializers.IntegerField(allow_null=True, help_text="Until it expires.")
    purpose = serializers.CharField(help_text="`invite`, `password`, or `return` for a worker.")
    mailed = serializers.BooleanField()


class NameMapping(serializers.Serializer):
    into = IdField(help_text="The member whose answers these are.")


class AssignedDocument(serializers.ModelSerializer):
    class Meta:
        model = Document
        fields = ["id", "name", "assignees"]


class DocumentAssignment(serializers.Serializer):
    documents = serializers.ListField(child=IdField())
    members = serializers.ListField(child=IdField(), help_text="Empty for everyone.")


class _Team(ProjectAPIView):
    role = Role.ADMIN
    serializer_class: type[serializers.BaseSerializer] = TeamMember
    queryset: Any = Member.objects.none()

    def person(self, member_id: int) -> Member:
        return get_object_or_404(self.project.members, pk=member_id)


class Members(ListModelMixin, _Team):
    def get_queryset(self) -> QuerySet[Member]:
        return self.project.members.select_related("user")

    def get(self, request: Request, slug: str) -> Response:
        """The team, with those who are invited or removed, and names from loaded files."""
        return self.list(request)

    @extend_schema(request=Invitation, responses={201: IssuedLink})
    def post(self, request: Request, slug: str) -> Response:
        """Invite someone."""
        sent = validated(Invitation, request.data)
        invited, path = invite(name=sent["name"], role=sent["role"], by=self.member)
        return Response(hand_over(request, invited, path, email=sent["email"]), status=201)


class OneMember(_Team):
    def get(self, request: Request, slug: str, member_id: int) -> Response:
        """One member."""
        return Response(TeamMember(self.person(member_id)).data)

    def patch(self, request: Request, slug: str, member_id: int) -> Response:
        """Rename, pause, remove or bring back a member, or set their role, quota or `set_aside`."""
        person = self.person(member_id)
        sent = TeamMember(data=request.data, partial=True)
        sent.is_valid(raise_exception=True)
        members.change_member(person, by=self.member, **sent.validated_data)
        return Response(TeamMember(person).data)

    def delete(self, request: Request, slug: str, member_id: int) -> Response:
        """Remove a member, keeping their work, or withdraw an invitation."""
        members.remove_member(self.person(member_id), by=self.member)
        return Response(status=204)


class MemberLink(_Team):
    @extend_schema(request=LinkRequest, responses={201: IssuedLink})
    def post(self, request: Request, slug: str, member_id: int) -> Response:
        """A new invitation, a password link, or a worker's link back to their work."""
        person, email = self.person(member_id), validated(LinkRequest, request.data)["email"]
        path = link_for(person, by=self.member)
        return Response(hand_over(request, person, path, email=email), status=201)


class MapName(_Team):
    @extend_schema(request=NameMapping, responses={200: TeamMember, 202: TeamMember})
    def post(self, request: Request, slug: str, member_id: int) -> Response:
        """Give the answers of a name without an account to another member.

        For a name with many answers it gives 202, and the name stays until a job has moved them.
        """
        name, into = self.person(member_id), validated(NameMapping, request.data)["into"]
        is_done = absorb(name, into=self.person(into), by=self.member)
        return Response(TeamMember(self.person(into)).data, status=200 if is_done else 202)


class Pseudonymise(_Team):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str, member_id: int) -> Response:
        """Remove a member and keep their work under a random name. It cannot be undone."""
        person = self.person(member_id)
        members.pseudonymise(person, by=self.member)
        return Response(TeamMember(person).data)


class DocumentAssignments(ListModelMixin, _Team):
    serializer_class = AssignedDocument
    queryset = Document.objects.none()

    def get_queryset(self) -> QuerySet[Document]:
        found = documents_named(self.project, self.request.GET.get("q", ""))
        return found.prefetch_related("assignees")

    @extend_schema(parameters=[OpenApiParameter("q", description="Part of the name.")])
    def get(self, request: Request, slug: str) -> Response:
        """The documents, with the members that each is kept for."""
        return self.list(request)

    @extend_schema(request=DocumentAssignment, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Keep these documents for these members."""
        sent = validated(DocumentAssignment, request.data)
        assign(
            self.project, document_ids=sent["documents"], member_ids=sent["members"], by=self.member
        )
        return Response(status=204)
