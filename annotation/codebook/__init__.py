"""What a codebook is and does, with no Django: labels, answers, distances and levels."""

from annotation.codebook.question import (
    NONE_APPLIES,
    SCALES,
    SEPARATOR,
    VALENCES,
    Codebook,
    Label,
    LabelIds,
    Node,
    TreeDistances,
    fold,
)

__all__ = [
    "NONE_APPLIES",
    "SCALES",
    "SEPARATOR",
    "VALENCES",
    "Codebook",
    "Label",
    "LabelIds",
    "Node",
    "TreeDistances",
    "fold",
]
