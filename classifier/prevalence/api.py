"""The call that gives each label's share of the corpus."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import InputError
from annotation.web.api import validated
from classifier.prevalence import breakdown, shapes
from classifier.prevalence.scope import ALL_ITEMS
from classifier.raters.web import QUESTION, QuestionAPIView

_NOT_YET: dict[str, Any] = {
    "model": None,
    "share_of": ALL_ITEMS,
    "items_left_out": 0,
    "groups": [],
    "labels": [],
}


class Prevalence(QuestionAPIView):
    @extend_schema(
        parameters=[QUESTION, shapes.PrevalenceQuery],
        responses={200: shapes.ANY_PREVALENCE, 202: shapes.ANY_PREVALENCE},
    )
    def get(self, request: Request, slug: str) -> Response:
        """Each label's share, overall or by group. 202 until a worker has first computed it."""
        query = validated(shapes.PrevalenceQuery, request.query_params)
        question = self.chosen_question()
        breakdown.check_comparison(query["by"], query.get("against"))
        task, updating = breakdown.find_latest(
            self.project,
            question,
            by=query["by"],
            level=query["level"],
            model_id=query.get("model"),
        )
        if task and task.error and not updating:
            raise InputError(task.error)
        result = task.result if task else None
        part = slice(query["offset"], query["offset"] + query["limit"])
        if question:
            reply = self._describe(result or _NOT_YET, part, query.get("against"))
        else:
            each = result["questions"] if result else []
            reply = {
                "questions": {one["question"]: self._describe(one, part, None) for one in each}
            }
        return Response({"updating": updating} | reply, status=200 if result else 202)

    def _describe(self, result: dict[str, Any], part: slice, against: str | None) -> dict[str, Any]:
        is_said = result["share_of"] != ALL_ITEMS
        keys = ("model", "items_left_out", *["share_of"] * is_said)
        return {key: result[key] for key in keys} | {
            "count": len(result["groups"]),
            "groups": breakdown.describe_groups(
                self.member, result, result["groups"][part], breakdown.group_named(result, against)
            ),
        }
