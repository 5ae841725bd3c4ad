"""Who is to give the answers that an item lacks. Nothing here is stored.

Someone who answered the item before, but not all that it asks today, gets a follow-up with the
rest. What they cannot supply makes free places, for which others are asked no more than is lacking.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from annotation.codebook import Codebook, Value


class MemberAnswers(NamedTuple):
    """One member's answers to an item."""

    # What tells it from the item's other forms.
    place: int
    # By question id. None where it was left empty.
    values: dict[int, Value | None]
    is_principal: bool
    can_work: bool
    skipped_follow_up: bool


class Places(NamedTuple):
    vacancies: int
    # The questions for the next free place. None if all lack as many answers.
    ask: list[int] | None
    # By a form's place, the questions of each follow-up. It is empty while its member cannot work.
    due: dict[int, list[int]]


NO_PLACES = Places(0, None, {})


def find_owed(codebook: Codebook, values: Mapping[int, Value | None]) -> set[int]:
    """Return the ids of the questions that someone with these answers has yet to answer.

    While they owe a filter, they owe what depends on it too.
    """
    owed = set()
    for question in codebook.in_use:
        if question.id in values:
            if values[question.id] is None and question.required:
                owed.add(question.id)
        elif all(
            one.question in owed or one.is_met(values.get(one.question)) for one in question.ask_if
        ):
            owed.add(question.id)
    return owed


def share_places(
    codebook: Codebook,
    *,
    lacking: dict[int, int],
    waived: Mapping[int, int],
    holds: Sequence[Collection[int] | None],
    owing: Iterable[tuple[MemberAnswers, set[int]]],
) -> Places:
    """Share out the answers that each question is `lacking`, less those that are on hold.

    Nobody is given the item just for a question's `waived` answers, though whoever has it is asked.
    `holds` has the questions of each hold, or None for all. `owing` is in order of preference.
    """
    free = dict(lacking)
    for held in holds:
        for id in free:
            free[id] -= held is None or id in held
    due: dict[int, list[int]] = {}
    for form, owed in owing:
        if form.skipped_follow_up or all(free[id] <= waived.get(id, 0) for id in owed):
            continue
        due[form.place] = []
        if form.can_work:
            for id in _with_filters(codebook, {id for id in owed if free[id] > 0}):
                if id in owed:
                    due[form.place].append(id)
                    free[id] -= 1
    counts = {count - waived.get(id, 0) for id, count in free.items()} if waived else free.values()
    vacancies = max(*counts, 0)
    if not vacancies or len(set(free.values())) == 1:
        return Places(vacancies, None, due)
    return Places(vacancies, _with_filters(codebook, {id for id in free if free[id] > 0}), due)


def _with_filters(codebook: Codebook, ids: set[int]) -> list[int]:
    """Return these questions and all that they depend on, in the codebook's order."""
    for question in reversed(codebook.in_use):
        if question.id in ids:
            ids.update(one.question for one in question.ask_if)
    return [question.id for question in codebook.in_use if question.id in ids]
