"""A language model's numbers, texts and passages. Only labels are stored as predictions."""

from collections.abc import Sequence

from annotation.codebook.codebook import Values
from annotation.db import sql
from annotation.models import Project
from classifier.llm.reply_values import values_today
from classifier.llm.runs import runs_of
from classifier.models import Prompt


class OtherAnswers:
    """Those of the version whose predictions go by a name. Other models have no `questions`."""

    def __init__(self, project: Project, name: str) -> None:
        others = [one for one in project.codebook.in_use if one.kind != "labels"]
        self._prompt = _version_named(project, name) if others and name else None
        self.questions = others if self._prompt else []

    def of(self, item_ids: Sequence[int]) -> dict[int, Values]:
        """Return the answers to a few items, by item and question id."""
        if not self._prompt:
            return {}
        replies = self._prompt.replies.filter(repeat=0, item__in=sql.listed(item_ids))
        found = {}
        for item_id, answers in replies.values_list("item", "answers"):
            values = values_today(self._prompt, answers)
            found[item_id] = {one.id: values[one.id] for one in self.questions if one.id in values}
        return found


def _version_named(project: Project, name: str) -> Prompt | None:
    if project.codebook.with_labels:
        return project.prompts.filter(predictors__name=name, predictors__stored=True).first()
    answered = project.prompts.filter(name=name, runs__answered__gt=0)
    run = runs_of(project).filter(prompt__in=answered).order_by("id").last()
    return run.prompt if run else None
