"""Predictions, prevalence, and the questions that wait for a worker."""

from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import InputError
from annotation.models import Role
from annotation.web.api import ProjectAPIView, validated
from annotation.web.pagination import Pages
from classifier.models import Prediction, Task
from classifier.predictions import review, sources
from classifier.prevalence import breakdown
from classifier.raters import versions
from classifier.tasks import requests
from classifier.web import shapes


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


class Prevalence(ProjectAPIView):
    role = Role.CURATOR

    @extend_schema(
        parameters=[shapes.PrevalenceQuery],
        responses={200: shapes.Prevalence, 202: shapes.Prevalence},
    )
    def get(self, request: Request, slug: str) -> Response:
        """Each label's share, overall or by group. 202 until a worker has first computed it."""
        query = validated(shapes.PrevalenceQuery, request.query_params)
        task, updating = breakdown.latest(self.project, by=query["by"], model_id=query.get("model"))
        if task and task.error and not updating:
            raise InputError(task.error)
        result = task.result if task else None
        found = result or {"model": None, "items_left_out": 0, "groups": []}
        part = slice(query["offset"], query["offset"] + query["limit"])
        reply = {key: found[key] for key in ("model", "items_left_out")} | {
            "updating": updating,
            "count": len(found["groups"]),
            "groups": breakdown.described(self.member, found, found["groups"][part]),
        }
        return Response(reply, status=200 if result else 202)


class _Asking(ProjectAPIView):
    role = Role.CURATOR

    def accepted(self, task: Task) -> Response:
        address = reverse("api:models:task", args=[self.project.slug, task.pk])
        return Response(shapes.ModelTask(task).data, status=202, headers={"Location": address})


class Predict(_Asking):
    @extend_schema(request=shapes.NewTexts, responses={202: shapes.ModelTask})
    def post(self, request: Request, slug: str) -> Response:
        """Predict for new texts. Ask the `Location` until the task is done."""
        texts = validated(shapes.NewTexts, request.data)["texts"]
        return self.accepted(requests.ask_about_texts(self.member, texts))


class PaperTables(_Asking):
    @extend_schema(request=shapes.PaperTablesOrder, responses={202: shapes.ModelTask})
    def post(self, request: Request, slug: str) -> Response:
        """Tables 2, 3 and 4 of Ishita et al. Ask the `Location` until the task is done."""
        sent = validated(shapes.PaperTablesOrder, request.data)
        return self.accepted(requests.ask_for_paper_tables(self.member, **sent))


class OneTask(ProjectAPIView):
    role = Role.CURATOR

    @extend_schema(responses=shapes.ModelTask)
    def get(self, request: Request, slug: str, task_id: int) -> Response:
        """A question to a worker, with its `result` once it is done."""
        asked = self.project.model_tasks.exclude(kind=Task.Kind.PREVALENCE).defer("upload")
        task = get_object_or_404(asked, pk=task_id)
        if task.kind == Task.Kind.TEXTS:
            requests.reveal_texts(self.member, task)
        return Response(shapes.ModelTask(task).data)
