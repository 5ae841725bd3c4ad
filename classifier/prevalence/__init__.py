"""How common each label is in the whole corpus, corrected for the model's errors."""

from typing import Any

from annotation.codebook import Question
from annotation.models import Project
from classifier.evaluation.revisions import sample_under
from classifier.predictions.sources import complete_model
from classifier.prevalence.corpus import estimate_groups
from classifier.prevalence.scope import share_of

__all__ = ["report_figures", "share_of"]


def report_figures(
    project: Project, question: Question, version: int | None = None
) -> dict[str, dict[str, Any]]:
    """Return, by label name, each label's share of the items to which the question applies.

    Given a `version` of the codebook, it rests only on the blind items begun under that.
    """
    if not question.labels:
        return {}
    model = complete_model(project, question)
    only = sample_under(project, question, version) if version else None
    (whole,) = estimate_groups(project, question, model, raw_counts=False, only=only)
    figures = zip(question.labels, whole.figures, strict=True)
    return {label.name: figure.as_dict() for label, figure in figures}
