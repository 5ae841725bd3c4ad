"""Texts as TF-IDF vectors of words, characters and the words around a target."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from annotation.text_batches import text_batches
from classifier.learn import Example
from classifier.learn.targets import mentions, nearest_of

BUCKETS = 2**20
MAX_FEATURES = 250_000
CHUNK, CHUNK_CHARACTERS = 2_000, 1_000_000
CONTEXT_CHARACTERS = 500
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


def chunks_of(examples: Iterable[Example]) -> Iterator[list[Example]]:
    """Yield the examples in lists whose features fit in memory, however long the texts are."""
    return text_batches(examples, CHUNK, CHUNK_CHARACTERS)


def read_length(example: Example) -> int:
    """The number of characters that are read, which masking and normalising can multiply."""
    read = (mentions(example)[0], example.target, *context_of(example))
    return sum(len(unicodedata.normalize("NFKC", text)) for text in read)


def context_of(example: Example) -> tuple[str, str]:
    """The parts of the texts before and after that a model reads."""
    return example.before[-CONTEXT_CHARACTERS:], example.after[:CONTEXT_CHARACTERS]


def text_counts(examples: Sequence[Example]) -> list[Matrix]:
    """Words, characters, both again by nearness to the target, its place, and its name."""
    texts, nearness = [], []
    sides: list[list[tuple[str, float]]] = []
    places: list[list[tuple[str, float]]] = []
    for example in examples:
        text, target_at = mentions(example)
        words = tokens(text)
        texts.append(words)
        if not target_at or not words:
            nearness.append([0.0] * len(words))
            sides.append([])
            places.append([])
        else:
            gaps = (len(tokens(text[start:end])) for start, end in pairwise([0, *target_at]))
            found = [min(place, len(words) - 1) for place in accumulate(gaps)]
            nearest = nearest_of(found, len(words))
            nearness.append(_nearness(words, nearest))
            sides.append(_sided_stems(words, nearest.tolist(), nearness[-1]))
            places.append(_slots(words, found[0]))
    # Each distinct word is cut into characters once, which is the costly part.
    numbers: dict[str, int] = {}
    columns = [numbers.setdefault(word, len(numbers)) for words in texts for word in words]
    pieces = Matrix(_CHARACTERS.transform([*numbers, ""]))
    # A product needs room for every column, so it is taken over the buckets that occur.
    buckets, narrow = np.unique(pieces.indices, return_inverse=True)
    pieces = Matrix((pieces.data, narrow, pieces.indptr), shape=(len(numbers) + 1, len(buckets)))
    ends = np.cumsum([0, *map(len, texts)])

    def characters(weights: Iterable[float], buckets: np.ndarray) -> Matrix:
        parts = (np.fromiter(weights, np.float32), np.array(columns, np.int32), ends.copy())
        words = Matrix(parts, shape=(len(texts), pieces.shape[0]))
        words.eliminate_zeros()
        # Going through columns and back sorts each row, which makes later sums quick.
        found = (words @ pieces).tocsc().tocsr()
        parts = (found.data, buckets[found.indices], found.indptr.astype(np.int32))
        return Matrix(parts, shape=(len(texts), BUCKETS))

    plain = [_word_counts(texts), characters([1.0] * len(columns), buckets)]
    for counts in plain:
        counts.data = 1 + np.log(counts.data)
    # Buckets of their own, apart from the plain characters'.
    near = characters((weight for weights in nearness for weight in weights), buckets ^ 1)
    near.sort_indices()
    names = ([(f"name {word}", 1) for word in tokens(example.target)] for example in examples)
    return [*plain, near, *(Matrix(_HASHER.transform(some)) for some in (sides, places, names))]


def context_counts(examples: Sequence[Example]) -> list[Matrix]:
    """The words of the sentences before and after."""
    around = (" ".join(context_of(example)) for example in examples)
    return [Matrix(_HASHER.transform([(word, 1) for word in {*tokens(text)}] for text in around))]


def _word_counts(texts: Sequence[list[str]]) -> Matrix:
    terms = ([*words, *map(" ".join, pairwise(words))] for words in texts)
    return Matrix(_HASHER.transform([(term, 1) for term in some] for some in terms))


def _nearness(words: list[str], place: np.ndarray) -> list[float]:
    clause = np.cumsum([word in _CLAUSE_ENDS for word in words])
    weights = np.exp(-abs(np.arange(len(words)) - place) / _REACH - abs(clause - clause[place]))
    return weights.tolist()


def _sided_stems(
    words: list[str], places: list[int], weights: list[float]
) -> list[tuple[str, float]]:
    """Tells "Target beats rival" from "rival beats Target"."""
    stems = [word[:5] for word in words]
    sided = [("<" if index < places[index] else ">") + stem for index, stem in enumerate(stems)]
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
        chunks = list(map(count, chunks_of(examples)))
        self._counts, is_used = np.zeros(BUCKETS, np.int32), np.zeros(BUCKETS, bool)
        for blocks in chunks:
            buckets = _total(blocks).indices
            np.add.at(self._counts, buckets, np.int32(1))
            is_used[buckets] = True
        # By the number of examples that have a bucket.
        self._idf = (np.log((1 + len(examples)) / np.arange(1, len(examples) + 2)) + 1).astype("f4")
        used = np.flatnonzero(is_used)
        commonest = used[np.argsort(-self._counts[used], kind="stable")[:MAX_FEATURES]]
        # The number of examples that have each column, commonest first.
        self.frequency = self._counts[commonest if len(used) else [0]]
        # Each bucket's column, counted from 1.
        self._places = np.zeros(BUCKETS, np.int32)
        self._places[commonest] = np.arange(1, len(commonest) + 1)
        rows = [self._weigh(chunks.pop(0)) for _ in range(len(chunks))]
        self.vectors: Matrix = sparse.vstack(rows, format="csr")

    def transform(self, examples: Sequence[Example]) -> Matrix:
        return self._weigh(self._count(examples))

    def _weigh(self, blocks: list[Matrix]) -> Matrix:
        for block, weight in zip(blocks, _BLOCK_WEIGHTS, strict=False):
            block.data *= self._idf[self._counts[block.indices]]
            inplace_csr_row_normalize_l2(block)
            block.data *= weight
        # Unknown words count towards the length, so a text full of them is like no other.
        total = _total(blocks)
        inplace_csr_row_normalize_l2(total)
        places = self._places[total.indices]
        known = np.flatnonzero(places)
        ends = np.searchsorted(known, total.indptr).astype(np.int32)
        shape = total.shape[0], len(self.frequency)
        return Matrix((total.data[known], places[known] - 1, ends), shape=shape)


def _total(blocks: list[Matrix]) -> Matrix:
    return sum((block for block in blocks[1:] if block.nnz), blocks[0])
