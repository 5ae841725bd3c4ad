"""Turns the experts' scores into calibrated probabilities, with weights set by held-out gold."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from scipy import optimize, sparse, special

from annotation.codebook import Question
from annotation.codebook.levels import levels
from classifier.learn import Flags, Floats, precise

EXPERTS = ("words", "meaning", "neighbours", "definitions", "context")
# Where each weight starts, and stays while there is little gold. A term that starts at 0 is used
# only if it predicts held-out gold better.
START = {"words": 1.5, "meaning": 1.5, "neighbours": 0.2, "definitions": 1.0, "fine-tuned": 0.5}
DEFINITION_SCALE = 6
MAX_CELLS = 400_000
NEVER = -40.0
# Products of scores get weights of their own only with this few labels and this much gold.
FEW_LABELS, MUCH_GOLD = 6, 1_000


def grouping(question: Question, level_name: str) -> Floats:
    """A table of score columns × the level's labels, with a 1 where the first is in the second."""
    level = levels(question)[level_name]
    table = np.zeros((len(question.labels) + 1, len(level.question.labels)), np.float32)
    for row, label in enumerate(question.labels):
        table[row, level.question.position[level.coarse_id[label.id]]] = 1
    return table


def offered(question: Question) -> Flags:
    """The score columns that may be suggested."""
    return np.array([*(not label.node.retired for label in question.labels), question.allow_none])


class Terms:
    """The evidence for each label, from the experts' scores and from how training labels go."""

    def __init__(self, question: Question, gold: Flags, extra: Sequence[str] = ()) -> None:
        # The names of an `Evidence`, whose scores follow those of the experts.
        self.extra = tuple(extra)
        self.multiple = question.multiple
        self.offered = offered(question)
        share = min(0.5, (1.5 if self.multiple else 1) / gold.shape[1])
        self.prior = ((gold.sum(axis=0) + 2 * share) / (len(gold) + 2)).astype(np.float32)
        self._groups = {name: grouping(question, name) for name in levels(question)}
        self._interacts = gold.shape[1] <= FEW_LABELS and len(gold) >= MUCH_GOLD
        self.names = [*EXPERTS, *extra, *self._groups]
        if self.multiple:
            self.names += ["co-occurrence", "none first"]
            marked = sparse.csr_array(gold, dtype=float)
            self._pairs, self._size = marked.T @ marked, len(gold)

    @property
    def base(self) -> Floats:
        odds = special.logit(self.prior) if self.multiple else np.log(self.prior)
        return np.where(self.offered, odds, np.float32(NEVER))

    def of(self, scores: Floats) -> Floats:
        """From experts × items × labels to terms × items × labels."""
        terms = [*_evidence(scores[: len(EXPERTS)], self.prior), *scores[len(EXPERTS) :]]
        definitions = EXPERTS.index("definitions")
        terms[definitions] = DEFINITION_SCALE * scores[definitions]
        # A linear model's score for a group is the sum of its labels' scores, so a rare label
        # gains from every example of its category, its factor and its valence.
        linear = (scores[0] + scores[1]) / 2
        terms += [_evidence(linear @ g, self.prior @ g) @ g.T for g in self._groups.values()]
        if self.multiple:
            own = _evidence(linear, self.prior)
            against_none = np.zeros_like(own)
            against_none[:, :-1] = -own[:, -1:]
            terms += [self._together(own), against_none]
        return np.stack(terms)

    def _together(self, evidence: Floats) -> Floats:
        """Multiply by the correlations between different labels, whose table is never built."""
        counts, prior, spread = self._pairs.diagonal(), precise(self.prior), _spread(self.prior)
        scaled = evidence / spread
        excess = counts - self._size * prior
        total = scaled @ self._pairs - np.outer(scaled @ counts, prior)
        total -= np.outer(scaled @ prior, excess)
        total -= scaled * (counts - counts * prior - prior * excess)
        return (total / (spread * (self._size + 20))).astype(evidence.dtype, copy=False)

    def products(self, scores: Floats) -> Floats:
        """Items × products of the linear scores: strong signs both ways need not mean neutral."""
        if not self._interacts:
            return np.zeros((scores.shape[1], 0), np.float32)
        linear = np.c_[scores[0], scores[1], np.ones(scores.shape[1], np.float32)]
        first, second = np.triu_indices(linear.shape[1])
        return linear[:, first[:-1]] * linear[:, second[:-1]]


def _spread(prior: Floats) -> Floats:
    return np.sqrt(np.maximum(prior * (1 - prior), 0.002))


def _evidence(change: Floats, prior: Floats) -> Floats:
    """A change in a label's share, made comparable between rare and common labels."""
    scaled = change / _spread(prior)
    # The inverse hyperbolic sine. NumPy's own is several times slower.
    size = abs(scaled).astype(np.float32)
    return np.copysign(np.log(size + np.sqrt(size * size + 1)), scaled)


@dataclass(frozen=True, eq=False)
class Blend:
    weights: Floats  # of each term
    slopes: Floats  # of each label, as is the next
    offsets: Floats
    interactions: Floats  # products × labels

    def probabilities(self, terms: Terms, scores: Floats) -> Floats:
        scores = precise(scores)
        evidence = np.tensordot(self.weights, terms.of(scores), 1)
        odds = terms.base + self.slopes * evidence + self.offsets
        odds += terms.products(scores) @ self.interactions
        return _squash(odds, terms.multiple).astype(np.float32)


def _squash(odds: Floats, multiple: bool) -> Floats:
    return special.expit(odds) if multiple else special.softmax(odds, axis=1)


def fit(terms: Terms, scores: Floats, gold: Flags) -> Blend:
    """Logistic regression on held-out scores, pulled towards START, with no negative weight."""
    count, columns, base = len(terms.names), gold.shape[1], terms.base
    usable = np.flatnonzero(~(gold & ~terms.offered).any(axis=1))
    usable = usable[:: 1 + len(usable) * columns // MAX_CELLS]
    gold, scores = gold[usable], scores[:, usable]
    evidence, products = terms.of(scores), terms.products(scores)
    sizes = [count, columns, columns, products.shape[1] * columns]
    start, pull, toll = np.repeat([[0, 1, 0, 0], [6, 20, 4, 1], [0.0, 0, 0, 0]], sizes, axis=1)
    start[:count] = [START.get(name, 0) for name in terms.names]
    # A term that starts at 0 must beat the noise of its own gradient to be used at all.
    spread = _spread(terms.prior)
    noise = np.sqrt(np.einsum("tnl,tnl,l->t", evidence, evidence, spread**2))
    toll[:count] = np.where(start[:count] == 0, noise, 0)
    # In these units the parameters are about equally stiff, so the search needs few steps.
    per_label = np.sqrt(len(gold)) * spread
    per_product = np.outer(np.linalg.norm(products, axis=0), spread).ravel()
    unit = np.sqrt(np.r_[noise, per_label, per_label, per_product] ** 2 + pull)

    places = [slice(*ends) for ends in pairwise([0, *accumulate(sizes)])]
    # With little gold, the search's time goes on the number of NumPy's calls.
    flat = evidence.reshape(count, -1)

    def unpack(values: np.ndarray) -> list[Floats]:
        *first, last = (values[place].astype(np.float32) for place in places)
        return [*first, last.reshape(-1, columns)]

    def cost(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        values = scaled / unit
        weights, slopes, offsets, interactions = unpack(values)
        total = (weights @ flat).reshape(gold.shape)
        odds = base + offsets + slopes * total
        if interactions.size:
            odds += products @ interactions
        chances = _squash(odds, terms.multiple)
        error = chances - gold
        right = 1 - abs(error) if terms.multiple else chances[gold]
        loss = -np.log(np.maximum(right, 1e-12)).sum(dtype=float)
        gradient = np.concatenate(
            [
                flat @ (error * slopes).ravel(),
                (error * total).sum(axis=0),
                error.sum(axis=0),
                (products.T @ error).ravel(),
            ]
        )
        moved = values - start
        return loss + pull @ moved**2 / 2 + toll @ values, (gradient + pull * moved + toll) / unit

    lowest = np.repeat([0, 0, -np.inf, -np.inf], sizes)
    found = optimize.minimize(
        cost,
        start * unit,
        jac=True,
        method="L-BFGS-B",
        bounds=optimize.Bounds(lowest, np.inf),
        options={"maxiter": 100, "ftol": 1e-6},
    )
    return Blend(*unpack(found.x / unit))
