"""Finding in an item's text the passages that a model has quoted."""

import re
from collections.abc import Iterable

from annotation.codebook import Passage
from annotation.errors import InputError

# Models straighten quotation marks and dashes as they copy.
_ALIKE = str.maketrans("‘’“”‐‑–—", "''\"\"----")


class MisquotedError(InputError):
    """A quotation is not in the text."""


def locate(text: str, quoted: Iterable[tuple[str, int]]) -> list[Passage]:
    """Return the passages for (quotation, label id) pairs, which come in the order of the text.

    Words that occur several times stand for their next whole occurrence that is not yet marked.
    """
    text, start = text.translate(_ALIKE), 0
    found: dict[Passage, None] = {}
    for quote, label in quoted:
        words = quote.translate(_ALIKE).split()
        pattern = r"\s+".join(map(re.escape, words))
        places = (
            [Passage(*one.span(), label) for one in re.finditer(pattern, text)] if words else []
        )
        if not places:
            raise MisquotedError(f"“{quote[:200]}” is not in the text.")
        ranked = ((_splits_word(text, one), one in found, one.start < start, one) for one in places)
        best = min(ranked)[-1]
        found[best], start = None, best.start
    return list(found)


def _splits_word(text: str, passage: Passage) -> bool:
    edges = (text[at - 1 : at + 1] for at in (passage.start, passage.end) if 0 < at < len(text))
    return any(edge.isalnum() for edge in edges)
