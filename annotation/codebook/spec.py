"""A codebook as plain data, the form that is stored and that YAML files hold, and its checks."""

import itertools
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from annotation.codebook import plain_data
from annotation.codebook.codebook import Codebook
from annotation.codebook.conditions import read_conditions
from annotation.codebook.question import LONE_NAME, Question, fold
from annotation.codebook.question_spec import QUESTION_KEYS, question_from_spec, question_to_spec
from annotation.errors import InputError

BUILTIN = ("values", "headlines")
MAX_QUESTIONS = 100
# Labels of all questions together.
MAX_LABELS = 20_000
_CODEBOOK_KEYS = {"name", "guidelines"}
# A codebook of one question has that question's keys at its top, but for these.
_KEYS_AMONG_SEVERAL = {
    *("id", "name", "former_names", "kind"),
    *("min", "max", "overlap", "required", "retired"),
}


@cache
def builtin_codebook(name: str) -> Codebook:
    path = Path(__file__).parent / "builtin" / f"{name}.yaml"
    return from_spec(yaml.safe_load(path.read_bytes()))


def builtin(name: str) -> Question:
    """Return the one question of a built-in codebook.

    Parameters
    ----------
    name : {"values", "headlines"}
        The ten human values of Ishita et al. (2010), or the 81 labels of Nuñez et al. (2019).

    Examples
    --------
    >>> headlines = builtin("headlines")
    >>> len(headlines.labels), headlines.format(headlines.answer(["sales - positive"]))
    (81, 'Sales - Positive')
    """
    return builtin_codebook(name).question()


def from_spec(spec: Any, base: Codebook | None = None) -> Codebook:
    """Check plain data and build its codebook. Questions and labels without an id get one.

    If it is an edit of `base`, its conditions follow what it renames.
    """
    if isinstance(spec, dict) and "questions" in spec:
        if "labels" in spec:
            raise InputError('A codebook has "questions" or, for one question, "labels": not both.')
        spec = plain_data.mapping(spec, _CODEBOOK_KEYS | {"questions"}, "The codebook")
        questions = _read_questions(spec.get("questions"), base)
    else:
        keys = _CODEBOOK_KEYS | QUESTION_KEYS - _KEYS_AMONG_SEVERAL | {"questions"}
        spec = plain_data.mapping(spec, keys, "The codebook")
        own = {key: spec[key] for key in spec.keys() - _CODEBOOK_KEYS}
        lone = question_from_spec({"group_word": _word_in(spec.get("guidelines"))} | own)
        questions = (replace(lone, numbered=False),)
    return Codebook(
        name=plain_data.text(spec.get("name", "Codebook"), "The codebook's name"),
        questions=questions,
        guidelines=plain_data.text(spec.get("guidelines", ""), "The guidelines"),
    )


def to_spec(codebook: Codebook) -> dict[str, Any]:
    """Return the codebook as the plain data that `from_spec` reads back."""
    whole = {"name": codebook.name, "guidelines": codebook.guidelines}
    first = codebook.questions[0]
    is_unnamed = (first.id, first.name, first.former_names) == (1, LONE_NAME, ())
    if codebook.is_plain and is_unnamed and first.required:
        own = question_to_spec(first)
        if first.group_word != _word_in(codebook.guidelines):
            own["group_word"] = first.group_word
        return whole | {key: own[key] for key in own if key not in _KEYS_AMONG_SEVERAL}
    return whole | {"questions": question_specs(codebook)}


def _word_in(guidelines: Any) -> str:
    """Return the word for a group that the guidelines use, as those of stored headlines do."""
    has_factors = isinstance(guidelines, str) and "factors and categories" in guidelines
    return "factor" if has_factors else Question.group_word


def question_specs(codebook: Codebook) -> list[dict[str, Any]]:
    """Return each question as plain data, with its id, its name and its conditions."""
    specs = []
    for question in codebook.questions:
        ask_if = {codebook.by_id[one.question].name: [*one.names] for one in question.ask_if}
        head = {"id": question.id, "name": question.name} | ({"ask_if": ask_if} if ask_if else {})
        specs.append(head | question_to_spec(question))
    return specs


def _read_questions(specs: Any, base: Codebook | None) -> tuple[Question, ...]:
    if not isinstance(specs, list) or not specs or not all(isinstance(s, dict) for s in specs):
        raise InputError('"questions" must be a list of questions, each with a "name".')
    if len(specs) > MAX_QUESTIONS:
        raise InputError(f"A codebook holds at most {MAX_QUESTIONS} questions.")
    given_ids = [plain_data.whole_number(spec, "id", str(spec.get("name"))) for spec in specs]
    fresh = itertools.count(max(id or 0 for id in given_ids) + 1)
    questions: list[Question] = []
    for spec, id in zip(specs, given_ids, strict=True):
        name = plain_data.text(spec.get("name") or "", "A question's name")
        if not name:
            raise InputError(f'Question {len(questions) + 1} needs a "name".')
        try:
            spec = plain_data.mapping(spec, QUESTION_KEYS | {"ask_if"}, "A question")
            question = question_from_spec({k: spec[k] for k in spec if k != "ask_if"})
            ask_if = read_conditions(spec.get("ask_if") or {}, question, questions, base)
        except InputError as error:
            raise InputError(f'In the question "{name[:80]}": {error}', field=error.field) from None
        questions.append(replace(question, id=id or next(fresh), numbered=bool(id), ask_if=ask_if))
        if sum(len(one.by_id) for one in questions) > MAX_LABELS:
            raise InputError(f"A codebook holds at most {MAX_LABELS:,} labels in all.")
    _check_distinct(questions)
    if all(one.retired or one.kind == "text" for one in questions):
        raise InputError(
            "A codebook needs a question in use that takes labels or a number, or passages."
        )
    return tuple(questions)


def _check_distinct(questions: list[Question]) -> None:
    ((name, count),) = Counter(fold(one.name) for one in questions).most_common(1)
    if count > 1:
        raise InputError(f'Two questions are named "{name}".')
    ((id, count),) = Counter(one.id for one in questions).most_common(1)
    if count > 1:
        raise InputError(f"Two questions have the id {id}.")
