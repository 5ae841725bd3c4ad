"""Joining the blind sample to the corpus's counts, for the whole of it or for each group."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from annotation import label_sets
from annotation.models import Project
from classifier import independent
from classifier.examples import BATCH
from classifier.learn.scores import indicators
from classifier.models import Predictor
from classifier.predictions import label_sets_of
from classifier.prevalence.census import Counts, group_of, take_census
from reliability.stats import Figure
from reliability.stats.arrays import Floats, Ints, spans
from reliability.stats.prevalence import MIN_CHECKED, Sample, estimate, too_little

NO_SAMPLE = "There is no blind sample to check the corpus against."
NOT_REACHED = "Some loads have no checked blind item yet, so the sample does not speak for them."
# A load is weighted by itself once a sample in proportion would hold this many of its items.
LEAST_EXPECTED = 5
MAX_GROUPS = 2_000
MAX_CELLS = 200_000


@dataclass(frozen=True)
class Group:
    name: str
    items: int
    checked: int
    # For each label: how many items the model gave it, and its estimated share.
    raw: list[int] | None
    figures: list[Figure]


def estimate_groups(
    project: Project, model: Predictor | None, by: str = "", *, raw_counts: bool = True
) -> list[Group]:
    """The largest groups, by name. Without `by` there is one, the whole corpus.

    The model must have labelled every item.
    """
    answers = independent.read(project, independent.blind_answers(project))
    labels = len(project.codebook.labels)
    no_sample = None if answers.item_count or _has_blind_items(project) else NO_SAMPLE
    if not project.item_count or (answers.item_count < MIN_CHECKED and not raw_counts):
        reason = no_sample or too_little(answers.document[answers.item_runs[0]], 1)
        return [Group("", project.item_count, 0, None, [Figure(None, reason=reason)] * labels)]

    census = take_census(project, model, by)
    checked = _Checked(project, model, answers, census.intake_ends)
    places = _places_by_group(project, by, checked.item)
    largest = sorted(census.groups, key=lambda name: (-census.groups[name].items, name))
    found = []
    for name in sorted(largest[: max(1, min(MAX_GROUPS, MAX_CELLS // labels))]):
        counts, own = census.groups[name], np.array(places.get(name, ()), np.intp)
        raw = checked.totals(counts.predicted + counts.known_predicted).astype(int).tolist()
        figures = (
            [Figure(None, reason=no_sample)] * labels if no_sample else checked.figures(own, counts)
        )
        found.append(Group(name, counts.items, own.size, raw if model else None, figures))
    return found


def _has_blind_items(project: Project) -> bool:
    return bool(project.blind_share) and project.items.filter(blind=True).exists()


def _places_by_group(project: Project, by: str, item_ids: Ints) -> dict[str, list[int]]:
    if not by:
        return {"": list(range(item_ids.size))}
    places: dict[str, list[int]] = {}
    grouped = project.stored_items.annotate(group=group_of(by)).values_list("id", "group")
    for start in range(0, item_ids.size, BATCH):
        ids = item_ids[start : start + BATCH].tolist()
        names = dict(grouped.filter(id__in=ids))
        for place, id in enumerate(ids, start):
            places.setdefault(names.get(id, ""), []).append(place)
    return places


class _Checked:
    """The checked items, with one entry each in `item`, `document`, `chance` and `intake`."""

    def __init__(
        self,
        project: Project,
        model: Predictor | None,
        answers: independent.Independent,
        intake_ends: list[int],
    ) -> None:
        self.starts, self.sizes = answers.item_runs
        self.item, self.chance = answers.item[self.starts], answers.chance[self.starts]
        self.document = answers.document[self.starts]
        self.intake = np.searchsorted(intake_ends, self.item)
        made = label_sets_of(model, self.item) if model else {}
        meanings = label_sets.answers(project)
        # Label sets × labels. The first row is for an item with no prediction.
        self.table = indicators(project.codebook, [(), *meanings.values()])
        self.row = {id: row for row, id in enumerate(meanings, 1)}
        self.given = self._rows(answers.label_set.tolist())
        self.predicted = self._rows([made.get(id, 0) for id in self.item.tolist()])

    def totals(self, by_label_set: Mapping[int, float]) -> Floats:
        return (
            np.array(list(by_label_set.values()), float)
            @ self.table[self._rows(list(by_label_set))]
        )

    def figures(self, own: Ints, counts: Counts) -> list[Figure]:
        """The share of each label in one group, whose checked items are at the places `own`."""
        labels, drawn_from = self.table.shape[1], counts.predicted.total()
        document = self.document[own]
        units = np.unique(document).size
        document_share = min(units / counts.documents, 1) if counts.documents else 0
        reason = too_little(document, document_share)
        weight = None if reason else self._weights(own, counts, units)
        if weight is None:
            return [Figure(None, reason=reason or NOT_REACHED)] * labels

        raw_shares, sizes = self.totals(counts.predicted) / drawn_from, self.sizes[own]
        given = self.given[spans(self.starts[own], sizes)]
        figures, step = [], max(1, 5 * MAX_CELLS // given.size)
        for some in (slice(at, at + step) for at in range(0, labels, step)):
            table = self.table[:, some]
            votes = np.add.reduceat(table[given], np.cumsum(sizes) - sizes, dtype=float)
            sample = Sample(votes / sizes[:, None], weight, document, document_share)
            sample = replace(sample, predicted=table[self.predicted[own]])
            figures += estimate(sample, raw_shares[some])
        if not counts.known_answers:
            return figures
        known = self.totals(counts.known_answers) / sum(counts.known_answers.values())
        share = drawn_from / counts.items
        return [
            Figure(*(share * np.array(figure[:3]) + (1 - share) * rate).tolist())
            for figure, rate in zip(figures, known, strict=True)
        ]

    def _weights(self, own: Ints, counts: Counts, units: int) -> Floats | None:
        """The inverse of each chance, scaled so that every load counts by its size.

        None if a load that should have checked items by now has none.
        """
        total, weight = counts.predicted.total(), 1 / self.chance[own]
        strata = _strata(counts.by_intake, self.intake[own], least=total * LEAST_EXPECTED / units)
        for intakes in strata:
            inside = np.isin(self.intake[own], intakes)
            if not inside.any():
                return None
            weight[inside] *= sum(counts.by_intake[one] for one in intakes) / weight[inside].sum()
        return weight if total else None

    def _rows(self, label_set_ids: list[int]) -> Ints:
        return np.array([self.row.get(id, 0) for id in label_set_ids], np.intp)


def _strata(sizes: Mapping[int, int], checked: Ints, *, least: float) -> list[list[int]]:
    """Runs of intakes, each of at least `least` items or with enough checked items of its own."""
    strata: list[list[int]] = []
    run: list[int] = []
    for intake in sorted(sizes):
        run.append(intake)
        if sum(sizes[one] for one in run) >= least or np.isin(checked, run).sum() >= MIN_CHECKED:
            strata, run = [*strata, run], []
    return [*strata[:-1], [*strata[-1], *run]] if strata else [run]
