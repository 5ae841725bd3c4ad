"""The figures of one study: overall, by level, by label and by pair of annotators."""

from functools import cache

import numpy as np

from annotation.codebook.distance import DISAGREEMENT_TYPES, disagreement_types
from reliability import stats
from reliability.report import Json
from reliability.stats import Figure, Nominal, Study
from reliability.stats.arrays import Floats, Ints, distinct, sums
from reliability.stats.pairs import Pairs, recode_pairs
from reliability.stats.passages.study import PassageStudy

# Pairs grow with the square of the team. They are listed among its most active members.
MAX_PAIRED_ANNOTATORS = 300
MAX_ANNOTATORS_PAIRED_BY_LEVEL = 12


def counts(study: Study) -> Json:
    answers = study.answers
    return {
        "items": int(np.count_nonzero(answers.sizes)),
        "annotators": int(np.count_nonzero(np.bincount(answers.rater))),
        "answers": len(answers),
        "paired_items": int(np.count_nonzero(answers.sizes > 1)),
    }


def brief(study: Study) -> Json:
    """Return the few figures with which one part of the answers is set beside another."""
    found = {
        **counts(study),
        "alpha": study.alpha().as_dict(),
        "percent": study.percent().as_dict(),
    }
    if isinstance(study, PassageStudy):
        overlap = study.f1(exact=False).as_dict()
        found |= {"pooled": study.is_pooled, "f1_exact": found["percent"], "f1_overlap": overlap}
    return found


def coefficients(study: Study) -> Json:
    answers, found = study.answers, brief(study)
    weighted = not isinstance(study.distance, Nominal)
    kappa = kappa_weighted = Figure(None, reason="Cohen's κ needs exactly two annotators.")
    if found["annotators"] == 2:
        kappa = kappa_weighted = stats.cohen_kappa(answers).figure()
        if weighted:
            kappa_weighted = stats.cohen_kappa(answers, study.distance).figure()
    ac1 = study.gwet(weighted=False)
    return found | {
        "alpha_nominal": stats.alpha(answers).figure().as_dict() if weighted else found["alpha"],
        "pi": study.pi().as_dict(),
        "kappa": kappa.as_dict(),
        "kappa_weighted": kappa_weighted.as_dict(),
        "ac1": ac1.as_dict(),
        "ac2": (study.gwet(weighted=True) if weighted else ac1).as_dict(),
    }


def full(study: Study) -> Json:
    """Return every figure of a study, as for the headline basis and for assisted answers."""
    found = coefficients(study) | by_label(study)
    levels = {name: coefficients(level) | by_label(level) for name, level in study.levels.items()}
    paired = list(levels) if found["annotators"] <= MAX_ANNOTATORS_PAIRED_BY_LEVEL else []
    for part, pairs in zip(
        (found, *map(levels.__getitem__, paired)), by_pair(study, paired), strict=True
    ):
        part["pairs"] = pairs
    return found | {"levels": levels, "disagreement_types": count_types(study)}


def by_label(study: Study) -> Json:
    labels, members = study.labels, study.members
    uses = np.bincount(study.answers.value, minlength=members.size.size)
    count = sums(members.label, np.repeat(uses, members.size), len(study.question.labels))
    return {
        "labels": {
            label.name: {
                "count": int(count[n]),
                "share": count[n].item() / max(len(study.answers), 1),
                **{name: figures[n].as_dict() for name, figures in labels.figures.items()},
            }
            for n, label in enumerate(study.question.labels)
        },
        "macro_pi": labels.macro_pi.as_dict(),
        "labels_averaged": labels.averaged,
    }


def by_pair(study: Study, levels: list[str]) -> list[list[Json]]:
    """The pairs in order of their raters' codes: for full labels, then at each of the levels."""
    answers = study.answers
    activity = np.bincount(answers.rater)
    if np.count_nonzero(activity) > MAX_PAIRED_ANNOTATORS:
        busiest = np.argsort(-activity, kind="stable")[:MAX_PAIRED_ANNOTATORS]
        answers = answers.where(np.isin(answers.rater, busiest))
    found: list[list[Json]] = [[] for _ in range(1 + len(levels))]
    for pairs in stats.pair_tallies(answers):
        found[0] += _pairs(study, pairs)
        for listed, name in zip(found[1:], levels, strict=True):
            level = study.levels[name]
            tally = recode_pairs(pairs.tally, study.codes_at(name), len(level.answers.values))
            listed += _pairs(level, Pairs(pairs.a, pairs.b, tally))
    return found


def _pairs(study: Study, pairs: Pairs) -> list[Json]:
    names, tally = study.answers.raters, pairs.tally
    estimates = (stats.percent(tally), stats.cohen_kappa(tally), stats.alpha(tally, study.distance))
    # In a crowd most pairs share few items, and so have the same few figures.
    as_dict = cache(Figure.as_dict)
    figures = (map(as_dict, estimate.figures()) for estimate in estimates)
    columns = (pairs.a.tolist(), pairs.b.tolist(), tally.items.astype(int).tolist())
    return [
        {"a": names[a], "b": names[b], "items": n, "percent": same, "kappa": kappa, "alpha": alpha}
        for a, b, n, same, kappa, alpha in zip(*columns, *figures, strict=True)
    ]


def disagreements(study: Study) -> tuple[Ints, Ints, Floats]:
    """Each two different values, and how many unordered pairs of answers to an item are those."""
    tally = study.answers.tally
    first, second = tally.cell_pairs()
    pairs = tally.count[first] * tally.count[second] * tally.item_copies[tally.item[first]]
    keys, position = distinct(tally.value[first] * tally.width + tally.value[second])
    return keys // tally.width, keys % tally.width, sums(position, pairs, keys.size)


def count_types(study: Study) -> dict[str, int] | None:
    """Count the second paper's nine types of disagreement. Sets of labels have none."""
    question, tally = study.question, study.answers.tally
    if not question.has_valence or question.multiple:
        return None
    a, b, pairs = disagreements(study)
    labelled = np.maximum(a, b) < len(question.labels)
    types = disagreement_types(question)[a[labelled], b[labelled]]
    total = sums(types, pairs[labelled], 10)
    total[3] = (tally.count * (tally.count - 1) / 2) @ tally.item_copies[tally.item]
    return {str(number): int(total[number]) for number in DISAGREEMENT_TYPES}
