"""One label of every item, corrected for a model's errors, for the user's own statistics.

It rests on the same checked items, chances and loads as the estimates of prevalence, and is
refused for the same reasons.
"""

from dataclasses import dataclass

import numpy as np
from django.db.models.functions import Coalesce

from annotation.codebook import Question
from annotation.errors import InputError
from annotation.items.chances import DRAWS
from annotation.models import Project
from annotation.words import counted
from classifier.evaluation import independent
from classifier.learn.correction import chances_of_check, corrected
from classifier.models import Predictor
from classifier.prevalence.census import is_known, known_answers
from classifier.prevalence.checked import asked_predictions
from classifier.prevalence.corpus import Corpus, read_answers
from classifier.prevalence.label_table import find_label
from classifier.prevalence.scope import ALL_ITEMS, OUT_OF_SCOPE, share_of
from classifier.training.examples import every_item
from reliability.stats.arrays import Floats, Ints, Mask
from reliability.stats.units import copy_codes, unit_codes

# With fewer, the intervals of a regression are too narrow.
ENOUGH_WITH_LABEL, ENOUGH_CLUSTERS = 10, 30
_ITEM = np.dtype(
    [
        ("id", "i8"),
        ("document", "i8"),
        ("text", "i8"),
        ("draw", "f8"),
        ("blind", "?"),
        ("known", "?"),
    ]
)


@dataclass(frozen=True)
class CorrectedLabel:
    """One entry in each array for every item, by rising id."""

    label: str
    model: Predictor | None
    item: Ints
    predicted: Floats
    # The share of the item's answers that have the label, or NaN if it was not checked.
    human: Floats
    chance: Floats
    # The items of a document share one, and so do the copies of a text.
    cluster: Ints
    # Unless shares are of all items: whether the question applies, corrected in the same way.
    applies: Floats | None

    @property
    def corrected(self) -> Floats:
        return corrected(self.predicted, self.human, self.chance)

    def cautions(self) -> list[str]:
        found = []
        if self.model is None:
            found.append("No model's labels are used, so the answers alone give the estimates.")
        if outside := int(np.count_nonzero(self.chance == 0)):
            found.append(f"{counted(outside, 'item')} had no chance of being checked or corrected.")
        sampled = ~np.isnan(self.human) & (self.chance < 1)
        rarer = min(np.count_nonzero(self.human[sampled] != end) for end in (0, 1))
        clusters = np.unique(self.cluster[sampled]).size
        if sampled.any() and (rarer < ENOUGH_WITH_LABEL or clusters < ENOUGH_CLUSTERS):
            found.append(
                f"A regression's intervals may be too narrow: it needs {ENOUGH_WITH_LABEL} checked "
                f"items with the label and as many without, in {ENOUGH_CLUSTERS} clusters."
            )
        return found


def correct_label(
    project: Project, question: Question, label_name: str, model: Predictor | None
) -> CorrectedLabel:
    """Return a label of the question, or of a coarser level of its tree, for every item."""
    level, place, name = find_label(question, label_name)
    if not project.item_count:
        raise InputError(f'The project "{project.slug}" has no items: load some first.')
    corpus = Corpus(project, question, model, read_answers(project, question), level=level)
    if reason := corpus.groups()[0].figures[place].reason:
        raise InputError(f"Labels cannot be corrected yet. {reason}")
    columns = ("id", Coalesce("document", -1), "fingerprint", "chance", "blind")
    rows = every_item(project).values_list(*columns, is_known(project, question)).order_by("id")
    items = np.fromiter(rows.iterator(5_000), _ITEM)
    ids, table = items["id"], corpus.table
    made = asked_predictions(project, model, ids)
    human, in_scope = np.full((2, ids.size), np.nan)
    human[items["known"]] = in_scope[items["known"]] = 0
    imported = independent.read(project, known_answers(project, question), "in_scope")
    for answers in (corpus.answers, imported.where(np.isin(imported.item, ids[items["known"]]))):
        starts, sizes = answers.item_runs
        at = np.searchsorted(ids, answers.item[starts])
        has = table.has[table.rows(answers.value.tolist()), place]
        for column, votes in ((human, has), (in_scope, answers.value != OUT_OF_SCOPE)):
            column[at] = np.add.reduceat(votes, starts, dtype=float) / sizes
    chance = _chances(corpus, items)
    human[chance == 0] = in_scope[chance == 0] = np.nan
    applies = None
    if share_of(project, question) != ALL_ITEMS:
        expected = made > 0 if question.ask_if else np.ones(ids.size)
        applies = corrected(expected.astype(float), in_scope, chance)
    predicted = table.has[table.rows(made.tolist()), place].astype(float)
    cluster = unit_codes(items["document"], copy_codes(items["text"])) + 1
    return CorrectedLabel(name, model, ids, predicted, human, chance, cluster, applies)


def _chances(corpus: Corpus, items: np.ndarray) -> Floats:
    """Return each item's chance of being checked, which is 1 for those with imported answers."""
    checked, ids, known = corpus.checked, items["id"], items["known"]
    draw = checked.chances(items["text"], items["draw"])
    aside: Mask = np.isin(ids, checked.item[checked.set_aside])
    sampled = np.isin(ids, checked.item) & ~aside
    chance, intake = (known | aside).astype(float), np.searchsorted(checked.intake_ends, ids)
    # A pilot's meeting takes its items out of the sample, although they were drawn.
    withdrawn = (items["text"] < items["draw"] * DRAWS) & ~items["blind"]
    for intakes in checked.strata(corpus.census.groups[""]):
        own = np.isin(intake, intakes) & ~known
        if sampled[own].any():
            columns = (one[own] for one in (draw, items["blind"], sampled, aside))
            chance[own] = chances_of_check(*columns, is_thinned=bool(withdrawn[own].any()))
    return chance
