"""The calls that hand a task to a worker, and give its result."""

from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Role
from annotation.web.api import ProjectAPIView, validated
from classifier.models import Task
from classifier.raters.web import QUESTION, QuestionAPIView
from classifier.tasks import requests, shapes


class _Submission(QuestionAPIView):
    def accepted(self, task: Task) -> Response:
        address = reverse("api:models:task", args=[self.project.slug, task.pk])
        return Response(shapes.ModelTask(task).data, status=202, headers={"Location": address})


@extend_schema(parameters=[QUESTION])
class Predict(_Submission):
    @extend_schema(request=shapes.NewTexts, responses={202: shapes.ModelTask})
    def post(self, request: Request, slug: str) -> Response:
        """Predict for new texts. Ask the `Location` until the task is done."""
        texts = validated(shapes.NewTexts, request.data)["texts"]
        return self.accepted(requests.submit_texts(self.member, self.chosen_question(), texts))


@extend_schema(parameters=[QUESTION])
class PaperTables(_Submission):
    @extend_schema(request=shapes.PaperTablesOrder, responses={202: shapes.ModelTask})
    def post(self, request: Request, slug: str) -> Response:
        """Tables 2, 3 and 4 of Ishita et al. Ask the `Location` until the task is done."""
        sent = validated(shapes.PaperTablesOrder, request.data)
        return self.accepted(
            requests.submit_paper_tables(self.member, self.required_question(), **sent)
        )


class OneTask(ProjectAPIView):
    role = Role.CURATOR

    @extend_schema(responses=shapes.ModelTask)
    def get(self, request: Request, slug: str, task_id: int) -> Response:
        """A task for a worker, with its `result` once it is done."""
        kinds = (Task.Kind.TEXTS, Task.Kind.PAPER)
        asked = self.project.model_tasks.filter(kind__in=kinds).defer("upload")
        task = get_object_or_404(asked, pk=task_id)
        if task.kind == Task.Kind.TEXTS:
            requests.reveal_texts(self.member, task.request["texts"])
        return Response(shapes.ModelTask(task).data)
