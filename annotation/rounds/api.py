"""Rounds over REST."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Role, Round
from annotation.rounds import recoding
from annotation.web.api import ProjectAPIView, validated


class CodingRound(serializers.ModelSerializer):
    is_sending = serializers.BooleanField(help_text="True while a job sends its items back.")

    class Meta:
        model = Round
        fields = ["number", "name", "created_at", "is_sending"]


class NewRound(serializers.Serializer):
    question = serializers.CharField(default=None, help_text="Needed where there are several.")
    label = serializers.CharField(  # type: ignore[assignment]
        max_length=300, default="", help_text="A label, category or group; else the whole question."
    )
    name = serializers.CharField(max_length=200, allow_blank=True, default="")


class BegunRound(CodingRound):
    items = serializers.IntegerField()

    class Meta(CodingRound.Meta):
        fields = [*CodingRound.Meta.fields, "items"]


class CodeAgain(ListModelMixin, ProjectAPIView):
    role, write_role = Role.CURATOR, Role.ADMIN
    serializer_class = CodingRound
    queryset = Round.objects.none()

    def get_queryset(self) -> QuerySet[Round]:
        return self.project.rounds.filter(is_pilot=False)

    def get(self, request: Request, slug: str) -> Response:
        """The rounds of coding again."""
        return self.list(request)

    @extend_schema(request=NewRound, responses={201: BegunRound})
    def post(self, request: Request, slug: str) -> Response:
        """Send the items under a label or question for coding again. They lose its gold."""
        sent = validated(NewRound, request.data)
        round, count = recoding.code_again(self.project, by=self.member, **sent)
        return Response(CodingRound(round).data | {"items": count}, status=201)
