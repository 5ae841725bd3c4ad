"""The rule that sorts measured answers into bases. It needs no Django, so files use it too."""

from typing import Any, TypeVar

# Anything that combines with `&` and `~`: a NumPy mask, or a Django condition.
Fact = TypeVar("Fact", bound=Any)
# What pages call each basis.
BASIS_TITLES = {
    "blind": "Blind sample",
    "unassisted": "Without a suggestion",
    "assisted": "With a suggestion",
    "imported": "Imported",
}


def on_each_basis(*, blind: Fact, assisted: Fact, imported: Fact) -> dict[str, Fact]:
    """Return, for each basis, which answers are on it. Blind answers are also unassisted.

    `blind` says that the item is in the blind sample, `assisted` that a suggestion was on screen,
    and `imported` that the answer came from a file.

    >>> import numpy as np
    >>> found = on_each_basis(blind=np.True_, assisted=np.False_, imported=np.False_)
    >>> [name for name, holds in found.items() if holds]
    ['blind', 'unassisted']
    """
    independent = ~assisted & ~imported
    return {
        "blind": independent & blind,
        "unassisted": independent,
        "assisted": assisted,
        "imported": imported & ~assisted,
    }
