"""What the report says of a question that takes a number: its values, and how far they differ."""

import math

import numpy as np

from reliability.report import Json
from reliability.report.figures import disagreements
from reliability.stats import Study
from reliability.stats.arrays import Floats, sums
from reliability.stats.distances import just_over

MAX_RANGES, MAX_LIMITS = 12, 6


def describe_numbers(study: Study) -> Json | None:
    """Return the spread of the answers and of their differences, or None without answers."""
    if not len(study.answers):
        return None
    values = np.array(study.answers.values, float)
    given = np.sort(values[study.answers.value])
    is_whole = bool((given == given.round()).all())
    return {
        "min": given[0].item(),
        "median": np.median(given).item(),
        "max": given[-1].item(),
        "mean": _tidy(given.mean()),
        "sd": _tidy(given.std(ddof=1)) if given.size > 1 else None,
        "is_whole": is_whole,
        "ranges": _count_ranges(given, is_whole=is_whole),
        **_count_differences(study, values),
    }


def compare_annotators(study: Study) -> list[Json]:
    """Return each rater's mean, and by how much they exceed the others on the items they share."""
    answers, raters = study.answers, len(study.answers.raters)
    number = np.array(answers.values, float)[answers.value]
    others = answers.sizes[answers.item] - 1
    theirs = (np.bincount(answers.item, number)[answers.item] - number) / np.maximum(others, 1)

    def mean_of(amount: Floats, counted: Floats) -> list[float | None]:
        totals, sizes = (
            sums(answers.rater, terms, raters) for terms in (amount * counted, counted)
        )
        return [_tidy(total / n) if n else None for total, n in zip(totals, sizes, strict=True)]

    means = mean_of(number, np.ones(number.size)), mean_of(number - theirs, (others > 0) * 1.0)
    return [{"mean": mean, "offset": offset} for mean, offset in zip(*means, strict=True)]


def _count_ranges(given: Floats, *, is_whole: bool) -> list[Json]:
    """Count sorted numbers in ranges of one round width. The last takes the outliers above it."""
    low, high = np.quantile(given, [0.01, 0.99], method="nearest").tolist()
    width = (high - low or given[-1] - given[0] or 1) / (MAX_RANGES - 2)
    step = _round_up(max(width, float(is_whole), abs(high) * 1e-9, 1e-12))
    inner = range(math.floor(low / step) + 1, math.floor(high / step + 1e-9) + 1)
    edges = [edge for n in inner if given[0] < (edge := _tidy(n * step)) <= given[-1]]
    counts = np.diff([0, *np.searchsorted(given, edges), given.size]).tolist()
    return [
        {"from": start, "below": end, "count": count}
        for start, end, count in zip([given[0].item(), *edges], [*edges, None], counts, strict=True)
    ]


def _count_differences(study: Study, values: Floats) -> Json:
    """Count the unordered pairs of answers to one item that are further apart than some limits."""
    a, b, pairs = disagreements(study)
    apart, sizes = abs(values[a] - values[b]), study.answers.sizes
    total = int((sizes * (sizes - 1) // 2).sum())
    limits = [0.0]
    if apart.size:
        typical = np.geomspace(np.quantile(apart, 0.1), apart.max(), MAX_LIMITS)
        limits += sorted({_round_up(limit / 2) for limit in typical.tolist()})
    counted = [(limit, int(pairs[apart > just_over(limit)].sum())) for limit in limits]
    # Of the limits that the same pairs are over, the highest says most.
    highest = {count: limit for limit, count in counted[1:] if 0 < count < counted[0][1]}
    rows = [(limit, count) for count, limit in highest.items()]
    return {
        "pairs": total,
        "mean_difference": _tidy(float(apart @ pairs) / total) if total else None,
        "differences": [{"apart": limit, "count": n} for limit, n in counted[:1] + rows if n],
    }


def _round_up(amount: float) -> float:
    """Return the least of 1, 2 and 5 times a power of ten that is not below the amount."""
    power = 10.0 ** math.floor(math.log10(max(amount, 1e-300)))
    return next((_tidy(n * power) for n in (1, 2, 5) if _tidy(n * power) >= amount), 10 * power)


def _tidy(number: float) -> float:
    """Drop the last digits, which depend on the order of the rows."""
    return float(f"{number:.12g}") + 0.0
