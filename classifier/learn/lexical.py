"""Texts as TF-IDF vectors of words, characters and the words around a target."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from classifier.learn import Example, Floats
from classifier.learn.targets import masked

BUCKETS = 2**20
MAX_FEATURES = 250_000
CHUNK = 2_000
# Not \W, which would cut Hindi or Thai words at every vowel sign.
_SIGNS = r"!-/:-@\[-`{-~¡-¿،؟।\u2010-\u205e\u2600-\u27bf\u3001-\u303f\U0001f000-\U0001faff"
_TOKEN = re.compile(rf"[^\s{_SIGNS}]+|[{_SIGNS}]")
_CLAUSE_ENDS = frozenset(",;:.!?")
# A word counts e times less at this distance from the target, or in the next clause.
_REACH = 6
# For the blocks of `text_counts`, in order.
_BLOCK_WEIGHTS = np.array([0.8, 0.8, 1, 1, 0.75, 0.6], np.float32)
_HASHER = FeatureHasher(BUCKETS, input_type="pair", dtype=np.float32, alternate_sign=False)
_CHARACTERS = HashingVectorizer(
    analyzer="char_wb",
    ngram_range=(2, 5),
    n_features=BUCKETS,
    norm=None,
    alternate_sign=False,
    dtype=np.float32,
)


Matrix: TypeAlias = sparse.csr_array


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())


def text_counts(examples: Sequence[Example]) -> list[Matrix]:
    """Words, characters, both again by nearness to the target, its place, and its name."""
    texts, nearness = [], []
    sides: list[list[tuple[str, float]]] = []
    places: list[list[tuple[str, float]]] = []
    for example in examples:
        text, target_at = masked(example)
        words = tokens(text)
        texts.append(words)
        if target_at is None or not words:
            nearness.append([0.0] * len(words))
            sides.append([])
            places.append([])
        else:
            place = min(len(tokens(text[:target_at])), len(words) - 1)
            nearness.append(_nearness(words, place))
            sides.append(_sided_stems(words, place, nearness[-1]))
            places.append(_slots(words, place))
    # Each distinct word is cut into characters once, which is the costly part.
    numbers: dict[str, int] = {}
    columns = [numbers.setdefault(word, len(numbers)) for words in texts for word in words]
    pieces = Matrix(_CHARACTERS.transform([*numbers, ""]))
    ends = np.cumsum([0, *map(len, texts)]).astype(np.int32)

    def characters(weights: Iterable[float]) -> Matrix:
        parts = (np.fromiter(weights, np.float32), np.array(columns, np.int32), ends)
        return Matrix(parts, shape=(len(texts), pieces.shape[0])) @ pieces

    plain = [_word_counts(texts), characters([1.0] * len(columns))]
    for counts in plain:
        counts.data = 1 + np.log(counts.data)
    near = characters(weight for weights in nearness for weight in weights)
    near.indices ^= 1  # Buckets of their own, apart from the plain characters'.
    near.has_sorted_indices = False
    names = ([(f"name {word}", 1) for word in tokens(example.target)] for example in examples)
    return [*plain, near, *(Matrix(_HASHER.transform(some)) for some in (sides, places, names))]


def context_counts(examples: Sequence[Example]) -> list[Matrix]:
    """The words of the sentences before and after."""
    around = (f"{example.before[-500:]} {example.after[:500]}" for example in examples)
    return [Matrix(_HASHER.transform([(word, 1) for word in {*tokens(text)}] for text in around))]


def _word_counts(texts: Sequence[list[str]]) -> Matrix:
    terms = ([*words, *map(" ".join, pairwise(words))] for words in texts)
    return Matrix(_HASHER.transform([(term, 1) for term in some] for some in terms))


def _nearness(words: list[str], place: int) -> list[float]:
    clause = np.cumsum([word in _CLAUSE_ENDS for word in words])
    weights = np.exp(-abs(np.arange(len(words)) - place) / _REACH - abs(clause - clause[place]))
    return weights.tolist()


def _sided_stems(words: list[str], place: int, weights: list[float]) -> list[tuple[str, float]]:
    """Tells "Target beats rival" from "rival beats Target"."""
    stems = [word[:5] for word in words]
    sided = [("<" if index < place else ">") + stem for index, stem in enumerate(stems)]
    pairs = [f"{a}~{b}" for a, b in pairwise(stems)]
    return [*zip(sided, weights, strict=True), *zip(pairs, weights, strict=False)]


def _slots(words: list[str], place: int) -> list[tuple[str, float]]:
    """The words at each place next to the target, and how near it stands to either end."""
    a, b, c, _, d, e, f = ["", "", "", *words, "", "", ""][place : place + 7]
    slots = (a, b, c, d, e, f, (b, c), (c, d), (d, e), min(place, 6), min(len(words) - place, 4))
    return [(f"slot {number} {slot}", 1) for number, slot in enumerate(slots)]


class Space:
    """The TF-IDF space of some examples. It is rebuilt from them, never stored."""

    def __init__(
        self, examples: Sequence[Example], count: Callable[[Sequence[Example]], list[Matrix]]
    ) -> None:
        self._count = count
        chunks = [
            count(examples[start : start + CHUNK]) for start in range(0, len(examples), CHUNK)
        ]
        frequency = np.zeros(BUCKETS, np.int64)
        for blocks in chunks:
            frequency += np.bincount(sum(blocks[1:], blocks[0]).indices, minlength=BUCKETS)
        self._idf: Floats = (np.log((1 + len(examples)) / (1 + frequency)) + 1).astype(np.float32)
        commonest = np.argsort(-frequency, kind="stable")[:MAX_FEATURES]
        self._columns = commonest[: max(1, np.count_nonzero(frequency[commonest]))]
        # The number of examples that have each column, commonest first.
        self.frequency = frequency[self._columns]
        rows = [self._weigh(chunks.pop(0)) for _ in range(len(chunks))]
        self.vectors: Matrix = sparse.vstack(rows, format="csr")

    def transform(self, examples: Sequence[Example]) -> Matrix:
        return self._weigh(self._count(examples))

    def _weigh(self, blocks: list[Matrix]) -> Matrix:
        for block in blocks:
            block.data *= self._idf[block.indices]
        units = [normalize(b, copy=False) * w for b, w in zip(blocks, _BLOCK_WEIGHTS, strict=False)]
        # Unknown words count towards the length, so a text full of them is like no other.
        return Matrix(normalize(sum(units[1:], units[0]), copy=False))[:, self._columns]
