"""The calls that list predictions and correct them."""

from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Role
from annotation.web.api import ProjectAPIView, validated
from annotation.web.pagination import Pages
from classifier.models import Prediction
from classifier.predictions import review, shapes, sources
from classifier.raters import versions


class ByItem(Pages):
    ordering = "item_id"


class Predictions(ProjectAPIView, ListAPIView):
    role = Role.CURATOR
    serializer_class = shapes.PredictionRow
    pagination_class = ByItem
    queryset = Prediction.objects.none()

    @extend_schema(parameters=[shapes.PredictionQuery])
    def get(self, request: Request, slug: str) -> Response:
        """A model's predictions. Whoever has seen one is not given that item to annotate."""
        query, project = (
            validated(shapes.PredictionQuery, request.query_params.dict()),
            self.project,
        )
        models = (
            [versions.find(project, query["model"])]
            if "model" in query
            else sources.sources(project)
        )
        found = Prediction.objects.none()
        if models:
            found = review.selected(
                project, models[0], label=query["label"], with_gold=query["with_gold"]
            )
        if "item" in query:
            found = found.filter(item=query["item"])
        page = self.paginate_queryset(found) or []
        return self.get_paginated_response(review.shown(self.member, page, reveal=query["reveal"]))


class Corrections(ProjectAPIView):
    role = Role.CURATOR

    @extend_schema(request=shapes.PredictionCorrection, responses={201: shapes.CorrectedPrediction})
    def post(self, request: Request, slug: str) -> Response:
        """Confirm or correct an item's prediction, which makes it gold."""
        sent = validated(shapes.PredictionCorrection, request.data)
        decision = review.correct(self.member, item_id=sent.pop("item"), **sent)
        return Response({"decision": decision.pk}, status=201)
