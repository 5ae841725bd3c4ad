"""What the screen reads beside the loop."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Role
from annotation.web.api import IdField, ProjectAPIView, validated
from annotation.work.context import MAX_SENTENCES, document_window


class WindowQuery(serializers.Serializer):
    start = serializers.IntegerField(min_value=0, max_value=10**9, default=0)
    count = serializers.IntegerField(min_value=1, max_value=MAX_SENTENCES, default=50)


class Sentence(serializers.Serializer):
    id = IdField()
    position = serializers.IntegerField()
    text = serializers.CharField()
    labels = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="The caller's own answer."
    )


class Window(serializers.Serializer):
    sentences = Sentence(many=True)
    more = serializers.BooleanField(help_text="Whether the document goes on.")


class Sentences(ProjectAPIView):
    role = Role.ANNOTATOR

    @extend_schema(parameters=[WindowQuery], responses=Window)
    def get(self, request: Request, slug: str, document: int) -> Response:
        """Part of a document, by position, with your own labels."""
        query = validated(WindowQuery, request.query_params)
        return Response(document_window(self.member, document, **query))
