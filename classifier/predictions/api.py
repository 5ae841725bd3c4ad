"""The calls that list predictions and correct them."""

from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import InputError
from annotation.web.api import validated
from annotation.web.pagination import Pages
from classifier.models import Prediction
from classifier.predictions import review, shapes, sources
from classifier.raters import versions
from classifier.raters.web import QUESTION, QuestionAPIView


class ByItem(Pages):
    ordering = "item_id"


class Predictions(QuestionAPIView, ListAPIView):
    serializer_class = shapes.PredictionRow
    pagination_class = ByItem
    queryset = Prediction.objects.none()

    @extend_schema(parameters=[QUESTION, shapes.PredictionQuery])
    def get(self, request: Request, slug: str) -> Response:
        """A model's predictions. Whoever has seen one is not given that item to annotate.

        With several questions and none named, `questions` gives each one's `model` and `count`.
        """
        query = validated(shapes.PredictionQuery, request.query_params.dict())
        project, question = self.project, self.chosen_question()
        if "model" in query:
            models = [versions.find(project, query["model"], question)]
            question = models[0].asked
        elif question:
            models = sources.models_in_use(project, question)
        else:
            if query["label"] or "item" in query:
                raise InputError("Name a question to list its predictions.", field="question")
            return Response({"questions": review.count_by_question(project)})
        found = Prediction.objects.none()
        if models:
            found = review.select_predictions(
                project, models[0], label=query["label"], with_gold=query["with_gold"]
            )
        if "item" in query:
            found = found.filter(item=query["item"])
        page = self.paginate_queryset(found) or []
        rows = review.show_predictions(self.member, question, page, reveal=query["reveal"])
        return self.get_paginated_response(rows)


@extend_schema(parameters=[QUESTION])
class Corrections(QuestionAPIView):
    @extend_schema(request=shapes.PredictionCorrection, responses={201: shapes.CorrectedPrediction})
    def post(self, request: Request, slug: str) -> Response:
        """Confirm or correct an item's prediction, which makes it gold."""
        sent = validated(shapes.PredictionCorrection, request.data)
        decision = review.correct_prediction(
            self.member, self.required_question(), item_id=sent.pop("item"), **sent
        )
        return Response({"decision": decision.pk}, status=201)
