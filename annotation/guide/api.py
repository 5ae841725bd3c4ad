"""The guide over REST."""

from typing import get_args

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.guide import outlook, registry
from annotation.guide.guide import describe_guide
from annotation.models import Role
from annotation.web.api import ProjectAPIView


class GuideLink(serializers.Serializer):
    title = serializers.CharField()
    url = serializers.CharField(help_text="A page's path.")


class GuideStep(serializers.Serializer):
    key = serializers.CharField()
    text = serializers.CharField()
    link = GuideLink()


class GuideWaiting(GuideStep):
    count = serializers.IntegerField()
    blocks = serializers.BooleanField(help_text="Others cannot go on until it is dealt with.")


class GuideStage(serializers.Serializer):
    key = serializers.CharField(help_text=", ".join(registry.STAGE_TITLES))
    title = serializers.CharField()
    state = serializers.CharField(help_text=", ".join(get_args(registry.State)))
    summary = serializers.CharField()
    link = GuideLink(allow_null=True)


class GuidePace(serializers.Serializer):
    id = serializers.IntegerField(help_text="The member's, or 0 for all crowd workers together.")
    name = serializers.CharField()
    answered = serializers.IntegerField()
    quota = serializers.IntegerField(allow_null=True)
    per_day = serializers.FloatField(allow_null=True, help_text="Over 3 to 14 days, idle ones too.")
    seconds = serializers.FloatField(allow_null=True, help_text="The mean for an item.")
    last_at = serializers.DateTimeField(allow_null=True)


class GuideOutlook(serializers.Serializer):
    state = serializers.CharField(help_text=", ".join(get_args(outlook.State)))
    text = serializers.CharField()
    answers_left = serializers.IntegerField(help_text="From a sample, above 1,000 open items.")
    hours_of_work = serializers.FloatField(allow_null=True)
    done_on = serializers.DateField(allow_null=True)
    earliest = serializers.DateField(allow_null=True)
    latest = serializers.DateField(allow_null=True)


class Guide(serializers.Serializer):
    next = GuideStep()
    waiting = GuideWaiting(many=True)
    stages = GuideStage(many=True, help_text="Empty for annotators.")
    counts = serializers.DictField(child=serializers.IntegerField(), allow_null=True)
    paces = GuidePace(many=True, help_text="Everyone's for admins, and otherwise your own.")
    outlook = GuideOutlook(allow_null=True, help_text="Null for annotators, and without items.")


class ProjectGuide(ProjectAPIView):
    role = Role.ANNOTATOR
    serializer_class = Guide

    def get(self, request: Request, slug: str) -> Response:
        """Where the study stands, your next step, what waits for you, and when it will be done."""
        return Response(Guide(describe_guide(self.member)).data)
