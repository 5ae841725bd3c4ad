"""Estimating each label's share, for the whole corpus or for each group of it."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Q

from annotation.codebook import Question
from annotation.models import Project
from classifier.evaluation import independent
from classifier.models import Predictor
from classifier.prevalence.census import group_of, take_census
from classifier.prevalence.checked import MAX_CELLS, CheckedItems, read_columns
from classifier.prevalence.frames import read_frame
from classifier.prevalence.label_table import LabelTable, labels_at
from classifier.prevalence.scope import OUT_OF_SCOPE, chances_to_answer
from reliability.stats import Figure
from reliability.stats.arrays import Ints
from reliability.stats.prevalence import MIN_CHECKED, too_little

NO_SAMPLE = "There is no blind sample to check the corpus against."
MAX_GROUPS = 2_000


@dataclass(frozen=True)
class Group:
    name: str
    items: int
    # The checked items that are in scope, and the items for which the model's prediction counts.
    checked: int
    predicted: int
    # For each label: how many items the model gave it, and its estimated share.
    raw: list[int] | None
    figures: list[Figure]


def estimate_groups(
    project: Project,
    question: Question,
    model: Predictor | None,
    by: str = "",
    *,
    level: str = "",
    raw_counts: bool = True,
    only: Q | None = None,
) -> list[Group]:
    """Return the largest groups, by name. Without `by` there is one, the whole corpus.

    The model must have labelled every item. `level` is one of a tree's, or empty for its labels.
    """
    blind = chances_to_answer(project, question, "blind").filter(only or Q(), item__chance__gt=0)
    answers = independent.read(project, blind, "in_scope")
    labels = len(labels_at(question, level))
    no_sample = None if answers.item_count or _has_blind_items(project) else NO_SAMPLE
    in_scope = answers.where(answers.value != OUT_OF_SCOPE)
    is_early = in_scope.item_count < MIN_CHECKED and not raw_counts
    if not project.item_count or (is_early and not _has_imported_answers(project, question)):
        reason = no_sample or too_little(in_scope.document[in_scope.item_runs[0]], 1)
        return [Group("", project.item_count, 0, 0, None, [Figure(None, reason=reason)] * labels)]

    census = take_census(project, question, model, by)
    checked = CheckedItems(project, model, answers, census.intake_ends, no_sample)
    # Read last, so that it knows every value that was read above.
    table = LabelTable(project, question, level)
    frame = read_frame(project, Q(blind=True))
    checked_by_group = _indices_by_group(project, by, checked.item)
    due_by_group = _indices_by_group(project, by, frame.item) if frame else {}
    largest = sorted(census.groups, key=lambda name: (-census.groups[name].items, name))
    found = []
    for name in sorted(largest[: max(1, min(MAX_GROUPS, MAX_CELLS // labels))]):
        counts, own = census.groups[name], np.array(checked_by_group.get(name, ()), np.intp)
        due = frame and frame.where(np.array(due_by_group.get(name, ()), np.intp))
        made = counts.predicted + counts.known_predicted
        found.append(
            Group(
                name,
                counts.items,
                checked=int(np.count_nonzero(checked.in_scope[own])),
                predicted=sum(count for id, count in made.items() if table.is_answer(id)),
                raw=table.totals(made).astype(int).tolist() if model else None,
                figures=checked.figures(table, own, counts, due),
            )
        )
    return found


def _has_blind_items(project: Project) -> bool:
    return bool(project.blind_share) and project.items.filter(blind=True).exists()


def _has_imported_answers(project: Project, question: Question) -> bool:
    return independent.answers_of(project, question, "imported").exists()


def _indices_by_group(project: Project, by: str, item_ids: Ints) -> dict[str, list[int]]:
    if not by:
        return {"": list(range(item_ids.size))}
    indices: dict[str, list[int]] = {}
    for index, (name,) in enumerate(read_columns(project, item_ids, group_of(by), missing=("",))):
        indices.setdefault(name, []).append(index)
    return indices
