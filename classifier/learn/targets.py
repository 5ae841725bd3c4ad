"""A text as seen from its target, so that one headline can be two different examples."""

import re
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from classifier.learn import Example

MASK = "Target"
OPENING_CHARACTERS = 5_000
# A text of up to this many bytes fits one window of any embedding model.
SHORT_BYTES = 250


class Opening(Example):
    """An example as models of the first edition read it: its start, and its target once."""

    __slots__ = ()


def as_read_by(edition: int, examples: Sequence[Example]) -> Sequence[Example]:
    """Return the examples as a model of this edition learnt to read them."""
    if edition > 1:
        return examples
    return [Opening(e.text, e.target, e.document, e.before, e.after) for e in examples]


def masked(example: Example) -> tuple[str, int | None]:
    """The text with a neutral word for its target, and where that word first stands.

    With the mask, what a model learns about one company's news holds for every other's.
    """
    text, places = mentions(example)
    return text, next(iter(places), None)


def mentions(example: Example) -> tuple[str, list[int]]:
    """The masked text, and where its target stands: everywhere in a long text, else first."""
    is_opening, target = isinstance(example, Opening), example.target.strip()
    text = example.text[:OPENING_CHARACTERS] if is_opening else example.text
    if not target:
        return text, []
    # As a whole word if possible: "Sun" is not meant in "Sunday", but Chinese has no spaces.
    name = re.escape(target)
    for pattern in (rf"(?<!\w){name}(?!\w)", name):
        parts = re.split(pattern, text, flags=re.IGNORECASE)
        if len(parts) > 1:
            text = MASK.join(parts)
            ends = accumulate(len(part) + len(MASK) for part in parts[:-1])
            places = [end - len(MASK) for end in ends]
            return text, places if is_long(text) and not is_opening else places[:1]
    return f"{target}: {text}", []


def is_long(text: str) -> bool:
    return len(text.encode(errors="replace")) > SHORT_BYTES


def nearest_of(places: Sequence[int], count: int) -> np.ndarray:
    """For each position up to `count`, the nearest of these rising places."""
    found = np.array(places)
    return found[np.searchsorted((found[1:] + found[:-1]) / 2, np.arange(count))]
