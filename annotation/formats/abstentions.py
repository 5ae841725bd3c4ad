"""A model may say that it cannot tell, whether or not the codebook lets people say so."""

from collections.abc import Sequence

from annotation.codebook import CANNOT_TELL, LabelIds, Question, fold

_WAYS = frozenset(("cannot tell", "can't tell", "can’t tell", "abstain"))


def abstains(question: Question | None, cell: str) -> bool:
    """Tell whether a model's answer is an abstention, and not a label that is named like one."""
    if fold(cell.replace("_", " ")).strip("().") not in _WAYS:
        return False
    return not (question and question.has(cell) and question.find(cell).id not in CANNOT_TELL)


def read_prediction(question: Question, names: Sequence[str]) -> LabelIds:
    """Return a model's answer from the names of its labels."""
    return (
        CANNOT_TELL if len(names) == 1 and abstains(question, names[0]) else question.answer(names)
    )
