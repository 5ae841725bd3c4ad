"""How common each label is in the whole corpus."""

from typing import Any

import numpy as np

from annotation import label_sets
from annotation.models import Project
from classifier.independent import blind_sample
from classifier.learn.scores import indicators
from classifier.prevalence.estimate import Sample, estimate


def report_figures(project: Project) -> dict[str, dict[str, Any]]:
    """Each label's name, and its share of the corpus as a figure."""
    codebook, items = project.codebook, blind_sample(project)
    answers = label_sets.answers(project)
    checked = [
        indicators(codebook, [answers[id] for _, id in item.answers]).mean(axis=0) for item in items
    ]
    sample = Sample(
        np.reshape(checked, (len(items), len(codebook.labels))),
        np.array([1 / item.chance for item in items]),
        np.array([item.document_id or -item.item_id for item in items]),
    )
    figures = zip(codebook.labels, estimate(sample), strict=True)
    return {label.name: figure.as_dict() for label, figure in figures}
