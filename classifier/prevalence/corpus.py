"""Joining the blind sample to the corpus's counts, for the whole of it or for each group."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db.models import Q

from annotation import label_sets
from annotation.codebook import LabelIds, Question
from annotation.db import sql
from annotation.items.sample import repeated_texts
from annotation.models import Project
from classifier.evaluation import independent
from classifier.learn.scores import indicators
from classifier.models import Predictor
from classifier.predictions.prediction_rows import label_sets_of
from classifier.prevalence.census import Counts, group_of, take_census
from classifier.prevalence.frames import read_frame
from classifier.training.examples import BATCH
from reliability.stats import Figure
from reliability.stats.arrays import Floats, Ints, spans
from reliability.stats.prevalence import MIN_CHECKED, Sample, estimate, too_little
from reliability.stats.samples import NEGLIGIBLE, UNEVEN, Frame, places, speaks_for
from reliability.stats.units import copy_codes

NO_SAMPLE = "There is no blind sample to check the corpus against."
NOT_REACHED = "Some loads have no checked blind item yet, so the sample does not speak for them."
ONLY_SOME_IMPORTED = "Imported answers speak only for their own items, and the rest need checking."
NO_VALENCE = "Some answers were given before this label took a valence: code them again."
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
    project: Project,
    model: Predictor | None,
    by: str = "",
    *,
    raw_counts: bool = True,
    only: Q | None = None,
) -> list[Group]:
    """The largest groups, by name. Without `by` there is one, the whole corpus.

    The model must have labelled every item.
    """
    answers = independent.read(project, independent.blind_answers(project).filter(only or Q()))
    labels = len(project.codebook.question().labels)
    no_sample = None if answers.item_count or _has_blind_items(project) else NO_SAMPLE
    is_early = answers.item_count < MIN_CHECKED and not raw_counts
    if not project.item_count or (is_early and not _has_imported_answers(project)):
        reason = no_sample or too_little(answers.document[answers.item_runs[0]], 1)
        return [Group("", project.item_count, 0, None, [Figure(None, reason=reason)] * labels)]

    census = take_census(project, model, by)
    checked = _Checked(project, model, answers, census.intake_ends, no_sample)
    frame = read_frame(project, Q(blind=True))
    checked_by_group = _indices_by_group(project, by, checked.item)
    due_by_group = _indices_by_group(project, by, frame.item) if frame else {}
    largest = sorted(census.groups, key=lambda name: (-census.groups[name].items, name))
    found = []
    for name in sorted(largest[: max(1, min(MAX_GROUPS, MAX_CELLS // labels))]):
        counts, own = census.groups[name], np.array(checked_by_group.get(name, ()), np.intp)
        due = frame and frame.where(np.array(due_by_group.get(name, ()), np.intp))
        raw = checked.totals(counts.predicted + counts.known_predicted).astype(int).tolist()
        figures = checked.figures(own, counts, due)
        found.append(Group(name, counts.items, own.size, raw if model else None, figures))
    return found


def _has_blind_items(project: Project) -> bool:
    return bool(project.blind_share) and project.items.filter(blind=True).exists()


def _has_imported_answers(project: Project) -> bool:
    return independent.answers_of(project).filter(imported=True).exists()


def _indices_by_group(project: Project, by: str, item_ids: Ints) -> dict[str, list[int]]:
    if not by:
        return {"": list(range(item_ids.size))}
    indices: dict[str, list[int]] = {}
    for index, (name,) in enumerate(_columns(project, item_ids, group_of(by), missing=("",))):
        indices.setdefault(name, []).append(index)
    return indices


def _columns(
    project: Project, item_ids: Ints, *columns: Any, missing: tuple[Any, ...]
) -> Iterator[Sequence[Any]]:
    """Read these columns of each item in turn. One that was deleted meanwhile is `missing`."""
    for start in range(0, item_ids.size, BATCH):
        ids = item_ids[start : start + BATCH].tolist()
        rows = project.stored_items.filter(id__in=sql.listed(ids)).values_list("id", *columns)
        found = {row[0]: row[1:] for row in rows}
        yield from (found.get(id, missing) for id in ids)


class _Checked:
    """The checked items, with one entry each in `item`, `document`, `place`, `text` and so on."""

    def __init__(
        self,
        project: Project,
        model: Predictor | None,
        answers: independent.Independent,
        intake_ends: list[int],
        no_sample: str | None,
    ) -> None:
        self.starts, self.sizes = answers.item_runs
        self.item, self.document = answers.item[self.starts], answers.document[self.starts]
        stored = _columns(project, self.item, "position", "fingerprint", missing=(0, -1))
        position, self.text = np.fromiter(stored, (np.int64, 2)).T
        self.place = places(self.item, self.document, position)
        repeated = repeated_texts(project)
        self.shortfall = no_sample or repeated.shortfall
        drawn = zip(self.text.tolist(), answers.chance[self.starts].tolist(), strict=True)
        self.chance = np.array([repeated.checked_share.get(text) or own for text, own in drawn])
        self.intake_ends, self.intake = intake_ends, np.searchsorted(intake_ends, self.item)
        made = label_sets_of(model, self.item) if model else {}
        meanings = label_sets.answers(project)
        # Label sets × labels. The first row is for an item with no prediction.
        question, rows = project.codebook.question(), [(), *meanings.values()]
        self.table = indicators(
            question, [tuple(filter(question.position.__contains__, ids)) for ids in rows]
        )
        # The same, for the labels that an answer without a valence may or may not stand for.
        self.undecided = indicators(question, [_left_open(question, ids) for ids in rows])
        self.row = {id: row for row, id in enumerate(meanings, 1)}
        self.given = self._rows(answers.label_set.tolist())
        self.predicted = self._rows([made.get(id, 0) for id in self.item.tolist()])

    def totals(self, by_label_set: Mapping[int, float]) -> Floats:
        return (
            np.array(list(by_label_set.values()), float)
            @ self.table[self._rows(list(by_label_set))]
        )

    def figures(self, own: Ints, counts: Counts, due: Frame | None) -> list[Figure]:
        """The share of each label in one group, whose checked items have the indices `own`."""
        given = self.given[spans(self.starts[own], self.sizes[own])]
        used = np.union1d(given, self._rows(list(counts.known_answers)))
        pairs = zip(
            self._of_all_items(own, counts, due), self.undecided[used].any(axis=0), strict=True
        )
        return [
            Figure(None, reason=figure.reason or NO_VALENCE) if is_open else figure
            for figure, is_open in pairs
        ]

    def _of_all_items(self, own: Ints, counts: Counts, due: Frame | None) -> list[Figure]:
        """Join the estimate for items in the draw to the count of those with imported answers."""
        drawn = self._of_drawn_items(own, counts, due)
        if not counts.known_answers:
            return drawn
        known = self.totals(counts.known_answers) / sum(counts.known_answers.values())
        share = counts.predicted.total() / counts.items
        if not drawn[0].reason:
            bounds = np.array([figure[:3] for figure in drawn])
        elif share <= NEGLIGIBLE:
            # The few items without answers may have the label or not.
            bounds = np.array([(rate, 0, 1) for rate in known])
        else:
            return [Figure(None, reason=f"{ONLY_SOME_IMPORTED} {drawn[0].reason}")] * len(drawn)
        return [Figure(*row) for row in (share * bounds + (1 - share) * known[:, None]).tolist()]

    def _of_drawn_items(self, own: Ints, counts: Counts, due: Frame | None) -> list[Figure]:
        """Estimate the shares among the items that have no imported answers."""
        labels, drawn_from = self.table.shape[1], counts.predicted.total()
        document, text = self.document[own], copy_codes(self.text[own])
        units = np.unique(document).size
        document_share = min(units / counts.documents, 1) if counts.documents else 0
        if reason := self.shortfall or too_little(document, document_share, text):
            return [Figure(None, reason=reason)] * labels
        least = drawn_from * LEAST_EXPECTED / units
        strata = _strata(counts.by_intake, self.intake[own], least=least)
        weight = self._weights(own, counts, strata)
        if weight is None or (due and not self._is_spread(own, due, strata)):
            return [Figure(None, reason=NOT_REACHED if weight is None else UNEVEN)] * labels

        raw_shares, sizes = self.totals(counts.predicted) / drawn_from, self.sizes[own]
        given = self.given[spans(self.starts[own], sizes)]
        figures, step = [], max(1, 5 * MAX_CELLS // given.size)
        for some in (slice(at, at + step) for at in range(0, labels, step)):
            table = self.table[:, some]
            votes = np.add.reduceat(table[given], np.cumsum(sizes) - sizes, dtype=float)
            sample = Sample(votes / sizes[:, None], weight, document, document_share)
            sample = replace(
                sample, predicted=table[self.predicted[own]], text=text, chance=self.chance[own]
            )
            figures += estimate(sample, raw_shares[some])
        return figures

    def _is_spread(self, own: Ints, due: Frame, strata: list[list[int]]) -> bool:
        """Loads are weighted by their size, so it is enough if the work is even within each."""
        place, due_intake = self.place[own], np.searchsorted(self.intake_ends, due.item)
        return speaks_for(place, due) or all(
            speaks_for(place[np.isin(self.intake[own], one)], due.where(np.isin(due_intake, one)))
            for one in strata
        )

    def _weights(self, own: Ints, counts: Counts, strata: list[list[int]]) -> Floats | None:
        """The inverse of each chance, scaled so that every load counts by its size.

        None if a load that should have checked items by now has none.
        """
        total, weight = counts.predicted.total(), 1 / self.chance[own]
        for intakes in strata:
            inside = np.isin(self.intake[own], intakes)
            if not inside.any():
                return None
            weight[inside] *= sum(counts.by_intake[one] for one in intakes) / weight[inside].sum()
        return weight if total else None

    def _rows(self, label_set_ids: list[int]) -> Ints:
        return np.array([self.row.get(id, 0) for id in label_set_ids], np.intp)


def _left_open(question: Question, answer: LabelIds) -> LabelIds:
    nodes = {question.unknown_labels[id].node.id for id in answer if id in question.unknown_labels}
    return tuple(label.id for label in question.labels if label.node.id in nodes) if nodes else ()


def _strata(sizes: Mapping[int, int], checked: Ints, *, least: float) -> list[list[int]]:
    """Runs of intakes, each of at least `least` items or with enough checked items of its own."""
    strata: list[list[int]] = []
    run: list[int] = []
    for intake in sorted(sizes):
        run.append(intake)
        if sum(sizes[one] for one in run) >= least or np.isin(checked, run).sum() >= MIN_CHECKED:
            strata, run = [*strata, run], []
    return [*strata[:-1], [*strata[-1], *run]] if strata else [run]
