"""The checked blind items, and how they are joined to the corpus's counts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from annotation.db import sql
from annotation.items.sample import repeated_texts
from annotation.models import Project
from classifier.evaluation import independent
from classifier.evaluation.independent import Independent
from classifier.evaluation.language_models import shaped_prompt
from classifier.learn.prevalence import estimate_within
from classifier.models import Predictor
from classifier.predictions.reader import not_ruled_out, predicted_values
from classifier.predictions.sources import companions
from classifier.prevalence.census import Counts
from classifier.prevalence.label_table import LabelTable
from classifier.prevalence.scope import OUT_OF_SCOPE
from classifier.training.examples import BATCH
from reliability.stats import Figure
from reliability.stats.arrays import Floats, Ints, spans
from reliability.stats.prevalence import MIN_CHECKED, Sample, estimate, too_little
from reliability.stats.samples import NEGLIGIBLE, UNEVEN, Frame, places, speaks_for
from reliability.stats.units import copy_codes

NOT_REACHED = "Some loads have no checked blind item yet, so the sample does not speak for them."
ONLY_SOME_IMPORTED = "Imported answers speak only for their own items, and the rest need checking."
NO_VALENCE = "Some answers were given before this label took a valence: code them again."
NEW_LABEL = "Some items were checked before this label existed: code them again."
# A load is weighted by itself once a sample in proportion would hold this many of its items.
LEAST_EXPECTED = 5
MAX_CELLS = 200_000
_EVERY_ITEM = Figure(1, 1, 1)


def read_columns(
    project: Project, item_ids: Ints, *columns: Any, missing: tuple[Any, ...]
) -> Iterator[Sequence[Any]]:
    """Read these columns of each item in turn. One that was deleted meanwhile is `missing`."""
    for start in range(0, item_ids.size, BATCH):
        ids = item_ids[start : start + BATCH].tolist()
        rows = project.stored_items.filter(id__in=sql.listed(ids)).values_list("id", *columns)
        found = {row[0]: row[1:] for row in rows}
        yield from (found.get(id, missing) for id in ids)


def asked_predictions(project: Project, model: Predictor | None, item_ids: Ints) -> Ints:
    """Return the model's value for each item, or 0 where it has none or its filter rules it out."""
    if model is None:
        return np.zeros(item_ids.size, np.intp)
    asked = not_ruled_out(project, model.asked, companions(project, model), item="item")
    return independent.for_each(item_ids, predicted_values(model, item_ids.tolist(), asked))


class CheckedItems:
    """The checked items, with one entry each in `item`, `document`, `place`, `text` and so on."""

    def __init__(
        self,
        project: Project,
        model: Predictor | None,
        answers: Independent,
        intake_ends: list[int],
        no_sample: str | None,
    ) -> None:
        self.starts, self.sizes = answers.item_runs
        self.item, self.document = answers.item[self.starts], answers.document[self.starts]
        stored = read_columns(project, self.item, "position", "fingerprint", missing=(0, -1))
        position, self.text = np.fromiter(stored, (np.int64, 2)).T
        self.place = places(self.item, self.document, position)
        repeated = repeated_texts(project)
        self.shortfall = no_sample or repeated.shortfall
        self._common_texts = repeated.checked_share
        self.chance = self.chances(self.text, answers.chance[self.starts])
        # A prompt does too well on the items that it was tuned on, so those stand only for
        # themselves. A text that is always checked does so already.
        is_common = np.isin(self.text, [*self._common_texts])
        self.set_aside = shaped_prompt(model, self.item) & ~is_common
        self.intake_ends, self.intake = intake_ends, np.searchsorted(intake_ends, self.item)
        # The value of each answer, and the share of each item's answers that are in scope.
        self.given = answers.value
        of_item = np.repeat(np.arange(self.item.size), self.sizes)
        self.in_scope = np.bincount(of_item, self.given != OUT_OF_SCOPE) / self.sizes
        self.predicted = asked_predictions(project, model, self.item)

    def chances(self, text: Ints, stored: Floats) -> Floats:
        """Return the chances of being blind of any items, from their texts and stored chances."""
        drawn = zip(text.tolist(), stored.tolist(), strict=True)
        return np.array([self._common_texts.get(one) or own for one, own in drawn], float)

    def strata(self, counts: Counts) -> list[list[int]]:
        """Return the runs of intakes that are weighted by themselves in the whole corpus."""
        return self._strata(*self._without_set_aside(np.arange(self.item.size), counts))

    def labelled_share(self, counts: Counts) -> tuple[float, Figure]:
        """Return the share of the corpus that has a prediction, and the sample's estimate of it."""
        own, counts = self._without_set_aside(np.arange(self.item.size), counts)
        share = 1 - counts.predicted[0] / max(counts.predicted.total(), 1)
        sample = self._sample(own, counts, self._strata(own, counts))
        if sample is None:
            return share, Figure(None, reason=NOT_REACHED)
        return share, estimate(replace(sample, checked=1.0 * (self.predicted[own, None] > 0)))[0]

    def figures(
        self, table: LabelTable, own: Ints, counts: Counts, due: Frame | None
    ) -> list[Figure]:
        """Return the share of each label in a group whose checked items have the indices `own`."""
        given = np.unique(self.given[spans(self.starts[own], self.sizes[own])]).tolist()
        left_open = table.may_have[table.rows([*given, *counts.known_answers])].any(axis=0)
        doubts = np.select([np.ravel(left_open), ~table.was_offered], [NO_VALENCE, NEW_LABEL], "")
        pairs = zip(self._of_all_items(table, own, counts, due), doubts.tolist(), strict=True)
        return [
            Figure(None, reason=figure.reason or doubt) if doubt else figure
            for figure, doubt in pairs
        ]

    def _of_all_items(
        self, table: LabelTable, own: Ints, counts: Counts, due: Frame | None
    ) -> list[Figure]:
        """Join the estimate for items in the draw to the count of those with imported answers."""
        cause = f"{ONLY_SOME_IMPORTED} " * bool(counts.known_answers)
        sampled, counts = self._without_set_aside(own, counts)
        drawn, in_scope = self._of_drawn_items(table, sampled, counts, due, done=own)
        answered = sum(n for id, n in counts.known_answers.items() if id != OUT_OF_SCOPE)
        if not answered:
            return drawn
        known = table.totals(counts.known_answers) / answered
        # The drawn items' share of those in scope: its estimate, and the ends of its interval.
        sizes = counts.predicted.total() * np.array(in_scope[:3], float)
        share = (sizes / (sizes + answered))[:, None, None]
        if not drawn[0].reason:
            bounds = np.array([figure[:3] for figure in drawn])
        elif share.max() <= NEGLIGIBLE:
            # The few items without answers may have the label or not.
            bounds = np.array([(rate, 0, 1) for rate in known])
        else:
            return [Figure(None, reason=f"{cause}{drawn[0].reason}")] * len(drawn)
        joined = share * bounds + (1 - share) * known[:, None]
        ends = np.c_[joined[0, :, 0], joined[..., 1].min(axis=0), joined[..., 2].max(axis=0)]
        return [Figure(*row) for row in ends.tolist()]

    def _without_set_aside(self, own: Ints, counts: Counts) -> tuple[Ints, Counts]:
        """Return a group's sample and counts, with the items set aside moved to the known ones."""
        aside = own[self.set_aside[own]]
        if not aside.size:
            return own, counts
        predicted, answers = Counter(self.predicted[aside].tolist()), counts.known_answers.copy()
        sizes = self.sizes[aside]
        given = self.given[spans(self.starts[aside], sizes)].tolist()
        for value, size in zip(given, np.repeat(sizes, sizes).tolist(), strict=True):
            answers[value] += 1 / size
        return own[~self.set_aside[own]], replace(
            counts,
            by_intake=counts.by_intake - Counter(self.intake[aside].tolist()),
            predicted=counts.predicted - predicted,
            known_predicted=counts.known_predicted + predicted,
            known_answers=answers,
        )

    def _strata(self, own: Ints, counts: Counts) -> list[list[int]]:
        units = max(np.unique(self.document[own]).size, 1)
        least = counts.predicted.total() * LEAST_EXPECTED / units
        return _runs_of_intakes(counts.by_intake, self.intake[own], least=least)

    def _document_share(self, own: Ints, counts: Counts) -> float:
        units = np.unique(self.document[own]).size
        return min(units / counts.documents, 1) if counts.documents else 0

    def _sample(self, own: Ints, counts: Counts, strata: list[list[int]]) -> Sample | None:
        """Return these items as a sample of which are in scope. None if it has missed a load."""
        weight = self._weights(own, counts, strata)
        if weight is None:
            return None
        share = self._document_share(own, counts)
        sample = Sample(self.in_scope[own, None], weight, self.document[own], share)
        return replace(sample, text=copy_codes(self.text[own]), chance=self.chance[own])

    def _of_drawn_items(
        self, table: LabelTable, own: Ints, counts: Counts, due: Frame | None, *, done: Ints
    ) -> tuple[list[Figure], Figure]:
        """Estimate each label's share of the drawn items in scope, and how many of them are.

        `done` are the items of the sample `own` and those that were set aside from it.
        """
        labels, drawn_from = table.has.shape[1], counts.predicted.total()
        in_scope, document_share = self.in_scope[own], self._document_share(own, counts)
        usable = own[in_scope > 0]
        too_few = too_little(self.document[usable], document_share, copy_codes(self.text[usable]))
        if reason := self.shortfall or too_few:
            return [Figure(None, reason=reason)] * labels, _EVERY_ITEM
        strata = self._strata(own, counts)
        sample = self._sample(own, counts, strata)
        if sample is None or (due and not self._is_spread(done, due, strata)):
            reason = NOT_REACHED if sample is None else UNEVEN
            return [Figure(None, reason=reason)] * labels, _EVERY_ITEM

        raw_shares, sizes = table.totals(counts.predicted) / drawn_from, self.sizes[own]
        given = table.rows(self.given[spans(self.starts[own], sizes)].tolist())
        predicted = table.rows(self.predicted[own].tolist())
        answered = np.maximum(np.rint(sizes * in_scope), 1)[:, None]
        figures, step = [], max(1, 5 * MAX_CELLS // given.size)
        for some in (slice(at, at + step) for at in range(0, labels, step)):
            has = table.has[:, some]
            votes = np.add.reduceat(has[given], np.cumsum(sizes) - sizes, dtype=float)
            of_labels = replace(sample, checked=votes / answered, predicted=has[predicted])
            figures += estimate_within(of_labels, raw_shares[some], in_scope)
        return figures, _EVERY_ITEM if in_scope.min() == 1 else estimate(sample)[0]

    def _is_spread(self, own: Ints, due: Frame, strata: list[list[int]]) -> bool:
        """Tell whether the work is even overall or, as loads are weighted by size, within each."""
        place, due_intake = self.place[own], np.searchsorted(self.intake_ends, due.item)
        return speaks_for(place, due) or all(
            speaks_for(place[np.isin(self.intake[own], one)], due.where(np.isin(due_intake, one)))
            for one in strata
        )

    def _weights(self, own: Ints, counts: Counts, strata: list[list[int]]) -> Floats | None:
        """Return the inverse of each chance, scaled so that every load counts by its size.

        None if a load that should have checked items by now has none.
        """
        total, weight = counts.predicted.total(), 1 / self.chance[own]
        for intakes in strata:
            inside = np.isin(self.intake[own], intakes)
            if not inside.any():
                return None
            weight[inside] *= sum(counts.by_intake[one] for one in intakes) / weight[inside].sum()
        return weight if total else None


def _runs_of_intakes(sizes: Mapping[int, int], checked: Ints, *, least: float) -> list[list[int]]:
    """Return runs of intakes, each of at least `least` items or with enough checked items."""
    strata: list[list[int]] = []
    run: list[int] = []
    for intake in sorted(sizes):
        run.append(intake)
        if sum(sizes[one] for one in run) >= least or np.isin(checked, run).sum() >= MIN_CHECKED:
            strata, run = [*strata, run], []
    return [*strata[:-1], [*strata[-1], *run]] if strata else [run]
