"""Rounds over REST."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Role, Round
from annotation.rounds import meetings, pilots, recoding
from annotation.rounds.draws import MAX_ITEMS
from annotation.rounds.names import MAX_NAME
from annotation.rounds.progress import list_rounds, progress_of
from annotation.web.api import IdField, ProjectAPIView, validated


class CodingRound(serializers.ModelSerializer):
    is_sending = serializers.BooleanField(help_text="True while a job sends its items back.")

    class Meta:
        model = Round
        fields = ["number", "name", "created_at", "is_sending"]


class NewRound(serializers.Serializer):
    question = serializers.CharField(default=None, help_text="Needed where there are several.")
    label = serializers.CharField(  # type: ignore[assignment]
        max_length=300, default="", help_text="A label, category or group; else the whole question."
    )
    name = serializers.CharField(max_length=200, allow_blank=True, default="")


class BegunRound(CodingRound):
    items = serializers.IntegerField()

    class Meta(CodingRound.Meta):
        fields = [*CodingRound.Meta.fields, "items"]


def _member_ids(help_text: str, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=IdField(), max_length=1_000, help_text=help_text, **options)


class RoundPerson(serializers.Serializer):
    id = serializers.IntegerField(source="member.pk")
    name = serializers.CharField(source="member.name")
    answered = serializers.IntegerField()
    left = serializers.IntegerField(help_text="The items of a pilot that await them.")


class RoundStanding(serializers.Serializer):
    number = serializers.IntegerField(source="round.number")
    name = serializers.CharField(source="round.name")
    is_pilot = serializers.BooleanField(source="round.is_pilot")
    is_open = serializers.BooleanField(source="round.is_open", help_text="A pilot, not ended.")
    is_for_everyone = serializers.BooleanField(source="round.is_for_everyone")
    by = serializers.CharField(source="round.drawn_by")
    created_at = serializers.DateTimeField(source="round.created_at")
    ended_at = serializers.DateTimeField(source="round.ended_at", allow_null=True)
    discussed_at = serializers.DateTimeField(source="round.discussed_at", allow_null=True)
    items, answers = serializers.IntegerField(), serializers.IntegerField()
    left = serializers.IntegerField(help_text="The answers that are still awaited.")
    people = RoundPerson(many=True)


class PilotRequest(serializers.Serializer):
    items = serializers.IntegerField(min_value=1, max_value=MAX_ITEMS)
    by = serializers.CharField(
        max_length=200, allow_blank=True, default="", help_text="A metadata column, or `document`."
    )
    annotators = _member_ids("Member ids. With none, all who annotate.", default=list)


class NewPilot(PilotRequest):
    name = serializers.CharField(max_length=MAX_NAME)


class PilotOutlook(serializers.Serializer):
    people = serializers.IntegerField()
    blind = serializers.IntegerField(help_text="How many of its items are in the blind sample.")
    interval = serializers.ListField(
        child=serializers.FloatField(), help_text="The typical 95% interval of an α of 0.7."
    )
    outlook = serializers.ListField(child=serializers.CharField(), help_text="The same in words.")


class PilotAnnotators(serializers.Serializer):
    annotators = _member_ids("Member ids.", allow_empty=False)


class MeetingAttendees(serializers.Serializer):
    attendees = _member_ids("Member ids. By default, all who answered.", required=False)


class RoundAPIView(ProjectAPIView):
    role, write_role = Role.CURATOR, Role.ADMIN
    pagination_class = None

    def numbered(self, number: int) -> Round:
        return get_object_or_404(self.project.rounds, number=number)

    def standing(self, round: Round, status: int = 200) -> Response:
        return Response(RoundStanding(progress_of(round)).data, status=status)

    def planned(self, sent: dict[str, Any]) -> pilots.PilotPlan:
        people = pilots.members_with_ids(self.project, sent["annotators"], field="annotators")
        return pilots.plan_pilot(
            self.project, items=sent["items"], column=sent["by"], annotators=people
        )


class Rounds(RoundAPIView):
    @extend_schema(responses=RoundStanding(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """All pilots and rounds of coding again, with how far each is."""
        return Response(RoundStanding(list_rounds(self.project), many=True).data)

    @extend_schema(request=NewPilot, responses={201: RoundStanding})
    def post(self, request: Request, slug: str) -> Response:
        """Start a pilot. Its items come first, and its answers stay out of the study."""
        sent = validated(NewPilot, request.data)
        round = pilots.start_pilot(self.planned(sent), sent["name"], by=self.member)
        return self.standing(round, 201)


class Preview(RoundAPIView):
    role = Role.ADMIN

    @extend_schema(request=PilotRequest, responses=PilotOutlook)
    def post(self, request: Request, slug: str) -> Response:
        """How wide an interval such a pilot would give. Nothing is started."""
        return Response(PilotOutlook(self.planned(validated(PilotRequest, request.data))).data)


class OneRound(RoundAPIView):
    @extend_schema(responses=RoundStanding)
    def get(self, request: Request, slug: str, number: int) -> Response:
        """How far one round is. Its figures are at `report/?round=NUMBER`."""
        return self.standing(self.numbered(number))


class Annotators(RoundAPIView):
    role = Role.ADMIN

    @extend_schema(request=PilotAnnotators, responses=RoundStanding)
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Let more people take part in an open pilot."""
        round, ids = self.numbered(number), validated(PilotAnnotators, request.data)["annotators"]
        people = pilots.members_with_ids(self.project, ids, field="annotators")
        pilots.add_annotators(round, people, by=self.member)
        return self.standing(round)


class End(RoundAPIView):
    role = Role.ADMIN

    @extend_schema(request=None, responses=RoundStanding)
    def post(self, request: Request, slug: str, number: int) -> Response:
        """End a pilot. Its items can then be coded afresh."""
        round = self.numbered(number)
        pilots.end_pilot(round, by=self.member)
        return self.standing(round)


class Meeting(RoundAPIView):
    write_role = Role.CURATOR

    @extend_schema(request=MeetingAttendees, responses=RoundStanding)
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Say who is to see the round's answers besides you. A pilot must have ended.

        Their later answers to its items count for gold only.
        """
        round, sent = self.numbered(number), validated(MeetingAttendees, request.data)
        people = list(meetings.expected_attendees(round))
        if "attendees" in sent:
            people = pilots.members_with_ids(self.project, sent["attendees"], field="attendees")
        meetings.begin_meeting(round, people, by=self.member)
        return self.standing(round)


class CodeAgain(ListModelMixin, ProjectAPIView):
    role, write_role = Role.CURATOR, Role.ADMIN
    serializer_class = CodingRound
    queryset = Round.objects.none()

    def get_queryset(self) -> QuerySet[Round]:
        return self.project.rounds.filter(is_pilot=False)

    def get(self, request: Request, slug: str) -> Response:
        """The rounds of coding again."""
        return self.list(request)

    @extend_schema(request=NewRound, responses={201: BegunRound})
    def post(self, request: Request, slug: str) -> Response:
        """Send the items under a label or question for coding again. They lose its gold."""
        sent = validated(NewRound, request.data)
        round, count = recoding.code_again(self.project, by=self.member, **sent)
        return Response(CodingRound(round).data | {"items": count}, status=201)
