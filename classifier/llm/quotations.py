"""Finding in an item's text the passages that a model has quoted."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import chain

from annotation.codebook import Passage
from annotation.errors import InputError

# Models straighten quotation marks and dashes as they copy.
_ALIKE = str.maketrans("‘’“”‐‑–—", "''\"\"----")
_REMEMBERED = 16


class MisquotedError(InputError):
    """A quotation is not in the text."""


def locate(text: str, quoted: Iterable[tuple[str, int]]) -> list[Passage]:
    """Return the passages for (quotation, label id) pairs, which come in the order of the text.

    Words that occur several times stand for their next whole occurrence that is not yet marked.
    """
    text, start = text.translate(_ALIKE), 0
    found: dict[Passage, None] = {}
    # A model that is caught in a loop repeats one quotation thousands of times.
    places_of = lru_cache(_REMEMBERED)(partial(_places, text, " ".join(text.split())))
    for quote, label in quoted:
        places = places_of(quote)
        ahead = bisect_left(places, (start, 0))
        in_turn = (Passage(*places[n], label) for n in range(ahead - len(places), ahead))
        first = next(in_turn)
        best = next((one for one in chain([first], in_turn) if one not in found), first)
        found[best], start = None, best.start
    return list(found)


def _places(text: str, single_spaced: str, quote: str) -> list[tuple[int, int]]:
    """Return where the quotation stands: as whole words, if it does so anywhere."""
    words = quote.translate(_ALIKE).split()
    if not words or " ".join(words) not in single_spaced:
        raise MisquotedError(f"“{quote[:200]}” is not in the text.")
    places = [one.span() for one in re.finditer(r"\s+".join(map(re.escape, words)), text)]
    return [place for place in places if not _splits_word(text, place)] or places


def _splits_word(text: str, place: tuple[int, int]) -> bool:
    edges = (text[at - 1 : at + 1] for at in place if 0 < at < len(text))
    return any(edge.isalnum() for edge in edges)
