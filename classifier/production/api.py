"""The calls that label texts at once, and that pin a version."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import InputError
from annotation.models import Role
from annotation.web.api import validated
from classifier.production import calls, pins
from classifier.production.model_process import UnavailableError
from classifier.raters.api import ModelsView
from classifier.raters.shapes import ModelSummary
from classifier.raters.web import QUESTION
from classifier.tasks.shapes import NewText


def _number(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**31 - 1, **options)


class TextsToClassify(serializers.Serializer):
    texts = serializers.ListField(child=NewText(), min_length=1, max_length=calls.MAX_TEXTS)
    version = _number(required=False, help_text="Its number. By default, the one in use.")
    versions = serializers.DictField(
        child=_number(), required=False, help_text="For several questions: numbers by name."
    )


class TextLabels(serializers.Serializer):
    labels = serializers.ListField(child=serializers.CharField())
    confidence = serializers.FloatField()
    sure = serializers.BooleanField(help_text="Whether it would be suggested to an annotator.")
    partial = serializers.CharField(  # type: ignore[assignment]
        allow_null=True, help_text="What would be suggested instead."
    )
    levels = serializers.DictField(required=False, help_text="For a tree: names at each level.")
    level_confidence = serializers.DictField(child=serializers.FloatField(), required=False)


class ClassifiedText(NewText, TextLabels):
    pass


class ClassifiedTexts(serializers.Serializer):
    model = serializers.CharField()
    version = serializers.IntegerField()
    predictions = ClassifiedText(many=True)


class TextByQuestion(NewText):
    questions = serializers.DictField(child=TextLabels())


class TextsByQuestion(serializers.Serializer):
    models = serializers.DictField(child=serializers.CharField())
    versions = serializers.DictField(child=serializers.IntegerField())
    predictions = TextByQuestion(many=True)


_ANY_LABELS = PolymorphicProxySerializer("AnyTextLabels", [ClassifiedTexts, TextsByQuestion], None)


class _Unavailable(exceptions.APIException):
    status_code = 503
    # For the header Retry-After.
    wait = 1


@extend_schema(parameters=[QUESTION])
class Classify(ModelsView):
    @extend_schema(request=TextsToClassify, responses={200: _ANY_LABELS, 503: OpenApiTypes.OBJECT})
    def post(self, request: Request, slug: str) -> Response:
        """Label up to 100 texts at once. A version that you name is pinned, and so kept."""
        sent, question = validated(TextsToClassify, request.data), self.chosen_question()
        numbers = sent.get("versions", {})
        if "version" in sent:
            if numbers:
                raise InputError("Give version or versions, not both.", field="version")
            if question is None and len(self.project.codebook.with_labels) > 1:
                raise InputError(
                    "Each question has its own model: give versions by name, or name a question.",
                    field="version",
                )
            numbers = {self.required_question().name: sent["version"]}
        try:
            return Response(calls.classify(self.member, question, sent["texts"], numbers))
        except UnavailableError as error:
            raise _Unavailable(str(error)) from None


class Pin(ModelsView):
    role = Role.ADMIN

    @extend_schema(request=None, responses=ModelSummary)
    def put(self, request: Request, slug: str, model_id: int) -> Response:
        """Keep this version, and go on scoring it, however many follow."""
        return self._set(model_id, pinned=True)

    @extend_schema(responses={200: ModelSummary})
    def delete(self, request: Request, slug: str, model_id: int) -> Response:
        """Let this version be dropped once it is old. Calls that name it then fail."""
        return self._set(model_id, pinned=False)

    def _set(self, model_id: int, *, pinned: bool) -> Response:
        pins.set_pinned(self.member, version := self.model(model_id), pinned)
        return Response(ModelSummary(version).data)
