"""The health check, and the page and calls that show a project's jobs and retry them."""

from django.contrib import messages
from django.db import transaction
from django.db.models import F, Max, Q, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.db.health import problem
from annotation.jobs import runner
from annotation.models import Job, Member, Project, Role
from annotation.web.access import project_view
from annotation.web.api import ProjectAPIView

MAX_SHOWN = 100


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """200 while answers can be stored, and otherwise 503 with the reason."""
    if reason := problem():
        return JsonResponse({"status": "failing", "message": reason}, status=503)
    waiting, failing = runner.due().count(), Job.objects.filter(failures__gt=0).count()
    return JsonResponse({"status": "ok", "jobs_waiting": waiting, "jobs_failing": failing})


def retry(project: Project, job_id: int) -> Job:
    """End a job's back-off. One that is up to date is left alone."""
    with transaction.atomic():
        project.jobs.filter(pk=job_id).update(not_before=None, queued_at=None)
    return get_object_or_404(project.jobs, pk=job_id)


@project_view(Role.ADMIN)
def status(request: HttpRequest, member: Member) -> HttpResponse:
    """Every job that is behind, and the newest of each kind."""
    newest = member.project.jobs.values("kind").annotate(last=Max("id")).values("last")
    jobs = member.project.jobs.filter(Q(id__in=newest) | Q(wanted__gt=F("done")))
    return render(
        request, "jobs/status.html", {"jobs": jobs.order_by("-failures", "id")[:MAX_SHOWN]}
    )


@project_view(Role.ADMIN)
@require_POST
def retry_now(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    messages.success(request, f"“{retry(member.project, job_id).title}” will run again now.")
    return redirect("jobs:status", member.project.slug)


class JobSerializer(serializers.ModelSerializer):
    title = serializers.CharField()
    state = serializers.CharField(help_text="done, running, waiting or failing")
    error = serializers.CharField()
    step = serializers.CharField()

    class Meta:
        model = Job
        fields = [
            "id",
            "kind",
            "title",
            "state",
            "progress",
            "step",
            "finished_at",
            "failures",
            "error",
        ]


class Jobs(ProjectAPIView, ListAPIView):
    """The project's background jobs."""

    role = Role.ADMIN
    serializer_class = JobSerializer
    queryset = Job.objects.none()

    def get_queryset(self) -> QuerySet[Job]:
        return self.project.jobs.all()


class Retry(ProjectAPIView):
    role = Role.ADMIN

    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, slug: str, job_id: int) -> Response:
        """Run a failing job again without waiting."""
        return Response(JobSerializer(retry(self.project, job_id)).data)
