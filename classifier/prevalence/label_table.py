"""Which labels each stored value of a question stands for, at one level of its tree."""

from collections.abc import Iterable, Mapping

import numpy as np

from annotation.answers.values import stored_labels
from annotation.codebook import CANNOT_TELL, Label, LabelIds, Question
from annotation.codebook.levels import levels
from annotation.codebook.question import category_id
from annotation.errors import InputError
from annotation.formats.headers import listing
from annotation.models import Project
from classifier.learn.scores import indicators
from reliability.stats.arrays import Floats, Ints


def labels_at(question: Question, level: str) -> tuple[Label, ...]:
    """Return the labels of one level of a tree, or for an empty name, the question's own."""
    coarser = levels(question)
    if level and level not in coarser:
        raise InputError(f"The level is one of: {', '.join(['label', *coarser])}.", field="level")
    return (coarser[level].question if level else question).labels


def names_at_all_levels(question: Question) -> list[str]:
    shown = (label.name for _, level in _finest_first(question) for label in level.labels)
    return list(dict.fromkeys(shown))


def _finest_first(question: Question) -> list[tuple[str, Question]]:
    coarser = [(name, level.question) for name, level in levels(question).items()]
    return [("", question), *sorted(coarser, key=lambda level: -len(level[1].labels))]


def find_label(question: Question, name: str) -> tuple[str, int, str]:
    """Return the finest level that has a label of this name, its place there, and its spelling."""
    if not name.strip():
        known = listing([label.name for label in question.labels])
        raise InputError(f"Name the label to correct: one of {known}.", field="label")
    for level, shown in _finest_first(question):
        if shown.has(name) and (label := shown.find(name)).id in shown.position:
            return level, shown.position[label.id], label.name
    question.find(name)
    raise InputError(f'"{name[:60]}" is not a label in use.', field="label")


class LabelTable:
    """Values × labels. The first row is for no value, and for "cannot tell".

    `offered` is the question as those who gave the values saw it.
    """

    def __init__(self, project: Project, question: Question, level: str, offered: Question) -> None:
        stored = stored_labels(project, question)
        answers = {id: labels for id, labels in stored.items() if labels != CANNOT_TELL}
        self._row = {id: row for row, id in enumerate(answers, 1)}
        shown, place = question, {id: id for id in question.position}
        if level:
            shown, place = levels(question)[level].question, levels(question)[level].coarse_id
        rows: list[LabelIds] = [(), *answers.values()]
        self.has = indicators(
            shown, [tuple(place[id] for id in ids if id in place) for ids in rows]
        )
        # The labels that an answer without a valence may or may not stand for.
        left_open = (_with_each_valence(question, {*ids} - place.keys()) for ids in rows)
        self.may_have = indicators(shown, [tuple(place[id] for id in ids) for ids in left_open])
        kept = (one.id for one in offered.labels if category_id(one.id) in question.categories)
        nodes = {question.label(id).node.id for id in kept}
        on_offer = tuple(place[one.id] for one in question.labels if one.node.id in nodes)
        self.was_offered = indicators(shown, [on_offer])[0]

    def is_answer(self, value_id: int) -> bool:
        return value_id in self._row

    def rows(self, value_ids: Iterable[int]) -> Ints:
        return np.array([self._row.get(id, 0) for id in value_ids], np.intp)

    def totals(self, by_value: Mapping[int, float]) -> Floats:
        """Return, for each label, the sum of these counts over the values that have it."""
        return np.array(list(by_value.values()), float) @ self.has[self.rows(by_value)]


def _with_each_valence(question: Question, unknown: set[int]) -> list[int]:
    nodes = {question.unknown_labels[id].node.id for id in unknown}
    return [label.id for label in question.labels if label.node.id in nodes] if nodes else []
