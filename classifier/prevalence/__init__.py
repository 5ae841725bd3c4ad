"""How common each label is in the whole corpus, corrected for the model's errors."""

from typing import Any

from django.db.models import Q

from annotation.models import Project
from classifier.predictions.sources import complete_source
from classifier.prevalence.corpus import estimate_groups


def report_figures(project: Project, only: Q | None = None) -> dict[str, dict[str, Any]]:
    """Each label's name, and its share of the corpus as a figure.

    `only` narrows the blind answers that it rests on.
    """
    (whole,) = estimate_groups(project, complete_source(project), raw_counts=False, only=only)
    figures = zip(project.codebook.question().labels, whole.figures, strict=True)
    return {label.name: figure.as_dict() for label, figure in figures}
