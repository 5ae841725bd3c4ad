"""Agreement on passages as its definitions say it, one character and one pair at a time.

A text is its length, and for each reader a list of (start, end, label).
"""

from collections import Counter
from functools import cache
from itertools import combinations


def merged(passages):
    found = []
    for start, end, label in sorted(passages, key=lambda one: (one[2], one[0])):
        if found and found[-1][2] == label and start < found[-1][1]:
            found[-1] = (found[-1][0], max(found[-1][1], end), label)
        else:
            found.append((start, end, label))
    return found


def relabelled(texts, new_label):
    """Keep the texts with two readers, and the passages to which `new_label` gives a label."""
    return [
        (length, [merged((s, e, new_label(k)) for s, e, k in own if new_label(k)) for own in each])
        for length, readers in texts
        if len(each := [*readers.values()]) > 1
    ]


def labels_at(passages, at):
    return frozenset(label for start, end, label in passages if start <= at < end)


def disagreements(texts):
    observed, totals, squares = 0, Counter(), 0
    for length, readers in texts:
        squares += sum((end - start) ** 2 for own in readers for start, end, _ in own)
        for at in range(length):
            given = Counter(labels_at(own, at) for own in readers)
            observed += (len(readers) ** 2 - sum(n * n for n in given.values())) / (
                len(readers) - 1
            )
            totals += given
    size = totals.total()
    varied = size**2 - sum(n * n for n in totals.values())
    return observed, varied and size * varied / (size**2 - totals[frozenset()] - squares)


def alpha(texts, *new_labels):
    """uα, pooled over these ways to read the labels."""
    each = [disagreements(relabelled(texts, one)) for one in new_labels]
    expected = sum(one[1] for one in each)
    return 1 - sum(one[0] for one in each) / expected if expected else None


def only(label):
    return lambda given: given if given == label else None


def most_matches(ones, others, *, exact):
    """Try every way of matching one to one."""

    @cache
    def best(n, free):
        if n == len(ones):
            return 0
        start, end, label = ones[n]
        fitting = [
            one
            for one in free
            if (one == ones[n] if exact else one[2] == label and one[0] < end and start < one[1])
        ]
        return max([best(n + 1, free), *(1 + best(n + 1, free - {one}) for one in fitting)])

    return best(0, frozenset(others))


def f1(texts, new_label, *, exact):
    matches = passages = 0
    for _, readers in relabelled(texts, new_label):
        passages += sum(map(len, readers))
        pairs = combinations(readers, 2)
        matches += sum(2 * most_matches(*pair, exact=exact) for pair in pairs) / (len(readers) - 1)
    return matches / passages if passages else None


def kinds_of_characters(texts):
    found = Counter()
    for length, readers in relabelled(texts, lambda label: label):
        for pair in combinations(readers, 2):
            for at in range(length):
                a, b = (labels_at(own, at) for own in pair)
                if a and b:
                    found["alike" if a == b else "label"] += 1 / (len(readers) - 1)
                elif a or b:
                    own, other = pair if a else pair[::-1]
                    stretches = merged((start, end, "any") for start, end, _ in own)
                    start, end, _ = next(one for one in stretches if one[0] <= at < one[1])
                    is_met = any(s < end and start < e for s, e, _ in other)
                    found["ends" if is_met else "missed"] += 1 / (len(readers) - 1)
    return {kind: found[kind] / found.total() for kind in ("alike", "label", "ends", "missed")}
