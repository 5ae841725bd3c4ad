"""The calls that calibrate a model, accept its surest labels, and undo that."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.codebook import Question
from annotation.web.api import validated
from classifier.acceptance import curves, shapes, steps
from classifier.acceptance.descriptions import describe_curve, describe_standing
from classifier.models import Predictor
from classifier.raters import versions
from classifier.raters.web import QUESTION, QuestionAPIView


class _AcceptanceView(QuestionAPIView):
    def model(self, sent: dict[str, Any]) -> Predictor:
        if "model" in sent:
            return versions.find(self.project, sent["model"], self.chosen_question())
        return curves.default_model(self.project, self.required_question())


class AcceptanceCurve(_AcceptanceView):
    @extend_schema(
        parameters=[QUESTION, shapes.CurveQuery], responses={200: shapes.AcceptanceCurve, 202: None}
    )
    def get(self, request: Request, slug: str) -> Response:
        """The error and the work that is left for people, at each threshold of confidence.

        For a large project it answers 202, with no body, until a worker has first drawn it.
        """
        sent = validated(shapes.CurveQuery, request.query_params.dict())
        curve, updating = curves.latest_curve(self.model(sent), imported=sent["imported"])
        if curve is None:
            return Response(status=202)
        return Response(describe_curve(curve) | {"updating": updating})


@extend_schema(parameters=[QUESTION])
class AcceptedLabels(_AcceptanceView):
    @extend_schema(responses=shapes.ModelLabelled)
    def get(self, request: Request, slug: str) -> Response:
        """How many items are model-labelled, and what was promised of them."""
        return self.standing(self.required_question())

    @extend_schema(
        request=shapes.NewAcceptance, responses=dict.fromkeys([200, 202], shapes.ModelLabelled)
    )
    def post(self, request: Request, slug: str) -> Response:
        """Accept a model's surest labels, in place of the question's earlier model labels.

        It answers 202 while a worker stores them, and 409 if `replaces` is not the acceptance.
        """
        sent = validated(shapes.NewAcceptance, request.data)
        curve = curves.curve_to_choose_from(self.model(sent), imported=sent["imported"])
        cut = curve.choose(max_error=sent["max_error"], of=sent["of"], threshold=sent["threshold"])
        steps.accept(curve, cut, by=self.member, replaces=sent["replaces"])
        return self.standing(curve.model.asked)

    @extend_schema(responses=dict.fromkeys([200, 202], shapes.ModelLabelled))
    def delete(self, request: Request, slug: str) -> Response:
        """Hand the question's model-labelled items back to people."""
        steps.undo(self.project, question := self.required_question(), by=self.member)
        return self.standing(question)

    def standing(self, question: Question) -> Response:
        found = describe_standing(self.project, question)
        is_busy = found["acceptance"] and found["acceptance"]["status"] != steps.Status.ACCEPTED
        waits = is_busy and self.request.method != "GET"
        return Response(shapes.ModelLabelled(found).data, status=202 if waits else 200)
