"""Joining what a member sends to what they answered before, where they are asked only a part."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from annotation.answers.places import find_owed
from annotation.codebook import Codebook, Value, Values
from annotation.codebook.values import from_key, to_json
from annotation.db import sql


class NewAnswers(NamedTuple):
    """A member's answers to an item after a save, and the rows that it has to write."""

    values: Values
    # The ids of the questions whose value is stored, be it empty, and of those no longer asked.
    written: list[int]
    cleared: list[int]
    # As `Assignment.asked` keeps it.
    asked: list[int] | None = None


def read_earlier(codebook: Codebook, assignment_id: int) -> dict[int, Value | None]:
    """Return the assignment's answers to the questions in use, with None where left empty."""
    return {
        id: None if key is None else from_key(codebook.by_id[id], key)
        for id, key in sql.rows(
            'SELECT x.question, v."key" FROM annotation_answer x LEFT JOIN annotation_value v '
            "ON v.id = x.value_id WHERE x.assignment_id = %s AND x.changed_at IS NOT NULL",
            [assignment_id],
        )
        if not codebook.by_id[id].retired
    }


def join_answers(
    codebook: Codebook,
    earlier: dict[int, Value | None],
    sent: Mapping[str, Any],
    *,
    ask: Collection[int],
    text: str | None,
    allow_retired: bool,
) -> NewAnswers:
    """Return the member's answers as they now stand, once they are known to fit the codebook.

    A question that is left out keeps its earlier answer, unless a filter no longer leads to it.
    A required question needs an answer if it is in `ask`, or if a changed filter leads to it.
    """
    given = {id: value for id, value in earlier.items() if value is not None}
    named = {name: codebook.question(name or " ") for name in sent}
    # What comes back as it was served stays, even if its label has been retired since.
    news = {
        name: sent[name]
        for name, one in named.items()
        if one.id not in given or sent[name] != to_json(one, given[one.id])
    }
    values = codebook.parse(news, text=text, allow_retired=allow_retired)
    replaced = {named[name].id for name in news}
    emptied = {id for id in replaced if not codebook.by_id[id].required}
    unasked = find_owed(codebook, earlier).difference(ask, values, emptied)
    # A filter that was added since, and that they are not asked, takes no answer away.
    untouched, written, cleared = set(unasked), [], []
    for question in codebook.in_use:
        id = question.id
        if id not in replaced and any(one.question in untouched for one in question.ask_if):
            untouched.add(id)
        if id in untouched:
            continue
        if not codebook.asks(question, values):
            cleared += [id] * (id in earlier)
        elif id in given and id not in replaced:
            values[id] = given[id]
        elif id in replaced or id not in earlier:
            written.append(id)
    codebook.check_answers(values, due=codebook.by_id.keys() - untouched)
    return NewAnswers(
        values={id: given[id] for id in untouched & given.keys()} | values,
        written=written,
        cleared=cleared,
        asked=[one.id for one in codebook.in_use if one.id not in unasked],
    )
