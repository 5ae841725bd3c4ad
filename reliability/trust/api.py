"""The call that says whether each model can replace an annotator."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.web.api import validated
from classifier.raters import versions
from classifier.raters.web import QUESTION, QuestionAPIView
from reliability.trust import project_models, shapes
from reliability.trust.verdict import check_epsilon


class Trust(QuestionAPIView):
    @extend_schema(
        parameters=[QUESTION, shapes.TrustQuery],
        responses={200: shapes.ANY_TRUST, 202: shapes.ANY_TRUST},
    )
    def get(self, request: Request, slug: str) -> Response:
        """Each model's verdict, evidence and methods. 202 until a worker has scored them all."""
        query, project = validated(shapes.TrustQuery, request.query_params), self.project
        check_epsilon(query["epsilon"])
        question = self.chosen_question()
        models = project_models.live_models(project, question)
        if "model" in query:
            model = versions.find(project, query["model"], question)
            models, question = project.predictors.filter(pk=model.pk), model.asked
        updating = project_models.refresh(project)
        found = {
            one.name: {
                "models": project_models.assess_all(
                    models.filter(question=one.id), query["epsilon"]
                )
            }
            for one in ([question] if question else project.codebook.with_labels)
        }
        is_first = updating and sum(len(one["models"]) for one in found.values()) < models.count()
        reply = found[question.name] if question else {"questions": found}
        return Response({"updating": updating} | reply, status=202 if is_first else 200)
