"""Rounds side by side, and a round's disagreements, over REST."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.rounds.api import RoundAPIView
from annotation.web.api import validated
from annotation.work.api import ServedItem
from reliability.dashboard.shapes import BriefAgreement
from reliability.rounds.disagreements import describe_topics, list_topics

MAX_TOPICS = 200


class RoundFigures(BriefAgreement):
    round, name = s.IntegerField(), s.CharField()
    versions = s.ListField(child=s.IntegerField(), help_text="Of the codebook, for its answers.")
    labels = s.DictField(help_text="By label or category: its `count` and `alpha`.")


class QuestionByRound(s.Serializer):
    question = s.CharField()
    rounds = RoundFigures(many=True)


class DiscussedQuestion(s.Serializer):
    name, prompt, help = (s.CharField(allow_blank=True) for _ in range(3))
    differs = s.BooleanField()
    answers = s.ListField(child=s.DictField(), help_text="Each `value`, with its people's `names`.")
    in_common = s.ListField(
        child=s.DictField(), allow_null=True, help_text="The passages that everyone marked."
    )
    definitions = s.ListField(
        child=s.DictField(), help_text="Each `label` given, its `definition` and `examples`."
    )


class DiscussedItem(s.Serializer):
    item = ServedItem()
    questions = DiscussedQuestion(many=True)
    notes = s.ListField(child=s.DictField(), help_text="Each with its `name` and `note`.")
    skipped_by = s.ListField(child=s.CharField())


class Agenda(s.Serializer):
    count = s.IntegerField()
    results = DiscussedItem(many=True)


class AgendaQuery(s.Serializer):
    offset = s.IntegerField(min_value=0, default=0)
    limit = s.IntegerField(min_value=1, max_value=MAX_TOPICS, default=50)


class Comparison(RoundAPIView):
    @extend_schema(responses=QuestionByRound(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """For each question, the figures of every round, up to date."""
        from reliability.rounds.comparison import compare_rounds

        return Response(compare_rounds(self.member, list(self.project.rounds.order_by("number"))))


class Disagreements(RoundAPIView):
    @extend_schema(parameters=[AgendaQuery], responses=Agenda)
    def get(self, request: Request, slug: str, number: int) -> Response:
        """The items for a round's meeting. 409 until you have begun it with `meeting/`."""
        round, asked = self.numbered(number), validated(AgendaQuery, request.query_params)
        topics = list_topics(round)
        shown = describe_topics(round, self.member, topics[asked["offset"] :][: asked["limit"]])
        return Response({"count": len(topics), "results": shown})
