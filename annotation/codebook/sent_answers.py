"""Reading what an annotator sent for an item, under the codebook that they had before them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from annotation.codebook.codebook import Codebook, Values
from annotation.codebook.passages import Passages
from annotation.codebook.question import CANNOT_TELL, category_id
from annotation.errors import InputError


def read_answers(
    seen: Codebook,
    today: Codebook,
    *,
    labels: Sequence[str] | None = None,
    answers: Mapping[str, Any] | None = None,
    text: str | None = None,
) -> Values:
    """Return the values, once they are known to make a whole answer under the codebook `seen`.

    Names keep the ids that they had then. So an answer that was on its way during a merge comes
    back when the merge is undone, and one whose label was retired meanwhile is not thrown away.
    `text` is the item's, which passages are checked against.
    """
    sent = by_question(seen, labels=labels, answers=answers)
    if seen is today:
        values = today.parse(sent, text=text)
        today.check_answers(values)
        return values
    with suppress(InputError):
        values = seen.parse(sent, text=text, allow_retired=True)
        seen.check_answers(values)
        if _still_fit(today, values):
            return values
    values = today.parse(sent, text=text, allow_retired=True)
    today.check_answers(values, due=seen.by_id)
    return values


def by_question(
    codebook: Codebook, *, labels: Sequence[str] | None, answers: Mapping[str, Any] | None
) -> Mapping[str, Any]:
    """Return what a call gave by question name. `labels` answers a lone question."""
    if labels is None:
        return answers or {}
    if answers is not None:
        raise InputError('Give "labels" or "answers", not both.', field="answers")
    if len(codebook.in_use) > 1:
        names = ", ".join(question.name for question in codebook.in_use)
        raise InputError(
            f'This codebook has several questions: give "answers" by name ({names}).',
            field="labels",
        )
    return {codebook.question().name: list(labels)}


def _still_fit(today: Codebook, values: Values) -> bool:
    """Whether today's codebook knows these questions and labels, and allows as many labels."""
    for id, value in values.items():
        if id not in today.by_id:
            return False
        question = today.by_id[id]
        if isinstance(value, Passages):
            if any(category_id(one.label) not in question.categories for one in value):
                return False
        elif isinstance(value, tuple) and value != CANNOT_TELL:
            if any(category_id(label) not in question.categories for label in value):
                return False
            question.answer(question.names(value), allow_retired=True)
    return True
