"""Which embedding model suits a language, or some texts whose language nobody has named."""

from collections.abc import Iterable, Iterator
from itertools import islice

from classifier.learn.embeddings import DEFAULT_MODEL, MULTILINGUAL_MODEL

SAMPLED_TEXTS = 300
# A language is told from stretches of this many characters. It takes a few to tell it at all.
STRETCH, FEWEST_STRETCHES, MOST_STRETCHES = 700, 3, 30


def embedding_for(language: str, texts: Iterable[str]) -> str:
    """Return the name of the model for a language's code or, given "", for these texts.

    >>> embedding_for("de", []) == MULTILINGUAL_MODEL != embedding_for("", ["Too little to tell"])
    True
    """
    is_english = language in ("en", "eng") if language else _are_english(texts)
    return DEFAULT_MODEL if is_english else MULTILINGUAL_MODEL


def _are_english(texts: Iterable[str]) -> bool:
    """Tell whether over half of the texts are, or there is too little to say otherwise."""
    import chardet

    stretches = islice(_stretches(islice(texts, SAMPLED_TEXTS)), MOST_STRETCHES)
    found = [chardet.detect(one.encode(errors="replace"))["language"] for one in stretches]
    others = sum(language not in ("en", None) for language in found)
    return others < max(FEWEST_STRETCHES, len(found) / 2)


def _stretches(texts: Iterable[str]) -> Iterator[str]:
    stretch = ""
    for text in texts:
        stretch += f"{text[:STRETCH]} "
        if len(stretch) >= STRETCH:
            yield stretch
            stretch = ""
