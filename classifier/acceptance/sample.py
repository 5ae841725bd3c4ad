"""The independent answers on which a model's confidence is calibrated."""

from typing import NamedTuple

import numpy as np
from django.db.models import F, Q

from annotation.answers.values import stored_labels, uncertain_value_ids
from annotation.codebook import LabelIds, Question
from annotation.db import sql
from annotation.models import Project
from classifier.acceptance.bounds import Checked
from classifier.acceptance.candidates import usable_predictions
from classifier.evaluation import independent
from classifier.evaluation.independent import Independent
from classifier.evaluation.revisions import find_revision
from classifier.llm.provenance import shaping_item_ids
from classifier.models import Predictor
from classifier.prevalence.census import find_intake_ends
from classifier.prevalence.frames import read_frame
from classifier.prevalence.scope import OUT_OF_SCOPE, chances_to_answer
from classifier.training.examples import BATCH
from reliability.stats.arrays import Floats, Ints
from reliability.stats.samples import speaks_for


class Sample(NamedTuple):
    checked: Checked
    # Selects the predictions for loads that have no checked item. It cannot speak for those.
    unreached: Q
    is_spread: bool
    # The share of pairs of answers to these items that differ. None if no item has two.
    people_differ: float | None
    # The version of the codebook before which answers are left out, if any are.
    revised_in: int | None


def read_sample(model: Predictor, other: Predictor | None, *, imported: bool) -> Sample:
    """Hold the model against the blind sample, less what shaped its prompt or predates a revision.

    `imported` takes in imported answers too, as if their items had been drawn at random.
    """
    project, question = model.project, model.asked
    answers = _read_answers(project, question, Q(), imported=imported)
    left_out = np.array(shaping_item_ids(model), np.intp)
    if revision := find_revision(project, question):
        since = _read_answers(project, question, revision.since, imported=imported)
        answers, left_out = since, np.union1d(left_out, np.setdiff1d(answers.item, since.item))
    answers = answers.where(~np.isin(answers.item, left_out))
    made = {
        item: said
        for batch in sql.batches(np.unique(answers.item).tolist(), BATCH)
        for item, *said in usable_predictions(model, other)
        .filter(item__in=sql.listed(batch))
        .values_list("item", "value", "sureness")
    }
    answers = answers.where(np.isin(answers.item, np.array([*made], np.intp)))
    starts, sizes = answers.item_runs
    items, of_item = answers.item[starts], np.repeat(np.arange(starts.size), sizes)

    # After a merge, two stored values can be the same.
    numbers: dict[LabelIds, int] = {}
    labels = stored_labels(project, question).items()
    same = {id: numbers.setdefault(one, len(numbers)) for id, one in labels}
    same[OUT_OF_SCOPE] = len(numbers)
    said = np.array([same[id] for id in answers.value.tolist()], np.intp)
    predicted = np.array([same[made[item][0]] for item in items.tolist()], np.intp)
    error = np.bincount(of_item, said != predicted[of_item], starts.size) / sizes
    confidence = np.array([made[item][1] for item in items.tolist()], float)

    weight: Floats = np.ones(items.size)
    unreached, is_spread = Q(pk__in=[]), True
    if not imported:
        weight, unreached = _weigh(project, answers, left_out)
        frame = read_frame(project, Q(blind=True))
        is_spread = not frame or speaks_for(frame.place[np.isin(frame.item, items)], frame)
    kept = weight > 0
    checked = Checked(confidence[kept], error[kept], weight[kept], answers.text[starts][kept])
    differ = _share_that_differs(of_item, said, sizes)
    return Sample(checked, unreached, is_spread, differ, revision.version if revision else None)


def _read_answers(project: Project, question: Question, only: Q, *, imported: bool) -> Independent:
    """Read the answers of those who were asked the question.

    Where they left it empty or could not tell, the value is `OUT_OF_SCOPE`: any label is wrong.
    """
    if imported:
        given = chances_to_answer(project, question, "blind", "imported")
    else:
        given = chances_to_answer(project, question, "blind").filter(item__chance__gt=0)
    asked = given.alias(latest=F("answer__value"), at=F("answer__changed_at")).filter(
        Q(answer__measured__isnull=False) | Q(latest=None, at__isnull=False)
    )
    answers = independent.read(project, asked.filter(only), "in_scope")
    return answers.where(~np.isin(answers.value, uncertain_value_ids(project, question)))


def _weigh(project: Project, answers: Independent, left_out: Ints) -> tuple[Floats, Q]:
    """Return how many items outside the blind sample each checked one stands for.

    Later loads have had less of their sample answered. Those with none are selected too.
    """
    ends, starts = find_intake_ends(project), answers.item_runs[0]
    blind = project.items.filter(blind=True).values_list("id", "answer_count")
    ids, answer_counts = np.fromiter(blind.iterator(5_000), (np.intp, 2)).T
    intake, count = np.searchsorted(ends, ids), len(ends) + 1
    done = np.bincount(intake, (answer_counts > 0) & ~np.isin(ids, left_out), count)
    scale = np.bincount(intake, minlength=count) / np.maximum(done, 1)
    chance, own = answers.chance[starts], np.searchsorted(ends, answers.item[starts])
    weight = (1 - chance) / chance * scale[own]
    unreached, edges = Q(pk__in=[]), [0, *ends, project.last_item_id]
    for number in np.flatnonzero(np.bincount(own, weight, count) == 0).tolist():
        unreached |= Q(item__gt=edges[number], item__lte=edges[number + 1])
    return weight, unreached


def _share_that_differs(item: Ints, said: Ints, sizes: Ints) -> float | None:
    if not (pairs := int((sizes * (sizes - 1)).sum())):
        return None
    alike = np.unique(item * (said.max() + 1) + said, return_counts=True)[1]
    return 1 - int((alike * (alike - 1)).sum()) / pairs
