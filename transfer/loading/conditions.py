"""Refusing a load's answers and gold for questions that are not asked."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from annotation.codebook import Codebook, Question, Value
from annotation.formats import CodedAnswers, Rows
from annotation.models import Project
from transfer.loading.plan import Plan, Ref
from transfer.loading.stored import Place, stored_answers, stored_gold


class Entries(NamedTuple):
    """What one table gives for one question. Gold is the answers of someone without a name."""

    rows: Rows
    answers: CodedAnswers
    items: list[Ref]
    names: list[str]
    # The ids of the questions for which the table has a place.
    beside: set[int]


def check_conditions(project: Project, plan: Plan, tables: list[Entries]) -> None:
    """Check each person's answers, and the gold, together with what the project has already."""
    for kind in ("answers", "gold"):
        own = [one for one in tables if one.rows.kind == kind]
        if own and any(question.ask_if for question in project.codebook.in_use):
            _check(project, plan, own, kind)


def _check(project: Project, plan: Plan, tables: list[Entries], kind: str) -> None:
    codebook = project.codebook
    item_ids = {ref for entries in tables for ref in entries.items if ref > 0}
    stored: dict[Place, dict[int, Value | None]] = defaultdict(dict)
    planned: dict[Place, dict[int, Value | None]] = defaultdict(dict)
    filters = {one.question for question in codebook.in_use for one in question.ask_if}
    for question in codebook.in_use:
        if question.ask_if or question.id in filters:
            for place, value in _stored(project, question, item_ids, kind):
                stored[place][question.id] = value
            for place, new in _planned(plan, question, kind):
                planned[place][question.id] = new
    for rows, answers, items, names, beside in tables:
        question = answers.question
        places = zip(items, names, strict=True)
        for place, row in zip(places, answers.row.tolist(), strict=True):
            if planned.get(place, {}).get(question.id) is None:
                continue
            values = stored.get(place, {}) | planned[place]
            if rows.basis is not None:
                # An export's answers may be older than their filter, or than its condition.
                known = {id: one for id, one in values.items() if id not in planned[place]}
            else:
                # A filter without gold may yet get the gold that leads here.
                known = values if kind == "gold" else dict.fromkeys(beside) | values
            if is_ruled_out(codebook, question, known):
                raise rows.error(row, _only_if(codebook, question) + ".")
            # Gold that no longer applies goes by itself.
            if question.id in filters and kind == "answers" and not plan.replace:
                for id in stored.get(place, {}).keys() - planned[place].keys():
                    if is_ruled_out(codebook, later := codebook.by_id[id], values):
                        raise rows.error(
                            row,
                            f'{_only_if(codebook, later)}, and "{place[1]}" has answered it; '
                            "--replace withdraws that answer.",
                        )


def is_ruled_out(codebook: Codebook, question: Question, values: dict[int, Value | None]) -> bool:
    """Whether these values lead past the question. One that is absent may come in a later load."""
    return any(
        not condition.is_met(values[condition.question])
        if condition.question in values
        else is_ruled_out(codebook, codebook.by_id[condition.question], values)
        for condition in question.ask_if
    )


def _only_if(codebook: Codebook, question: Question) -> str:
    return f'"{question.name}" is asked only if {codebook.condition_in_words(question)}'


def _stored(
    project: Project, question: Question, item_ids: set[int], kind: str
) -> Iterator[tuple[Place, Value]]:
    if kind == "answers":
        yield from stored_answers(project, question, item_ids).items()
    else:
        golds = stored_gold(project, question, item_ids).items()
        yield from (((id, ""), value) for id, (_, value) in golds if value is not None)


def _planned(plan: Plan, question: Question, kind: str) -> Iterator[tuple[Place, Value | None]]:
    if kind == "answers":
        for ref, by_name in plan.answers.get(question.id, {}).items():
            yield from (((ref, name), given.value) for name, given in by_name.items())
    else:
        yield from (((ref, ""), value) for ref, value in plan.gold.get(question.id, {}).items())
