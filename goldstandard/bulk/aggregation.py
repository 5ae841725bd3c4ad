"""One answer from several: by majority, or by a model of each annotator's reliability.

The model is that of Dawid and Skene (1979), fitted by EM, with each annotator's confusion matrix
shrunk towards what their overall accuracy and the team's usual mistakes imply. Without that, 81
labels would need thousands of answers from each person. Label sets get one yes/no model a label.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotation.codebook import LabelIds, Value

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

# The weights of the priors, in answers: for a person's accuracy; for a label's; for each cell of
# the team's mistakes, and of a person's; and for each label's prevalence. With less, one odd
# answer explains itself, and small studies come out overconfident.
PERSON_PRIOR = 30
LABEL_PRIOR = 200
MISTAKE_PRIOR = 10
CELL_PRIOR = 50
PREVALENCE_PRIOR = 3
MAX_STEPS = 50
# The most answers × labels in memory at once. A larger study is fitted on a sample of its items.
MAX_CELLS = 4_000_000
MAX_FITTED_ANSWERS = 200_000
# A tied vote is settled only if the model puts one side at these odds, and has some way of
# telling who is right: a third annotator, or this many items that a curator has decided.
CLEAR_ODDS = 2
MIN_KNOWN = 20


class Votes(NamedTuple):
    """One entry per answer, sorted by item. Items and annotators are numbered from 0."""

    item: Integers
    annotator: Integers
    choice: Integers


class Winners(NamedTuple):
    """One entry per item. A tie still has a choice, but it must not be proposed."""

    choice: Integers
    confidence: Floats
    tied: NDArray[np.bool_]


Method = Callable[[Votes, Integers], Winners]


def aggregate(
    method: Method,
    votes: Votes,
    answers: Sequence[Value],
    *,
    multiple: bool,
    known: Mapping[int, int] | None = None,
) -> tuple[Sequence[Value], Floats, NDArray[np.bool_]]:
    """Return each item's answer, the confidence in it, and whether it is a tie.

    Choices index `answers`, and so do the values of `known`: the items that a curator decided.
    """
    truth = np.full(votes.item[-1] + 1, -1)
    for item, choice in (known or {}).items():
        truth[item] = choice
    if not multiple:
        choices, confidence, tied = method(votes, truth)
        return [answers[choice] for choice in choices.tolist()], confidence, tied

    sets = [one for one in answers if isinstance(one, tuple)]
    chosen: list[LabelIds] = [()] * len(truth)
    confidence, tied = np.ones(len(truth)), np.zeros(len(truth), bool)
    # A share of the votes is as low as its closest label's; chances multiply.
    combine = np.minimum if method is majority else np.multiply
    for label in sorted({label for answer in sets for label in answer}):
        has = np.array([label in answer for answer in sets], np.int64)
        yes = method(votes._replace(choice=has[votes.choice]), np.where(truth < 0, -1, has[truth]))
        for item in np.flatnonzero(yes.choice).tolist():
            chosen[item] += (label,)
        confidence, tied = combine(confidence, yes.confidence), tied | yes.tied
    # Three people with three labels outvote each other, but none of them said "none applies".
    said_none = np.bincount(votes.item, np.array([not one for one in answers])[votes.choice]) > 0
    return chosen, confidence, tied | (~said_none & np.array([not one for one in chosen]))


def majority(votes: Votes, known: Integers) -> Winners:
    """Choose the commonest answer. The confidence is its share of the votes."""
    width = votes.choice.max() + 1
    cells, counts = np.unique(votes.item * width + votes.choice, return_counts=True)
    item, choice = np.divmod(cells, width)
    starts = _starts(item)
    most = np.maximum.reduceat(counts, starts)
    leads = counts == most[item]
    winner = choice[leads][_starts(item[leads])]
    return Winners(winner, most / np.bincount(votes.item), np.bincount(item, leads) > 1)


def dawid_skene(votes: Votes, known: Integers) -> Winners:
    """Choose the likeliest answer that someone gave. The confidence is its posterior chance."""
    labels = np.union1d(votes.choice, known[known >= 0])
    if len(labels) == 1:
        return majority(votes, known)
    votes = votes._replace(choice=np.searchsorted(labels, votes.choice))
    known = np.where(known < 0, -1, np.searchsorted(labels, known))
    model = _Model(votes, len(labels))
    model.fit(*_sample(votes, known, min(MAX_FITTED_ANSWERS, MAX_CELLS // len(labels))))

    parts = []
    for part in _in_parts(votes, MAX_CELLS // len(labels)):
        given = np.zeros((part.item[-1] + 1, len(labels)))
        given[part.item, part.choice] = model.posterior(part)[part.item, part.choice]
        second, first = np.partition(given, -2, axis=1)[:, -2:].T
        parts.append((given.argmax(axis=1), first, first < CLEAR_ODDS * second))
    choice, confidence, close = map(np.concatenate, zip(*parts, strict=True))
    can_tell = votes.annotator.max() >= 2 or (known >= 0).sum() >= MIN_KNOWN
    return Winners(labels[choice], confidence, majority(votes, known).tied & (close | ~can_tell))


METHODS: dict[str, Method] = {"majority": majority, "dawid_skene": dawid_skene}


class _Model:
    """Keeps a column of a confusion matrix only for each (annotator, label) that occurs."""

    def __init__(self, votes: Votes, size: int) -> None:
        self.size, self.annotators = size, votes.annotator.max() + 1
        self.columns = np.unique(votes.annotator * size + votes.choice)
        self.who, self.said = np.divmod(self.columns, size)

    def fit(self, votes: Votes, known: Integers) -> None:
        belief = np.zeros((len(known), self.size))
        np.add.at(belief, (votes.item, votes.choice), 1 / np.bincount(votes.item)[votes.item])
        column = self._column(votes)
        order = np.argsort(column, kind="stable")
        starts = _starts(column[order])
        counts = np.zeros((len(self.columns), self.size))
        for _ in range(MAX_STEPS):
            belief[known >= 0] = np.eye(self.size)[known[known >= 0]]
            counts[column[order][starts]] = np.add.reduceat(belief[votes.item[order]], starts)
            self._update(counts, belief.sum(axis=0))
            before, belief = belief, self.posterior(votes)
            if np.abs(belief - before)[known < 0].max(initial=0) < 0.002:
                break

    def posterior(self, votes: Votes) -> Floats:
        evidence = np.add.reduceat(self.log_confusion[self._column(votes)], _starts(votes.item))
        evidence += self.log_prior
        chance = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        return chance / chance.sum(axis=1, keepdims=True)

    def _column(self, votes: Votes) -> Integers:
        return np.searchsorted(self.columns, votes.annotator * self.size + votes.choice)

    def _update(self, counts: Floats, prevalence: Floats) -> None:
        """`counts[column, truth]` is how often that annotator said that label of that truth."""
        team, met = np.zeros((self.size, self.size)), np.zeros((self.annotators, self.size))
        np.add.at(team, self.said, counts)
        np.add.at(met, self.who, counts)
        hits = np.diag(team).copy()
        overall = (hits.sum() + 2) / (team.sum() + 3)
        by_label = (hits + LABEL_PRIOR * overall) / (team.sum(axis=0) + LABEL_PRIOR)

        # A person errs some multiple of what the team would on the same labels.
        right = self.said[:, None] == np.arange(self.size)
        errors = np.bincount(self.who, (counts * ~right).sum(axis=1), self.annotators)
        prior = PERSON_PRIOR * (1 - overall)
        multiple = (errors + prior) / (met @ (1 - by_label) + prior)
        error = np.clip(multiple[:, None] * (1 - by_label), 0.002, 1 - 1 / self.size)[self.who]

        mistakes = (team + MISTAKE_PRIOR) * (1 - np.eye(self.size))
        mistakes /= mistakes.sum(axis=0)
        expected = np.where(right, 1 - error, error * mistakes[self.said])
        weight = CELL_PRIOR * self.size
        confusion = (counts + weight * expected) / (met[self.who] + weight)
        self.log_confusion, self.log_prior = (
            np.log(confusion),
            np.log(prevalence + PREVALENCE_PRIOR),
        )


def _starts(sorted_values: Integers) -> Integers:
    return np.flatnonzero(np.diff(sorted_values, prepend=-1))


def _sample(votes: Votes, known: Integers, most: int) -> tuple[Votes, Integers]:
    kept = np.random.default_rng(0).random(len(known)) < most / len(votes.item)
    chosen = kept[votes.item]
    item = (np.cumsum(kept) - 1)[votes.item[chosen]]
    return Votes(item, votes.annotator[chosen], votes.choice[chosen]), known[kept]


def _in_parts(votes: Votes, size: int) -> Iterator[Votes]:
    cuts = np.unique(np.searchsorted(votes.item, votes.item[size::size]))
    for item, *rest in zip(*(np.split(array, cuts[cuts > 0]) for array in votes), strict=True):
        yield Votes(item - item[0], *rest)
