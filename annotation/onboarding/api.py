"""Setting up training, hidden checks and repeats, and reading their results."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Item, Member, Role
from annotation.onboarding import setup
from annotation.onboarding.results import list_results
from annotation.onboarding.training_round import training_items
from annotation.web.api import IdField, ProjectAPIView, validated


class TrainingSettings(serializers.Serializer):
    pass_mark = serializers.IntegerField(required=False, help_text="In percent; 0 is none.")
    check_every = serializers.IntegerField(
        required=False, help_text="About one item in this many is a hidden check; 0 is none."
    )
    repeat_every = serializers.IntegerField(
        required=False, help_text="About one item in this many comes again; 0 is none."
    )


class TrainingItem(serializers.Serializer):
    id = IdField()
    key = serializers.CharField()
    text = serializers.CharField()


class TrainingAddition(serializers.Serializer):
    count = serializers.IntegerField(
        min_value=1, required=False, help_text="How many gold items to choose."
    )
    keys = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Or your own ids of gold items."
    )


class TrainingAdded(serializers.Serializer):
    added = serializers.IntegerField()


class TrainingScore(serializers.Serializer):
    right = serializers.IntegerField()
    answered = serializers.IntegerField()
    questions = serializers.DictField(
        required=False, help_text="With several questions: `right` and `answered` by name."
    )


class TrainingResult(serializers.Serializer):
    id = IdField(help_text="The member's.")
    name = serializers.CharField()
    state = serializers.CharField(allow_null=True, help_text="due, passed, failed or excused.")
    training = TrainingScore()
    checks = TrainingScore()
    repeats = TrainingScore()


class TrainingChange(serializers.Serializer):
    state = serializers.CharField(help_text="`due` starts the round again; `excused` waives it.")


class _ForAdmins(ProjectAPIView):
    role = Role.ADMIN


class TrainingSetup(_ForAdmins):
    serializer_class = TrainingSettings

    def get(self, request: Request, slug: str) -> Response:
        """The pass mark, and how often checks and repeats come."""
        return Response(TrainingSettings(self.project).data)

    def patch(self, request: Request, slug: str) -> Response:
        """Change the pass mark, or how often checks and repeats come."""
        setup.change_training(self.member, **validated(TrainingSettings, request.data))
        return self.get(request, slug)


class TrainingItems(_ForAdmins):
    queryset: QuerySet[Item] = Item.objects.none()

    @extend_schema(responses=TrainingItem(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The items of the training round."""
        return self.paged(training_items(self.project), TrainingItem)

    @extend_schema(request=TrainingAddition, responses={201: TrainingAdded})
    def post(self, request: Request, slug: str) -> Response:
        """Add gold items to the round. They count as seen by everyone from then on."""
        added = setup.add_training_items(self.member, **validated(TrainingAddition, request.data))
        return Response({"added": added}, status=201)


class OneTrainingItem(_ForAdmins):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, item: int) -> Response:
        """Take an item out of the round."""
        setup.remove_training_item(self.member, item)
        return Response(status=204)


class TrainingResults(_ForAdmins):
    queryset: QuerySet[Member] = Member.objects.none()

    @extend_schema(responses=TrainingResult(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Each person's results in training, on hidden checks and on repeats."""
        page = self.paginate_queryset(setup.trainees(self.project)) or []
        return self.get_paginated_response(list_results(self.project, page))


class OneTrainingResult(_ForAdmins):
    @extend_schema(request=TrainingChange, responses=TrainingResult)
    def put(self, request: Request, slug: str, member: int) -> Response:
        """Have a member take the round again, or excuse them from it."""
        trainee = get_object_or_404(self.project.members, id=member)
        setup.set_training_state(self.member, trainee, **validated(TrainingChange, request.data))
        return Response(list_results(self.project, [trainee])[0])
