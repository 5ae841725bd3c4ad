"""The call that gives each label's share of the corpus."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import InputError
from annotation.models import Role
from annotation.web.api import ProjectAPIView, validated
from classifier.prevalence import breakdown, shapes


class Prevalence(ProjectAPIView):
    role = Role.CURATOR

    @extend_schema(
        parameters=[shapes.PrevalenceQuery],
        responses={200: shapes.Prevalence, 202: shapes.Prevalence},
    )
    def get(self, request: Request, slug: str) -> Response:
        """Each label's share, overall or by group. 202 until a worker has first computed it."""
        query = validated(shapes.PrevalenceQuery, request.query_params)
        task, updating = breakdown.latest(self.project, by=query["by"], model_id=query.get("model"))
        if task and task.error and not updating:
            raise InputError(task.error)
        result = task.result if task else None
        found = result or {"model": None, "items_left_out": 0, "groups": []}
        part = slice(query["offset"], query["offset"] + query["limit"])
        reply = {key: found[key] for key in ("model", "items_left_out")} | {
            "updating": updating,
            "count": len(found["groups"]),
            "groups": breakdown.described(self.member, found, found["groups"][part]),
        }
        return Response(reply, status=200 if result else 202)
