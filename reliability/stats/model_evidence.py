"""All that the answers say about whether a model can stand in for a person, as plain JSON.

A model's labels are given as `made`: its value code for each item code, or -1 where it has none.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from reliability.stats.alt_test import duels, scale_numbers
from reliability.stats.answers import Answers
from reliability.stats.arrays import Floats, Ints, distinct, sums
from reliability.stats.coefficients import alpha, difference, percent
from reliability.stats.intervals import Estimate, first_reason
from reliability.stats.study import Study

Json = dict[str, Any]

MIN_CEILING_ITEMS = 10
MIN_LABEL_ITEMS = 5
FEW_WITH_LABEL = f"No interval: annotators gave the label to fewer than {MIN_LABEL_ITEMS} items."
_RUN = re.compile(r"[ _-]\(?run[ _-]?\d+\)?$", re.IGNORECASE)


def without_run(name: str) -> str:
    """Return the name that the repeated runs of one model share.

    >>> without_run("gpt run 2"), without_run("gpt (run 3)"), without_run("gpt-4")
    ('gpt', 'gpt', 'gpt-4')
    """
    return _RUN.sub("", name)


def weigh_model(study: Study, made: Ints) -> tuple[Json, dict[int, Json]]:
    """Return the evidence on a model, and by rater code, each tested annotator's duels.

    The baseline is a model that always gives the commonest answer.
    """
    answers = study.answers
    is_paired, is_labelled = answers.sizes > 1, made >= 0
    shared = study.where((is_paired & is_labelled)[answers.item])
    items = int(np.count_nonzero(shared.answers.sizes))
    has_ceiling = items >= MIN_CEILING_ITEMS
    scored = shared if has_ceiling else study.where(is_labelled[answers.item])
    commonest = int(np.bincount(shared.answers.value, minlength=1).argmax())
    baseline = duels(shared, np.full(made.size, commonest))
    evidence = {
        "items": items,
        "unlabelled": int(np.count_nonzero(is_paired & ~is_labelled)),
        "annotator_count": int(np.unique(shared.answers.rater).size),
        "documents": shared.answers.documents,
        "scoring": "accuracy" if scale_numbers(study) is None else "rmse",
        "commonest": _in_words(study, commonest) if items else None,
        "scored_items": int(np.count_nonzero(scored.answers.sizes)),
        **beside_ceiling(scored, made),
        "labels": label_scores(scored, made, has_ceiling=has_ceiling),
    }
    if not has_ceiling:
        evidence |= {"humans": None, "gap": None}
    fought = duels(shared, made)
    return evidence, {n: {"model": fought[n], "baseline": baseline[n]} for n in fought}


def beside_ceiling(study: Study, made: Ints) -> Json:
    """Return agreement and α of the `model` with each answer, among `humans`, and their `gap`."""
    humans = study.answers
    count = len(humans)
    # Each answer and the prediction make an item; those of one text are left out together.
    text = np.unique(humans.units(by_document=False), return_inverse=True)[1]
    humans = replace(humans, text=text, weight=None)
    model = Answers(
        np.tile(np.arange(count), 2),
        np.repeat([0, 1], count),
        np.concatenate([humans.value, made[humans.item]]),
        humans.values,
        **humans.grouping(humans.item),
    )
    measures: dict[str, Callable[..., Estimate]] = {
        "percent": percent,
        "alpha": partial(alpha, distance=study.distance),
    }
    return {
        "model": {key: how(model).figure().as_dict() for key, how in measures.items()},
        "humans": {key: how(humans).figure().as_dict() for key, how in measures.items()},
        "gap": {key: difference(how, model, humans).as_dict() for key, how in measures.items()},
    }


def stability(study: Study) -> Json | None:
    """Return how far repeated runs agree, given as a study's raters. None if none was repeated."""
    answers = study.answers
    repeated = answers.sizes > 1
    if not repeated.any():
        return None
    return {
        "runs": int(answers.sizes.max()),
        "items": int(np.count_nonzero(repeated)),
        "percent": study.percent().as_dict(),
        "alpha": study.alpha().as_dict(),
    }


def label_scores(study: Study, made: Ints, *, has_ceiling: bool) -> list[Json]:
    """Return, for each label in use, the model's scores against the answers beside people's F1.

    People's F1 is that of each answer against the others on its item. Every item counts once.
    """
    answers, labels = study.answers, study.question.labels
    answered = np.flatnonzero(answers.sizes)
    of_answer, given = study.members.expand(answers.value)
    of_item, predicted = study.members.expand(made[answered])
    if not given.size + predicted.size:
        return []
    # A cell is a label and an item to which somebody gave it.
    items = np.concatenate([answers.item[of_answer], answered[of_item]])
    span = answers.sizes.size
    keys, cell = distinct(np.concatenate([given, predicted]).astype(np.int64) * span + items)
    label, item = np.divmod(keys, span)
    yes, said = (np.bincount(part, minlength=keys.size) for part in np.split(cell, [given.size]))
    size = answers.sizes[item]
    share = yes / size
    terms: list[Floats] = [
        share,
        1.0 * said,
        said * share,
        share * (yes - 1) / np.maximum(size - 1, 1),
    ]
    totals = np.array([sums(label, term, len(labels)) for term in terms])
    carried = sums(label, yes > 0, len(labels))
    gaps = _f1_gaps(answers, label, item, terms, totals, carried).figures()
    with np.errstate(all="ignore"):
        columns = {"precision": totals[2] / totals[1], "recall": totals[2] / totals[0]}
    columns["f1"], columns["human_f1"] = _f1(totals)
    if not has_ceiling:
        columns["human_f1"] = np.full(len(labels), np.nan)
    return [
        {"name": labels[n].name, "items": int(carried[n]), "predicted": int(totals[1, n])}
        | {key: None if np.isnan(one[n]) else one[n].item() for key, one in columns.items()}
        | {"gap": gaps[n].as_dict() if has_ceiling else None}
        for n in np.unique(label).tolist()
    ]


def _f1(totals: Floats) -> tuple[Floats, Floats]:
    """Return the model's F1 and people's, from sums of the terms in `label_scores`."""
    given, predicted, right, shared = totals.round(9)
    with np.errstate(all="ignore"):
        return 2 * right / (given + predicted), shared / given


def _f1_gaps(
    answers: Answers,
    label: Ints,
    item: Ints,
    terms: Sequence[Floats],
    totals: Floats,
    carried: Floats,
) -> Estimate:
    """Return the model's F1 less people's, for each label and without each unit."""
    unit = np.unique(answers.units(answers.by_document), return_inverse=True)[1]
    span, labels = int(unit.max()) + 1, carried.size
    keys, cell = distinct(label * span + unit[item])
    of_unit = keys // span
    without = totals[:, of_unit] - np.array([sums(cell, term, keys.size) for term in terms])
    value = np.subtract(*_f1(totals))
    # Leaving out a unit that lacks the label changes nothing, so all those are one entry.
    lacking = np.unique(unit[answers.item]).size - np.bincount(of_unit, minlength=labels)
    return Estimate(
        value,
        first_reason((carried < MIN_LABEL_ITEMS, FEW_WITH_LABEL)),
        np.concatenate([np.subtract(*_f1(without)), value]),
        np.concatenate([of_unit, np.arange(labels)]),
        np.concatenate([np.ones(keys.size), lacking]),
        floor=-np.inf,
    )


def _in_words(study: Study, code: int) -> str:
    value = study.answers.values[code]
    return f"{value:g}" if study.has_numbers else study.question.format(value)
