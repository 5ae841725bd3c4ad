"""Splits for cross-validation: whole documents, with duplicates on one side."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Sequence

import numpy as np

from annotation.codebook import fold
from classifier.learn import Example, Indices


def text_keys(examples: Sequence[Example]) -> np.ndarray:
    """A number for each example that its duplicates share."""
    return np.array([_hash(fold(example.text)) for example in examples], np.int64)


def assign_folds(examples: Sequence[Example], count: int, *, by_document: bool = True) -> Indices:
    """Each example's fold, from 0 to at most `count` - 1. The order of examples has no effect.

    Documents stay whole if there are at least three and none holds most of the examples. A text
    that occurs in several goes with one of them: joining them all could leave a single group.
    """
    keys = text_keys(examples).tolist()
    documents = Counter(example.document for example in examples if example.document)
    by_document = by_document and max(documents.values(), default=0) <= len(examples) / 2
    by_document = by_document and len(documents) + len(examples) - documents.total() >= 3
    group_of: dict[int, int] = {}
    for key, example in zip(keys, examples, strict=True):
        group = _hash(example.document) if by_document and example.document else key
        group_of[key] = min(group, group_of.get(key, group))
    sizes = Counter(group_of[key] for key in keys)
    loads = [(0, number) for number in range(count)]
    fold_of = {}
    for group in sorted(sizes, key=lambda group: (-sizes[group], group)):
        load, fold_of[group] = loads[0]
        heapq.heapreplace(loads, (load + sizes[group], fold_of[group]))
    return np.array([fold_of[group_of[key]] for key in keys], np.intp)


def _hash(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)
