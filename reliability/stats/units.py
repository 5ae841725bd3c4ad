"""What an interval treats as one sampled unit: a document, the copies of a text, or one item.

Documents and texts are given as a code for each item. A negative code is none.
"""

import numpy as np

from reliability.stats.arrays import Ints, Mask, distinct

MIN_DOCUMENTS = 10


def copy_codes(texts: Ints) -> Ints | None:
    """Number the texts that occur more than once, with -1 for other items. None if none does."""
    _, code, counts = np.unique(texts, return_inverse=True, return_counts=True)
    copied = (counts[code] > 1) & (texts >= 0)
    return np.where(copied, code, -1) if copied.any() else None


def count_documents(sample: Ints, document: Ints, samples: int) -> Ints:
    """Count the documents that the items of each sample come from."""
    span = int(document.max(initial=0)) + 1
    found = distinct((sample.astype(np.int64) * span + document)[document >= 0])[0]
    return np.bincount(found // span, minlength=samples)


def has_enough_documents(documents: Ints) -> Mask:
    """Whether samples with so many documents leave out whole ones."""
    return documents >= MIN_DOCUMENTS


def shared_units(document: Ints, text: Ints | None) -> Ints:
    """Return a code for each item's unit, or a negative one where the item is a unit by itself.

    Copies of a text are never parted. Texts that occur in the very same documents are one unit,
    so a stock line found in many documents is a unit apart from them all, and a document that
    was loaded twice is one unit.

    >>> unit = shared_units(np.array([0, 0, 0, 1, 1]), np.array([-1, -1, 7, 7, -1]))
    >>> np.flatnonzero(unit == unit[0]).tolist(), np.flatnonzero(unit == unit[2]).tolist()
    ([0, 1], [2, 3])
    """
    if text is None or (document < 0).all():
        return document if text is None else text
    copied, shared = text >= 0, (text >= 0) | (document >= 0)
    place = np.where(document >= 0, document, document.max() + 1 + text)
    places, place[shared] = distinct(place[shared])
    # A set of places is known by the sum of a random mark for each.
    marks = np.random.default_rng(0).integers(2**63, size=places.size, dtype=np.uint64)
    own = distinct(text[copied])[1]
    pairs = np.unique(own * places.size + place[copied])
    of_text = np.zeros(own.size, np.uint64)
    np.add.at(of_text, pairs // places.size, marks[pairs % places.size])
    mark = marks[np.maximum(place, 0) * shared]
    mark[copied] = of_text[own]
    return np.where(shared, np.unique(mark, return_inverse=True)[1], -1)


def sample_units(sample: Ints, samples: int, document: Ints | None, text: Ints | None) -> Ints:
    """Give `shared_units` for several samples, each using its documents only if it has enough."""
    counted = np.full(sample.size, -1)
    if document is not None:
        enough = has_enough_documents(count_documents(sample, document, samples))
        counted = np.where(enough[sample], document, counted)
    if text is not None:
        text = np.where(text < 0, -1, text.astype(np.int64) * samples + sample)
    return shared_units(counted, text)


def unit_codes(document: Ints, text: Ints | None = None) -> Ints:
    """Number the units of one sample from 0, for a jackknife of one's own."""
    shared = sample_units(np.zeros(document.size, np.intp), 1, document, text)
    return distinct(np.where(shared < 0, np.arange(shared.size), shared.size + shared))[1]
