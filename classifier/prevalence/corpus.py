"""Estimating each label's share, for the whole corpus or for each group of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import Max, Min, Q, QuerySet

from annotation.codebook import Question
from annotation.errors import InputError
from annotation.models import Project
from classifier.evaluation import independent
from classifier.evaluation.independent import Independent, has_imported_answers
from classifier.models import Predictor
from classifier.predictions.sources import is_complete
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
# This many margins of a 95% interval take chance for a fault about 3 times in 1,000.
_GAP_MARGINS = 1.5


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

    `level` is one of a tree's, or empty for its labels.
    """
    answers = read_answers(project, question, only)
    in_scope = answers.where(answers.value != OUT_OF_SCOPE)
    is_early = in_scope.item_count < MIN_CHECKED and not raw_counts
    if not project.item_count or (is_early and not has_imported_answers(project, question)):
        documents = in_scope.document[in_scope.item_runs[0]]
        figure = Figure(None, reason=_no_sample(project, answers) or too_little(documents, 1))
        return [
            Group("", project.item_count, 0, 0, None, [figure] * len(labels_at(question, level)))
        ]
    return Corpus(project, question, model, answers, by, level, only).groups()


def read_answers(project: Project, question: Question, only: Q | None = None) -> Independent:
    """Read the blind sample's answers, with those out of scope among them."""
    return independent.read(project, _checks(project, question, only), "in_scope")


def _checks(project: Project, question: Question, only: Q | None) -> QuerySet[Any]:
    return chances_to_answer(project, question, "blind").filter(only or Q(), item__chance__gt=0)


def _as_offered(project: Project, question: Question, only: Q | None) -> Question:
    """Return the question with the labels from which all who checked an item could choose.

    A team that has coded items again since is taken to have sent back all that a new label fits.
    """
    if project.version == 1:
        return question
    by_round = _checks(project, question, only).values_list("round").order_by()
    spans = by_round.annotate(Min("answer__version"), Max("answer__version"))
    versions = [(last if round else first) or 0 for round, first, last in spans]
    offered = project.codebook_at(max(versions, default=0) or project.version)
    return offered.by_id.get(question.id, question)


class Corpus:
    """A model's labels, counted by group, and the answers that check them.

    An item on which the model failed or abstained counts as one that it did not give the label.
    """

    def __init__(
        self,
        project: Project,
        question: Question,
        model: Predictor | None,
        answers: Independent,
        by: str = "",
        level: str = "",
        only: Q | None = None,
    ) -> None:
        self.project, self.model, self.answers, self.by = project, model, answers, by
        self.census = take_census(project, question, model, by)
        ends, no_sample = self.census.intake_ends, _no_sample(project, answers)
        self.checked = CheckedItems(project, model, answers, ends, no_sample)
        # Read last, so that it knows every value that was read above.
        self.table = LabelTable(project, question, level, _as_offered(project, question, only))
        if model and not is_complete(project, model):
            whole = take_census(project, question, model, "").groups[""]
            _check_gaps(model, *self.checked.labelled_share(whole))

    def groups(self) -> list[Group]:
        project, by, checked, table = self.project, self.by, self.checked, self.table
        frame = read_frame(project, Q(blind=True))
        checked_by_group = _indices_by_group(project, by, checked.item)
        due_by_group = _indices_by_group(project, by, frame.item) if frame else {}
        counted = self.census.groups
        largest = sorted(counted, key=lambda name: (-counted[name].items, name))
        found = []
        for name in sorted(largest[: max(1, min(MAX_GROUPS, MAX_CELLS // table.has.shape[1]))]):
            counts, own = counted[name], np.array(checked_by_group.get(name, ()), np.intp)
            due = frame and frame.where(np.array(due_by_group.get(name, ()), np.intp))
            made = counts.predicted + counts.known_predicted
            found.append(
                Group(
                    name,
                    counts.items,
                    checked=int(np.count_nonzero(checked.in_scope[own])),
                    predicted=sum(count for id, count in made.items() if table.is_answer(id)),
                    raw=table.totals(made).astype(int).tolist() if self.model else None,
                    figures=checked.figures(table, own, counts, due),
                )
            )
        return found


def _check_gaps(model: Predictor, labelled: float, in_sample: Figure) -> None:
    """Refuse a model that labelled the checked items more often than the rest, or less.

    Its errors on those say nothing of the rest, as when it was run only on what people had coded.
    """
    value, low, high = in_sample[:3]
    if value is None or low is None or high is None:
        return
    if not (low - value) * _GAP_MARGINS <= labelled - value <= (high - value) * _GAP_MARGINS:
        raise InputError(
            f"{model.name} has labelled {labelled:.0%} of the items but {value:.0%} of the checked "
            "ones, so its errors cannot be corrected: have it label every item first.",
            field="model",
        )


def _no_sample(project: Project, answers: Independent) -> str | None:
    return None if answers.item_count or _has_blind_items(project) else NO_SAMPLE


def _has_blind_items(project: Project) -> bool:
    return bool(project.blind_share) and project.items.filter(blind=True).exists()


def _indices_by_group(project: Project, by: str, item_ids: Ints) -> dict[str, list[int]]:
    if not by:
        return {"": list(range(item_ids.size))}
    indices: dict[str, list[int]] = {}
    for index, (name,) in enumerate(read_columns(project, item_ids, group_of(by), missing=("",))):
        indices.setdefault(name, []).append(index)
    return indices
