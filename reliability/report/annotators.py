"""Annotator by annotator: their labels, α without them, and what to explain to them again."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from reliability import stats
from reliability.report import Json
from reliability.stats import Figure, Study
from reliability.stats.arrays import CACHED, Floats, Ints, distinct, slices, spans, sums
from reliability.stats.pairs import paired

# α without someone is a pass over all answers. Past this many, those who differ most get one.
MAX_ANSWERS_RECOUNTED = 6_000_000
# A category is named when a person is this many items and standard errors worse on it.
MIN_DISAGREEMENTS = 3
MIN_STANDARD_ERRORS = 2
MAX_CATEGORIES = 3


def by_annotator(study: Study, categories: Study) -> list[Json]:
    """One entry for every rater code, whether or not it has answers here."""
    answers, raters = study.answers, len(study.answers.raters)
    given, (shared, agreed) = np.bincount(answers.rater, minlength=raters), np.zeros((2, raters))
    for part in answers.by_items():
        others = part.sizes.take(part.item) - 1
        cell = distinct(part.item * len(part.values) + part.value)[1]
        shared += sums(part.rater, others > 0, raters)
        agreed += sums(part.rater, (np.bincount(cell) - 1)[cell] / np.maximum(others, 1), raters)
    excess = shared * agreed.sum() / max(shared.sum(), 1) - agreed
    without = recount_without(
        lambda n: stats.alpha(answers.tally_without(n), study.distance).figure(),
        len(answers),
        shared,
        excess,
    )
    labels = count_labels(study, _labels_given(study))
    explain = [[] for _ in answers.raters] if study.has_numbers else _to_explain(categories)
    return [
        {
            "name": name,
            "answers": int(given[n]),
            "paired_items": int(shared[n]),
            "agreement": round(agreed[n].item() / shared[n].item(), 12) if shared[n] else None,
            "alpha_without": without[n].as_dict(),
            "explain": explain[n],
            "labels": labels[n],
        }
        for n, name in enumerate(answers.raters)
    ]


def against(study: Study, rater: Ints, own: Ints, other: Ints, item: Ints) -> list[Json | None]:
    """For each rater, their answers against a second one for the same item: gold, or their own."""
    answers = study.answers
    if not rater.size:
        return [None] * len(answers.raters)
    tally = paired(
        rater,
        own,
        other,
        samples=len(answers.raters),
        width=len(answers.values),
        **answers.grouping(item),
    )
    figures = (stats.percent(tally).figures(), stats.alpha(tally, study.distance).figures())
    return [
        {"items": int(items), "percent": same.as_dict(), "alpha": alpha.as_dict()}
        if items
        else None
        for items, same, alpha in zip(tally.items, *figures, strict=True)
    ]


def recount_without(
    alpha_without: Callable[[int], Figure], answers: int, shared: Floats, excess: Floats
) -> list[Figure]:
    """Return α without each rater, from how many items they share and how much they differ."""
    found = [Figure(None, reason="They share no item with anyone.")] * shared.size
    active = [n for n in np.argsort(-excess, kind="stable") if shared[n]]
    if len(active) == 2:
        return [Figure(None, reason="It takes three annotators to leave one out.")] * shared.size
    limit = max(MAX_ANSWERS_RECOUNTED // max(answers, 1), 3)
    for n in active[:limit]:
        found[n] = alpha_without(int(n))
    for n in active[limit:]:
        found[n] = Figure(None, reason=f"At this size, only the {limit} who differ most get one.")
    return found


def _labels_given(study: Study) -> Iterator[tuple[Ints, Ints]]:
    for start in range(0, len(study.answers), CACHED):
        answer, label = study.members.expand(study.answers.value[start : start + CACHED])
        yield study.answers.rater[start + answer], label


def count_labels(study: Study, uses: Iterable[tuple[Ints, Ints]]) -> list[dict[str, int]]:
    """Count each rater's uses of each label, by its name. They come as some raters and labels."""
    names = [label.name for label in study.question.labels]
    counts = np.zeros((len(study.answers.raters), len(names)), np.intp)
    for rater, label in uses:
        np.add.at(counts.ravel(), rater * len(names) + label, 1)
    used = (np.flatnonzero(row) for row in counts)
    return [
        dict(zip(map(names.__getitem__, own.tolist()), row[own].tolist(), strict=True))
        for own, row in zip(used, counts, strict=True)
    ]


def _to_explain(study: Study) -> list[list[Json]]:
    """The categories on which each person departs from the others more than they do."""
    both, more, fewer = _usage(study)
    missed, met = more + fewer, more + fewer + both
    # A disagreement counts for both sides, so the others' own share lacks it twice.
    rest_missed, rest_met = missed.sum(0) - 2 * missed, met.sum(0) - 2 * met
    overall = missed.sum(1, keepdims=True) / np.maximum(met.sum(1, keepdims=True), 1)
    # Where the others rarely meet on a category, the person's own rate stands in for theirs.
    usual = (np.maximum(rest_missed, 0) + 2 * overall) / (np.maximum(rest_met, 0) + 2)
    usual = np.clip(usual, 0.02, 0.98)
    excess = missed - usual * met
    error = np.sqrt(met * usual * (1 - usual))
    # Choosing a category far more or less often than the others shows even in a team of two.
    lopsided = abs(more - fewer) >= (MIN_STANDARD_ERRORS + 1) * np.sqrt(np.maximum(missed, 0))
    flagged = (missed >= MIN_DISAGREEMENTS) & (excess > 0)
    flagged &= (excess >= MIN_STANDARD_ERRORS * error) | lopsided
    return [
        [
            {
                "label": study.question.labels[n].name,
                "disagreed": round(missed[rater, n].item() / met[rater, n].item(), 6),
                "excess": round(excess[rater, n].item(), 6),
                "tends_to": _tendency(more[rater, n], fewer[rater, n]),
            }
            for n in sorted(np.flatnonzero(row), key=lambda n: -round(excess[rater, n], 6))
        ][:MAX_CATEGORIES]
        for rater, row in enumerate(flagged)
    ]


def _tendency(more: float, fewer: float) -> str:
    if abs(more - fewer) < (more + fewer) / 3 + 1e-9:
        return "differ"
    return "overuse" if more > fewer else "underuse"


def _usage(study: Study) -> tuple[Floats, Floats, Floats]:
    """By rater and label, in items: chosen with the others, without them, and by them alone."""
    shape = (len(study.answers.raters), len(study.question.labels))
    width = shape[1]
    chosen, both, around = np.zeros((3, shape[0] * width))
    for part in study.answers.by_items():
        answers = part.where(part.sizes.take(part.item) > 1)
        weight = 1 / np.maximum(part.sizes - 1, 1)
        answer, label = study.members.expand(answers.value)
        keys, position = distinct(answers.item[answer] * width + label)
        item, used = np.divmod(keys, width)
        uses, own = np.bincount(position), answers.rater[answer] * width + label
        share = uses * weight[item]
        np.add.at(chosen, own, 1.0)
        np.add.at(both, own, ((uses - 1) * weight[item])[position])
        np.add.at(around, own, -share[position])
        size = np.bincount(item, minlength=weight.size)
        start = np.cumsum(size) - size
        for rows in slices(len(answers), int(size.max(initial=0))):
            of = answers.item[rows]
            key = spans(start[of], size[of])
            np.add.at(
                around, np.repeat(answers.rater[rows] * width, size[of]) + used[key], share[key]
            )
    return both.reshape(shape), (chosen - both).reshape(shape), around.reshape(shape)
