"""The figures of a question that takes passages, under the keys that every report has."""

from dataclasses import replace

import numpy as np

from reliability.report import Json
from reliability.report.annotators import count_labels, recount_without
from reliability.report.confusion import MAX_CONFUSIONS
from reliability.report.figures import MAX_PAIRED_ANNOTATORS, brief
from reliability.stats import Answers, Figure
from reliability.stats.arrays import Floats, Ints, distinct, neighbours, sums
from reliability.stats.passages.differences import count_confusions, sort_characters
from reliability.stats.passages.estimates import NOTHING_MARKED, Estimates
from reliability.stats.passages.study import PassageStudy

# Each pair of people is measured apart, so a passage is read once for each of its other readers.
MAX_PASSAGES_PAIRED = 2_500_000
_NOT_FOR_PASSAGES = Figure(None, reason="This figure is not defined for passages.").as_dict()
_OF_LABELS_ONLY = ("alpha_nominal", "pi", "macro_pi", "kappa", "kappa_weighted", "ac1", "ac2")
_PER_LABEL = ("alpha", "f1_exact", "f1_overlap")
# One kind of disagreement is named if it is at least this share of all.
_MOSTLY = 2 / 3


def full(study: PassageStudy) -> Json:
    """Return every figure of a study, as for the headline basis and for assisted answers."""
    found, estimates = brief(study), study.estimates
    pooled = found["alpha"] if study.is_pooled else estimates.alpha(pooled=True).figure().as_dict()
    return found | {
        "alpha_pooled": pooled,
        "alpha_any_label": estimates.alpha_any_label().figure().as_dict(),
        **dict.fromkeys(_OF_LABELS_ONLY, _NOT_FOR_PASSAGES),
        "passages": int(study.marks.sizes[study.answers.value].sum()),
        "nothing_marked": int(np.count_nonzero(study.marks.sizes[study.answers.value] == 0)),
        "disagreement": describe_disagreement(study),
        "labels": by_label(study),
        "labels_averaged": 0,
        **_by_pair(study, found),
        "levels": {},
        "disagreement_types": None,
    }


def by_label(study: PassageStudy) -> Json:
    """Return each label's figures. `count` is of passages, and `share` of the text."""
    marks, labels = study.marks, study.question.labels
    uses = np.bincount(study.answers.value, minlength=marks.owners)[marks.owner]
    count, marked = (sums(marks.label, uses * n, len(labels)) for n in (1, marks.length))
    read = max(int(study.length[study.answers.item].sum()), 1)
    unused = dict.fromkeys(_PER_LABEL, Figure(None, reason=NOTHING_MARKED).as_dict())
    figures = {
        n: {name: estimate.figure().as_dict() for name, estimate in each.items()}
        for n, each in study.estimates.by_label()
    }
    return {
        label.name: {"count": int(count[n]), "share": marked[n].item() / read}
        | (own := figures.get(n, unused))
        | {"percent": own["f1_exact"], "pi": _NOT_FOR_PASSAGES, "ac1": _NOT_FOR_PASSAGES}
        for n, label in enumerate(labels)
    }


def describe_disagreement(study: PassageStudy) -> Json | None:
    """Share out the characters that either of two people marked, and say how they mostly differ."""
    weight = study.answers.weight
    found = sort_characters(
        study.readings, np.ones(study.length.size) if weight is None else weight
    )
    if not (marked := sum(found)):
        return None
    shares = {kind: round(count / marked, 12) for kind, count in found._asdict().items()}
    where, label = shares["ends"] + shares["missed"], shares["label"]
    mostly = "where" if where > label else "label"
    if max(where, label) < _MOSTLY * (where + label):
        mostly = "both"
    return shares | {"mostly": mostly if where or label else None}


def confusions(study: PassageStudy) -> list[Json]:
    """Pairs of overlapping passages to which two people gave different labels, most first."""
    names, counts = [one.name for one in study.question.labels], count_confusions(study.readings)
    return [
        {"a": names[a], "b": names[b], "count": counts[a, b]}
        for a, b in sorted(sorted(counts), key=lambda pair: -counts[pair])[:MAX_CONFUSIONS]
    ]


def by_annotator(study: PassageStudy) -> list[Json]:
    """One entry for every rater code. Their `agreement` is overlapping F1 with the others."""
    answers, paired, readings = study.answers, study.paired, study.readings
    raters, others = len(answers.raters), answers.sizes[paired.item] - 1

    def of_others(own: Ints | Floats) -> Floats:
        return (np.bincount(paired.item, own)[paired.item] - own) / others

    count, marked = readings.marks.sizes, readings.coverage.characters
    matched = sums(readings.cells.reading, readings.cells.matched, len(paired)) / others
    terms = 2 * matched, count + of_others(count), marked, of_others(marked), others > 0
    agreed, met, own, theirs, shared = (sums(paired.rater, one, raters) for one in terms)
    excess = met * agreed.sum() / max(met.sum(), 1) - agreed
    # Sums by label and reader are recounted, which takes three times as long as answers do.
    without = recount_without(study.alpha_without, 3 * readings.cells.label.size, shared, excess)
    given = np.bincount(answers.rater, minlength=raters)
    marks = study.marks.take(answers.value)
    labels = count_labels(study, [(answers.rater[marks.owner], marks.label)])
    lengths = sums(answers.rater[marks.owner], marks.length, raters)
    return [
        {
            "name": name,
            "answers": int(given[n]),
            "paired_items": int(shared[n]),
            "agreement": _ratio(agreed[n], met[n]),
            "alpha_without": without[n].as_dict(),
            "explain": [],
            "labels": labels[n],
            "passages": sum(labels[n].values()),
            "mean_length": _ratio(lengths[n], sum(labels[n].values())),
            "marked_ratio": _ratio(own[n], theirs[n]),
        }
        for n, name in enumerate(answers.raters)
    ]


def against(
    study: PassageStudy, rater: Ints, own: Ints, other: Ints, item: Ints
) -> list[Json | None]:
    """For each rater, their answers against a second one for the same item: gold, or their own."""
    raters = len(study.answers.raters)
    if not rater.size:
        return [None] * raters
    estimates = study.compare(rater, raters, item, own, other)
    found = _of_samples(estimates, rater, pooled=estimates.readings.marks.has_overlaps)
    return [one if one["items"] else None for one in found]


def alike_in_kind(study: PassageStudy) -> PassageStudy:
    """Return a study whose parts all have the kind of α that the whole has, pooled or not."""
    return replace(study, pooled=True) if study.is_pooled else study


def _by_pair(study: PassageStudy, whole: Json) -> Json:
    """Return the `pairs` in order of their raters' codes, and among how many they are listed."""
    answers, among = _of_busiest(study)
    answers = answers.where(np.lexsort((answers.rater, answers.item)))
    steps = [*neighbours(answers.item)]
    if not steps:
        return {"pairs": [], "annotators_paired": among}
    one, other = map(np.concatenate, zip(*steps, strict=True))
    names = answers.raters
    keys, pair = distinct(answers.rater[one] * len(names) + answers.rater[other])
    if whole["annotators"] == 2:
        found = [{"items": pair.size} | {key: whole[key] for key in ("percent", *_PER_LABEL)}]
    else:
        values = answers.value[one], answers.value[other]
        estimates = study.compare(pair, keys.size, answers.item[one], *values)
        found = _of_samples(estimates, pair, pooled=study.is_pooled)
    pairs = [
        {"a": names[key // len(names)], "b": names[key % len(names)], "kappa": _NOT_FOR_PASSAGES}
        | figures
        for key, figures in zip(keys.tolist(), found, strict=True)
    ]
    return {"pairs": pairs, "annotators_paired": among}


def _of_busiest(study: PassageStudy) -> tuple[Answers, int]:
    """Return the answers of as many of the most active people as can be paired, and how many."""
    answers, size = study.paired, study.readings.marks.sizes + 1
    busiest = np.argsort(-np.bincount(answers.rater), kind="stable")
    rank, among = np.argsort(busiest)[answers.rater], MAX_PAIRED_ANNOTATORS
    while True:
        item = answers.item[keep := rank < among]
        if among <= 2 or (np.bincount(item)[item] - 1) @ size[keep] <= MAX_PASSAGES_PAIRED:
            return answers.where(keep), among
        among = max(min(among, busiest.size) * 4 // 5, 2)


def _of_samples(estimates: Estimates, sample: Ints, *, pooled: bool) -> list[Json]:
    each = estimates.alpha(pooled=pooled), estimates.f1(exact=True), estimates.f1(exact=False)
    figures = (map(Figure.as_dict, estimate.figures()) for estimate in each)
    items = np.bincount(sample, minlength=estimates.samples).tolist()
    return [
        {"items": n, "percent": exact, "alpha": alpha, "f1_exact": exact, "f1_overlap": overlap}
        for n, alpha, exact, overlap in zip(items, *figures, strict=True)
    ]


def _ratio(part: float, whole: float) -> float | None:
    return round(float(part / whole), 12) if whole else None
