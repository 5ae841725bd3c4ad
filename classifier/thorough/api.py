"""Training the thorough model, following it and cancelling it."""

from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.codebook import Question
from classifier.models import ModelOptions
from classifier.raters.questions import or_all
from classifier.raters.shapes import ModelSummary
from classifier.raters.web import QUESTION, QuestionAPIView
from classifier.thorough import status, tunings


class ThoroughEstimate(serializers.Serializer):
    examples = serializers.IntegerField()
    training_seconds = serializers.IntegerField()
    labelling_seconds = serializers.IntegerField()
    measured = serializers.BooleanField(help_text="It goes by an earlier training here.")


class ThoroughStatus(serializers.Serializer):
    state = serializers.CharField(
        help_text="Of the last training: none, waiting, training, done, failed or cancelled."
    )
    step = serializers.CharField(allow_null=True)
    progress = serializers.FloatField(allow_null=True)
    seconds_left = serializers.FloatField(allow_null=True)
    error = serializers.CharField(allow_null=True)
    estimate = ThoroughEstimate(allow_null=True, help_text="For a training that starts now.")
    refusal = serializers.CharField(allow_null=True, help_text="Why none can start.")
    version = ModelSummary(allow_null=True, help_text="The latest thorough version.")
    in_use = serializers.BooleanField()
    notice = serializers.CharField(allow_null=True, help_text="Why that version is not in use.")


class ThoroughStatuses(serializers.Serializer):
    questions = serializers.DictField(child=ThoroughStatus())


ANY_STATUS = PolymorphicProxySerializer(
    "AnyThoroughStatus", [ThoroughStatus, ThoroughStatuses], None
)


@extend_schema(parameters=[QUESTION])
class Thorough(QuestionAPIView):
    def questions(self) -> list[Question]:
        return or_all(self.project.codebook, self.chosen_question())

    def status(self, code: int = 200) -> Response:
        each = {
            options.asked.name: ThoroughStatus(status.describe(self.project, options)).data
            for options in ModelOptions.of_each(self.project, self.questions())
        }
        question = self.chosen_question()
        return Response(each[question.name] if question else {"questions": each}, status=code)

    @extend_schema(responses=ANY_STATUS)
    def get(self, request: Request, slug: str) -> Response:
        """How far the thorough model's training is, or how long one would take."""
        tunings.resume_stalled(self.project)
        return self.status()

    @extend_schema(request=None, responses={202: ANY_STATUS})
    def post(self, request: Request, slug: str) -> Response:
        """Have a worker train the thorough model, unless that is under way."""
        tunings.request(self.member, self.questions())
        return self.status(202)

    @extend_schema(responses={200: ANY_STATUS})
    def delete(self, request: Request, slug: str) -> Response:
        """Cancel its training. The version in use stays."""
        tunings.cancel(self.member, self.questions())
        return self.status()
