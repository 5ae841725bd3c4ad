"""Crowds over REST."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.crowd import crowds, own_part, pay_lists, roster
from annotation.crowd.places import State, free_abandoned
from annotation.errors import InputError
from annotation.models import Crowd, PayList, Role
from annotation.web.api import AnyAccept, IdField, ProjectAPIView, validated
from annotation.work.api import TrainingStanding


def _optional_text(max_length: int, help_text: str) -> serializers.CharField:
    return serializers.CharField(
        max_length=max_length, required=False, allow_blank=True, help_text=help_text
    )


def _worker_ids(help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=IdField(), max_length=crowds.MAX_PLACES, required=False, help_text=help_text
    )


class CrowdTerms(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    source = serializers.ChoiceField(Crowd.Source.choices)  # type: ignore[assignment]
    workspace = _optional_text(24, "For signed links: your workspace's id at Prolific.")
    consent = serializers.CharField(max_length=crowds.MAX_CONSENT, help_text="In Markdown.")
    quota = serializers.IntegerField(
        min_value=1,
        max_value=crowds.MAX_QUOTA,
        required=False,
        allow_null=True,
        help_text="Answers from each person. Prolific needs one.",
    )
    places = serializers.IntegerField(min_value=1, max_value=crowds.MAX_PLACES)
    idle_minutes = serializers.IntegerField(
        min_value=crowds.MIN_IDLE_MINUTES,
        max_value=crowds.MAX_IDLE_MINUTES,
        required=False,
        help_text="Without work, until a place is freed: 30 for Prolific, a week for a class.",
    )
    is_open = serializers.BooleanField(required=False)
    finished_code = _optional_text(40, "Made for you if it is empty, as are the other two.")
    failed_code = _optional_text(40, "For failing the training twice.")
    no_work_code = _optional_text(40, "For finding no work or no place.")
    exit_address = _optional_text(crowds.MAX_ADDRESS, "`{code}` in it stands for the code.")


class CrowdDetail(CrowdTerms):
    id = IdField()
    address = serializers.CharField(
        allow_null=True, help_text="Null after an archive was loaded or the secret key changed."
    )
    places_taken = serializers.IntegerField(help_text="By those at work or finished.")
    places_needed = serializers.IntegerField(help_text="If this crowd does all that is left.")
    answers_lacking = serializers.IntegerField()
    is_estimate = serializers.BooleanField(help_text="Whether those two come from a sample.")
    states = serializers.DictField(child=serializers.IntegerField(), help_text="Workers in each.")


class CrowdWorker(serializers.Serializer):
    id = IdField(help_text="Their id as a member.")
    name = serializers.CharField()
    participant = serializers.CharField(allow_blank=True, help_text="A name, or Prolific's id.")
    study = serializers.CharField(allow_blank=True)
    submission = serializers.CharField(allow_blank=True)
    state = serializers.CharField(help_text=f"One of {', '.join(State.values)}.")
    set_aside = serializers.BooleanField()
    answered = serializers.IntegerField()
    skipped = serializers.IntegerField()
    median_seconds = serializers.FloatField(allow_null=True, help_text="By their browser's clock.")
    minutes = serializers.FloatField(allow_null=True, help_text="From consent to the last answer.")
    tries = serializers.IntegerField(help_text="At the training round.")
    training = serializers.DictField(help_text="`right` and `answered`, as for the next two.")
    checks = serializers.DictField()
    repeats = serializers.DictField()
    listed_for_approval = serializers.BooleanField()
    listed_bonus = serializers.FloatField(help_text="The sum over all bonus lists.")
    consented_at = serializers.DateTimeField()
    consent = serializers.CharField(help_text="The text that they agreed to.")


class WorkersAction(serializers.Serializer):
    action = serializers.ChoiceField(
        roster.Action.choices, help_text="`release` is for returned and timed-out submissions."
    )
    workers = _worker_ids("Their ids as members.")
    prolific_ids = _optional_text(10**6, "Participant or submission ids, one on each line.")


class WorkersChanged(serializers.Serializer):
    changed = serializers.IntegerField()


class PayListOrder(serializers.Serializer):
    kind = serializers.ChoiceField(PayList.Kind.choices)
    workers = _worker_ids("If none are given: all who finished and are not set aside.")
    each = serializers.DecimalField(required=False, **pay_lists.AMOUNT)
    per_answer = serializers.DecimalField(required=False, **pay_lists.AMOUNT)


class MadePayList(serializers.Serializer):
    id = IdField()
    kind = serializers.CharField()
    created_at = serializers.DateTimeField()
    workers = serializers.IntegerField()
    total = serializers.CharField(allow_null=True, help_text="Of a bonus list, such as `4.25`.")


class WorkerPart(serializers.Serializer):
    project = serializers.CharField(help_text="Its short name.")
    state = serializers.CharField()
    answered = serializers.IntegerField()
    quota = serializers.IntegerField(allow_null=True)
    tries = serializers.IntegerField()
    training = TrainingStanding(allow_null=True)
    steps = serializers.ListField(child=serializers.CharField(), help_text="Those open to you.")
    code = serializers.CharField(allow_null=True)
    exit_address = serializers.CharField(allow_null=True)


class WorkerStep(serializers.Serializer):
    step = serializers.ChoiceField(own_part.Step.choices)


class _ForAdmins(ProjectAPIView):
    role = Role.ADMIN
    queryset: Any = Crowd.objects.none()

    def crowd(self) -> Crowd:
        return get_object_or_404(self.project.crowds, pk=self.kwargs["crowd_id"])

    def described(self, crowd: Crowd, status: int = 200) -> Response:
        free_abandoned(self.project)
        return Response(crowds.describe_crowd(self.request, crowd), status=status)


class Crowds(_ForAdmins):
    @extend_schema(responses=CrowdDetail(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The classes and Prolific studies that have a link."""
        free_abandoned(self.project)
        page = self.paginate_queryset(self.project.crowds.all()) or []
        return self.get_paginated_response([crowds.describe_crowd(request, one) for one in page])

    @extend_schema(request=CrowdTerms, responses={201: CrowdDetail})
    def post(self, request: Request, slug: str) -> Response:
        """Make a link for a class or a Prolific study."""
        made = crowds.create_crowd(self.member, **validated(CrowdTerms, request.data))
        return self.described(made, 201)


class OneCrowd(_ForAdmins):
    @extend_schema(responses=CrowdDetail)
    def get(self, request: Request, slug: str, crowd_id: int) -> Response:
        """One crowd, with its address, its codes and the places needed."""
        return self.described(self.crowd())

    @extend_schema(request=CrowdTerms, responses=CrowdDetail)
    def patch(self, request: Request, slug: str, crowd_id: int) -> Response:
        """Change a crowd's terms, or close or open its link."""
        crowd, sent = self.crowd(), CrowdTerms(data=request.data, partial=True)
        sent.is_valid(raise_exception=True)
        crowds.change_crowd(self.member, crowd, **sent.validated_data)
        return self.described(crowd)


class CrowdAddress(_ForAdmins):
    @extend_schema(request=None, responses=CrowdDetail)
    def post(self, request: Request, slug: str, crowd_id: int) -> Response:
        """Give the crowd a new address. The earlier one stops working."""
        crowd = self.crowd()
        crowds.replace_address(self.member, crowd)
        return self.described(crowd)


class Workers(_ForAdmins):
    @extend_schema(responses=CrowdWorker(many=True))
    def get(self, request: Request, slug: str, crowd_id: int) -> Response:
        """Each worker's state, speed, checks and consent."""
        crowd = self.crowd()
        free_abandoned(self.project)
        page = self.paginate_queryset(roster.workers_of(crowd)) or []
        return self.get_paginated_response(roster.describe_workers(crowd, page))

    @extend_schema(request=WorkersAction, responses=WorkersChanged)
    def post(self, request: Request, slug: str, crowd_id: int) -> Response:
        """Block workers, free their places, let them back in, or set their answers aside."""
        crowd, sent = self.crowd(), validated(WorkersAction, request.data)
        return Response({"changed": roster.act_on(self.member, crowd, **sent)})


class PayLists(_ForAdmins):
    @extend_schema(responses=MadePayList(many=True))
    def get(self, request: Request, slug: str, crowd_id: int) -> Response:
        """The approval and bonus lists that have been made."""
        page = self.paginate_queryset(pay_lists.pay_lists_of(self.crowd())) or []
        return self.get_paginated_response(list(map(pay_lists.describe_pay_list, page)))

    @extend_schema(request=PayListOrder, responses={201: MadePayList})
    def post(self, request: Request, slug: str, crowd_id: int) -> Response:
        """Make an approval or bonus list. It leaves out what earlier lists have: 409 if all."""
        crowd, sent = self.crowd(), validated(PayListOrder, request.data)
        made = pay_lists.make_pay_list(self.member, crowd, **sent)
        return Response(
            pay_lists.describe_pay_list(pay_lists.pay_lists_of(crowd).get(pk=made.pk)), status=201
        )


class _Download(_ForAdmins):
    content_negotiation_class = AnyAccept

    def csv(self, text: str, name: str) -> HttpResponse:
        file = content_disposition_header(True, f"{self.project.slug}-{name}.csv")
        return HttpResponse(text, "text/csv; charset=utf-8", headers={"Content-Disposition": file})


class WorkersFile(_Download):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, crowd_id: int) -> HttpResponse:
        """All workers as a table, with the text that each agreed to."""
        crowd = self.crowd()
        free_abandoned(self.project)
        return self.csv(roster.workers_csv(self.member, crowd), f"workers-{crowd.pk}")


class PayListFile(_Download):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, crowd_id: int, list_id: int) -> HttpResponse:
        """A list's lines, to paste into Prolific."""
        found = get_object_or_404(self.crowd().pay_lists, pk=list_id)
        return self.csv(pay_lists.pay_list_text(found), f"{found.kind}-{found.pk}")


class OwnPart(APIView):
    def worker(self) -> Any:
        if worker := own_part.find_worker(self.request.user):
            return worker
        raise InputError("This call is for those who came in by a crowd's link.")

    @extend_schema(responses=WorkerPart)
    def get(self, request: Request) -> Response:
        """For a worker: how far you are, and your code once you have one."""
        return Response(own_part.describe_part(self.worker()))

    @extend_schema(request=WorkerStep, responses=WorkerPart)
    def post(self, request: Request) -> Response:
        """For a worker: try the training again, finish, stop, or go on."""
        own_part.take_step(self.worker(), **validated(WorkerStep, request.data))
        return self.get(request)
