"""A model as one more rater: against gold, against each annotator, and beside the human ceiling.

Answers are given as ids of values, and `meanings` says what each id stands for.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from annotation.codebook import LabelIds, Question
from classifier.evaluation.independent import Independent
from reliability import stats
from reliability.stats import Answers, Study, model_evidence
from reliability.stats.arrays import Ints
from reliability.stats.pairs import paired

Json = dict[str, Any]
Meanings = Mapping[int, LabelIds]

FINEST = "label"
MIN_CEILING_ITEMS = model_evidence.MIN_CEILING_ITEMS
# An annotator is compared with at most this many others on one item.
MAX_OTHERS = 10


def against_gold(
    question: Question,
    meanings: Meanings,
    *,
    gold: Ints,
    predicted: Ints,
    document: Ints,
    text: Ints,
) -> dict[str, Json]:
    """Percent agreement and α, by level. Copies of a text share their number in `text`."""
    everything = np.zeros(gold.size, np.intp)
    return {
        name: _agreement(study, everything, *_halves(study), document, text)[0]
        for name, study in _levels(question, meanings, gold, predicted).items()
    }


def against_ceiling(
    question: Question, meanings: Meanings, answers: Independent, predicted: Ints
) -> dict[str, Json]:
    """By level: the `model` against each answer, the `humans` among themselves, and the `gap`.

    Every item has two answers or more, and `predicted` has the model's for each answer's item.
    """
    study, made = with_model(question, meanings, answers, predicted)
    found = {FINEST: model_evidence.beside_ceiling(study, made)}
    for name, level in study.levels.items():
        found[name] = model_evidence.beside_ceiling(level, study.codes_at(name)[made])
    return found


def with_model(
    question: Question, meanings: Meanings, answers: Independent, predicted: Ints
) -> tuple[Study, Ints]:
    """Return a study of the answers, and the model's value code for each of its items, or -1.

    `predicted` has the model's value for each answer's item, or 0. The raters are member ids.
    """
    first, sizes = answers.item_runs
    members, rater = np.unique(answers.member, return_inverse=True)
    made = predicted[first]
    ids = np.union1d(answers.value, made[made > 0])
    coded = Answers(
        np.repeat(np.arange(first.size), sizes),
        rater,
        np.searchsorted(ids, answers.value),
        [meanings[id] for id in ids.tolist()],
        members.tolist(),
        **_grouping(answers.document[first], answers.text[first]),
    )
    study = Study.of(question, coded)
    codes = np.append(study.codes(coded.values), -1)
    return study, codes[np.where(made > 0, np.searchsorted(ids, made), -1)]


def against_annotators(
    question: Question, meanings: Meanings, answers: Independent, predicted: Ints
) -> dict[int, Json]:
    """By member id: their `items`, and by level their agreement with the `model` and `others`."""
    members, rater = np.unique(answers.member, return_inverse=True)
    document, text = answers.document, answers.text
    own, other = _with_others(answers)
    has_others = np.bincount(rater[own], minlength=members.size) > 0
    found: dict[int, Json] = {
        id: {"items": count, "levels": {}}
        for id, count in zip(members.tolist(), np.bincount(rater).tolist(), strict=True)
    }
    for name, study in _levels(question, meanings, answers.value, predicted).items():
        given, made = _halves(study)
        model = _agreement(study, rater, given, made, document, text)
        others = _agreement(study, rater[own], given[own], given[other], document[own], text[own])
        for n, entry in enumerate(found.values()):
            with_others = others[n] if has_others[n] else None
            entry["levels"][name] = {"model": model[n], "others": with_others}
    return found


def _levels(question: Question, meanings: Meanings, a: Ints, b: Ints) -> dict[str, Study]:
    """Both columns, one after the other, coded at every level from the finest."""
    ids, value = np.unique(np.concatenate([a, b]), return_inverse=True)
    rows = np.arange(value.size)
    study = Study.of(question, Answers(rows, 0 * rows, value, [meanings[id] for id in ids]))
    return {FINEST: study, **study.levels}


def _halves(study: Study) -> tuple[Ints, Ints]:
    middle = len(study.answers) // 2
    return study.answers.value[:middle], study.answers.value[middle:]


def _grouping(document: Ints, text: Ints) -> dict[str, Any]:
    """What `Answers` and `paired` take to choose the units that an interval leaves out."""
    return {"document": np.maximum(document, -1), "text": np.unique(text, return_inverse=True)[1]}


def _agreement(
    study: Study, sample: Ints, a: Ints, b: Ints, document: Ints, text: Ints
) -> list[Json]:
    if not sample.size:
        return []
    width = len(study.answers.values)
    tally = paired(
        sample, a, b, samples=int(sample.max()) + 1, width=width, **_grouping(document, text)
    )
    figures = stats.percent(tally).figures(), stats.alpha(tally, study.distance).figures()
    return [
        {"percent": percent.as_dict(), "alpha": alpha.as_dict()}
        for percent, alpha in zip(*figures, strict=True)
    ]


def _with_others(answers: Independent) -> tuple[Ints, Ints]:
    """Pairs of places in `answers`: each answer, with the others of its item."""
    starts, sizes = answers.item_runs
    start, size = np.repeat(starts, sizes), np.repeat(sizes, sizes)
    own, step = np.nonzero(size[:, None] > np.arange(1, MAX_OTHERS + 1))
    return own, start[own] + (own - start[own] + step + 1) % size[own]
