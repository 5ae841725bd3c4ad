"""What all the models' calls share: `?question=`."""

from drf_spectacular.utils import OpenApiParameter

from annotation.codebook import Question
from annotation.models import Role
from annotation.web.api import ProjectAPIView
from classifier.raters.questions import choose_question, require_question

QUESTION = OpenApiParameter("question", str, description="This question alone, by name.")


class QuestionAPIView(ProjectAPIView):
    role = Role.CURATOR

    def chosen_question(self) -> Question | None:
        """Return the question that the address names, or None for all of several."""
        return choose_question(self.project.codebook, self.request.query_params.get("question"))

    def required_question(self) -> Question:
        return require_question(self.project.codebook, self.request.query_params.get("question"))
