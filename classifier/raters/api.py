"""Versions, outside models and options."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.codebook import Question
from annotation.models import Role
from annotation.web.api import validated
from annotation.web.storable import JSONParser
from classifier.models import ModelOptions, Predictor
from classifier.raters import outside, shapes, status, versions
from classifier.raters.web import QUESTION, QuestionAPIView


class ModelsView(QuestionAPIView):
    def model(self, model_id: int) -> Predictor:
        return get_object_or_404(versions.listed(self.project), pk=model_id)

    def status(self, question: Question | None, code: int = 200) -> Response:
        """Reply with one question's status, or with each one's by name."""
        if question:
            return Response(self._status_of(ModelOptions.of(self.project, question)), status=code)
        each = {one.asked.name: self._status_of(one) for one in ModelOptions.of_each(self.project)}
        return Response({"questions": each}, status=code)

    def _status_of(self, options: ModelOptions) -> dict[str, Any]:
        found = vars(options) | {
            "outside_source": options.outside_source_id,
            "active": options.active,
            "activity": status.describe_activity(self.project, options),
            "silence": status.silence(self.project, options),
            "embedding": status.describe_embedding(self.project, options.active),
        }
        return shapes.ModelStatus(found).data


@extend_schema(parameters=[QUESTION])
class Models(ModelsView, ListAPIView):
    """The versions of the project's own model, and the outside models."""

    serializer_class = shapes.ModelSummary
    queryset = Predictor.objects.none()

    def get_queryset(self) -> QuerySet[Predictor]:
        return versions.listed(self.project, self.chosen_question()).defer(
            "comparison", "curve", "forward_test"
        )

    @extend_schema(request=shapes.OutsidePredictions, responses={201: shapes.ModelSummary})
    def post(self, request: Request, slug: str) -> Response:
        """Store an outside model's predictions. Send the same name again to add more."""
        sent = validated(shapes.OutsidePredictions, request.data)
        rows = [
            (row["item"], row["labels"], row["confidence"], row["reason"])
            for row in sent["predictions"]
        ]
        model = outside.store_named_labels(
            self.member, self.required_question(), sent["name"], rows
        )
        return Response(shapes.ModelSummary(model).data, status=201)


class OneModel(ModelsView):
    write_role = Role.ADMIN

    @extend_schema(responses=shapes.ModelEvaluation)
    def get(self, request: Request, slug: str, model_id: int) -> Response:
        """A model against gold, each annotator and the human ceiling, at every level."""
        # In this order, scores that are said to be current are.
        context = {"updating": versions.refresh_scores(self.project)}
        models = versions.listed(self.project).prefetch_related("annotator_comparisons__member")
        model = get_object_or_404(models, pk=model_id)
        return Response(shapes.ModelEvaluation(model, context=context).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, model_id: int) -> Response:
        """Delete an outside model and its predictions."""
        outside.delete_model(self.member, self.model(model_id))
        return Response(status=204)


class Use(ModelsView):
    role = Role.ADMIN

    @extend_schema(request=None, responses=shapes.ModelStatus)
    def post(self, request: Request, slug: str, model_id: int) -> Response:
        """Go back to this version."""
        version = self.model(model_id)
        versions.go_back(self.member, version)
        return self.status(version.asked)


@extend_schema(parameters=[QUESTION])
class Status(ModelsView):
    write_role = Role.ADMIN
    # A form would send every switch that it leaves out as off.
    parser_classes = [JSONParser]

    @extend_schema(responses=shapes.ANY_STATUS)
    def get(self, request: Request, slug: str) -> Response:
        """The version in use, what is under way, and the options."""
        return self.status(self.chosen_question())

    @extend_schema(request=shapes.ModelChoices, responses=shapes.ANY_STATUS)
    def patch(self, request: Request, slug: str) -> Response:
        """Choose the source of suggestions, the order of items, and whether to retrain."""
        changes = validated(shapes.ModelChoices, request.data)
        versions.change_options(self.member, self.chosen_question(), **changes)
        return self.status(self.chosen_question())


@extend_schema(parameters=[QUESTION])
class Train(ModelsView):
    @extend_schema(request=None, responses={202: shapes.ANY_STATUS})
    def post(self, request: Request, slug: str) -> Response:
        """Have a worker train a version now, and label every item with it."""
        versions.request_training(self.member, self.chosen_question())
        return self.status(self.chosen_question(), 202)


@extend_schema(parameters=[QUESTION])
class LabelAll(ModelsView):
    @extend_schema(request=None, responses={202: shapes.ANY_STATUS})
    def post(self, request: Request, slug: str) -> Response:
        """Have the version in use label all remaining items."""
        versions.request_labelling(self.member, self.chosen_question())
        return self.status(self.chosen_question(), 202)
