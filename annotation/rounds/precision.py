"""How wide the interval of α is likely to be, before anyone has answered."""

import math

from annotation.codebook import Codebook, Question

ASSUMED_ALPHA = 0.7
# Of a long list, a pilot meets only the commoner labels.
_MOST_LABELS = 10


def expected_interval(
    items: int, people: int, labels: int, alpha: float = ASSUMED_ALPHA
) -> tuple[float, float]:
    """Return the typical 95% interval of α when `people` each answer the same `items`.

    Each person gives an item's true label with chance √α, and otherwise guesses. Labels follow
    Zipf's law: the second is half as common as the first, the third a third. The variance is that
    of an item's influence on α, and the interval is on Fisher's z scale, like the report's.

    >>> [round(end, 2) for end in expected_interval(100, 2, 2)]
    [0.52, 0.82]
    """
    shares = [1 / rank for rank in range(1, labels + 1)]
    shares = [share / sum(shares) for share in shares]
    skill, by_chance = math.sqrt(alpha), sum(share**2 for share in shares)
    pull, pairs = 2 * (1 - alpha), people * (people - 1) / 2
    # The influence is the mean over pairs of answers x, y of [x = y] - pull (p[x] + p[y]) / 2.
    mean = square = 0.0
    for true, weight in enumerate(shares):
        given = [(1 - skill) * share + skill * (n == true) for n, share in enumerate(shares)]
        scores = [
            [(x == y) - pull * (a + b) / 2 for y, b in enumerate(shares)]
            for x, a in enumerate(shares)
        ]
        of_one = [_average(row, given) for row in scores]
        centre = _average(of_one, given)
        one = _average([score**2 for score in of_one], given) - centre**2
        both = _average([_average([s**2 for s in row], given) for row in scores], given) - centre**2
        mean += weight * centre
        square += weight * (centre**2 + (2 * (people - 2) * one + both) / pairs)
    degrees = max(items - 1, 1)
    error = math.sqrt((square - mean**2) / degrees) / (1 - by_chance)
    # Student's t, by the first terms of its series.
    margin = (1.96 + 2.37 / degrees + 2.82 / degrees**2) * error / (1 - alpha**2)
    return math.tanh(math.atanh(alpha) - margin), math.tanh(math.atanh(alpha) + margin)


def count_choices(codebook: Codebook) -> int:
    """Return the number of labels to reckon with: that of the question which has fewest."""
    return min(map(_choices, codebook.in_use))


def _choices(question: Question) -> int:
    if question.kind != "labels":
        return _MOST_LABELS
    # Sets of labels overlap by chance, as the labels of a short list do.
    return min(max(len(question.choices), 2), 3 if question.multiple else _MOST_LABELS)


def _average(values: list[float], weights: list[float]) -> float:
    return sum(value * weight for value, weight in zip(values, weights, strict=True))
