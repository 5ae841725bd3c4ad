"""What a codebook is and does, with no Django: questions, labels, values, distances and levels."""

from annotation.codebook.codebook import Codebook, Values
from annotation.codebook.passages import Passage, Passages
from annotation.codebook.question import (
    CANNOT_TELL,
    CANNOT_TELL_NAME,
    NONE_APPLIES,
    SCALES,
    SEPARATOR,
    VALENCES,
    Label,
    LabelIds,
    Node,
    Question,
    TreeDistances,
    Value,
    fold,
)

__all__ = [
    "CANNOT_TELL",
    "CANNOT_TELL_NAME",
    "NONE_APPLIES",
    "SCALES",
    "SEPARATOR",
    "VALENCES",
    "Codebook",
    "Label",
    "LabelIds",
    "Node",
    "Passage",
    "Passages",
    "Question",
    "TreeDistances",
    "Value",
    "Values",
    "fold",
]
