"""The arithmetic of the blind draw. Nothing here needs a database."""

from hashlib import blake2b

# Draws are whole numbers below this, which a float holds exactly.
DRAWS = 2**52
MIN_BLIND_TEXTS = 50
# A text is always checked once its further copies are this share of the corpus, and this many.
COMMON_SHARE, LEAST_COMMON_COPIES = 0.01, 10


def draw(seed: int, text: str) -> int:
    """Return a number below `DRAWS` that looks random, and depends only on these two."""
    digest = blake2b(text.encode(errors="replace"), digest_size=8, key=seed.to_bytes(8))
    return int.from_bytes(digest.digest()) % DRAWS


def chance_by_copies(copies: int, items: int) -> float:
    """Return the least chance of a text that has so many copies in a corpus of so many items.

    Copies share a draw. At this chance, no text stands for much more than 1% of a large corpus.

    >>> [round(chance_by_copies(copies, 1500), 2) for copies in (1, 4, 10, 16, 75)]
    [0.0, 0.2, 0.6, 1.0, 1.0]
    """
    return min(1.0, (copies - 1) / _common_copies(items))


def copies_at(chance: float, items: int) -> float:
    """Return the number of copies past which a text's chance is more than this one."""
    return 1 + chance * _common_copies(items)


def _common_copies(items: int) -> float:
    return max(COMMON_SHARE * items, LEAST_COMMON_COPIES)
