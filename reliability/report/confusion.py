"""Which labels are taken for each other, and what merging two of them would do to α."""

from dataclasses import replace

import numpy as np

from annotation.codebook import Node, Question
from reliability.report import Json
from reliability.report.figures import disagreements
from reliability.stats import Study
from reliability.stats.arrays import Floats, Ints, distinct, slices, spans, sums

MAX_CONFUSIONS = 2_000
MAX_MERGES = 6


def confusions(study: Study) -> list[Json]:
    """Pairs of answers in which one has label a but not b and the other b but not a, most first."""
    if study.has_numbers:
        return []
    first, second, pairs = disagreements(study)
    names = [label.name for label in study.question.labels]
    width = len(names)
    kinds: list[Ints] = [np.zeros(0, np.intp)]
    totals: list[Floats] = [np.zeros(0)]
    for rows in slices(pairs.size, int(study.members.size.max(initial=1)) ** 2):
        row, a = _only(study, first[rows], second[rows])
        other_row, b = _only(study, second[rows], first[rows])
        size = np.bincount(other_row, minlength=rows.stop - rows.start)
        a, b = np.repeat(a, size[row]), b[spans((np.cumsum(size) - size)[row], size[row])]
        keys, position = distinct(np.minimum(a, b) * width + np.maximum(a, b))
        kinds.append(keys)
        totals.append(sums(position, np.repeat(pairs[rows][row], size[row]), keys.size))
    keys, position = distinct(np.concatenate(kinds))
    total = sums(position, np.concatenate(totals), keys.size)
    return [
        {"a": names[keys[n] // width], "b": names[keys[n] % width], "count": int(total[n])}
        for n in np.argsort(-total, kind="stable")[:MAX_CONFUSIONS]
    ]


def merges(study: Study, confused: list[Json]) -> list[Json]:
    """α with each of the most confused pairs of categories merged, as the codebook would."""
    question = study.question
    if len(categories := {label.node.name: label.node for label in question.labels}) < 3:
        return []
    found = []
    for pair in confused[:MAX_MERGES]:
        merged = _merged(question, keep=categories[pair["a"]], drop=categories[pair["b"]])
        found.append(pair | {"alpha": study.alpha_under(merged).as_dict()})
    return found


def _merged(question: Question, *, keep: Node, drop: Node) -> Question:
    # The other way round would leave valences unknown.
    if keep.valence and not drop.valence:
        keep, drop = drop, keep

    def change(node: Node) -> Node:
        if node is drop:
            return replace(node, merged_into=keep.id)
        return replace(node, children=tuple(map(change, node.children))) if node.children else node

    return replace(question, nodes=tuple(map(change, question.nodes)))


def _only(study: Study, value: Ints, other: Ints) -> tuple[Ints, Ints]:
    row, label = study.members.expand(value)
    lacking = ~study.members.holds(other[row], label)
    return row[lacking], label[lacking]
