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
from annotation.codebook.groups import labels_under
from annotation.codebook.question import (
    CANNOT_TELL,
    LONE_NAME,
    NONE_APPLIES,
    Condition,
    Question,
    fold,
)
from annotation.codebook.question_spec import QUESTION_KEYS, question_from_spec, question_to_spec
from annotation.errors import InputError

BUILTIN = ("values", "headlines")
MAX_QUESTIONS = 100
# Labels of all questions together.
MAX_LABELS = 20_000
_CODEBOOK_KEYS = {"name", "guidelines"}
# A codebook of one question has that question's keys at its top, but for these.
_KEYS_AMONG_SEVERAL = {"id", "name", "former_names", "kind", "min", "max", "required", "retired"}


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


def from_spec(spec: Any) -> Codebook:
    """Check plain data and build its codebook. Questions and labels without an id get one."""
    if isinstance(spec, dict) and "questions" in spec:
        if "labels" in spec:
            raise InputError('A codebook has "questions" or, for one question, "labels": not both.')
        spec = plain_data.mapping(spec, _CODEBOOK_KEYS | {"questions"}, "The codebook")
        questions = _read_questions(spec.get("questions"))
    else:
        keys = _CODEBOOK_KEYS | QUESTION_KEYS - _KEYS_AMONG_SEVERAL | {"questions"}
        spec = plain_data.mapping(spec, keys, "The codebook")
        questions = (question_from_spec({k: spec[k] for k in spec.keys() - _CODEBOOK_KEYS}),)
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
        return whole | {key: own[key] for key in own if key not in _KEYS_AMONG_SEVERAL}
    return whole | {"questions": [_with_conditions(codebook, one) for one in codebook.questions]}


def _with_conditions(codebook: Codebook, question: Question) -> dict[str, Any]:
    ask_if = {
        earlier.name: condition.label_names(earlier)
        for condition in question.ask_if
        for earlier in [codebook.by_id[condition.question]]
    }
    own = question_to_spec(question)
    return {"id": question.id, "name": question.name} | ({"ask_if": ask_if} if ask_if else {}) | own


def _read_questions(specs: Any) -> tuple[Question, ...]:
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
            ask_if = _read_conditions(spec.get("ask_if") or {}, questions, question.retired)
        except InputError as error:
            raise InputError(f'In the question "{name[:80]}": {error}', field=error.field) from None
        questions.append(replace(question, id=id or next(fresh), numbered=bool(id), ask_if=ask_if))
        if sum(len(one.by_id) for one in questions) > MAX_LABELS:
            raise InputError(f"A codebook holds at most {MAX_LABELS:,} labels in all.")
    _check_distinct(questions)
    if all(one.retired or one.kind == "text" for one in questions):
        raise InputError("A codebook needs a question in use that takes labels or a number.")
    return tuple(questions)


def _read_conditions(spec: Any, before: list[Question], retired: bool) -> tuple[Condition, ...]:
    if not isinstance(spec, dict):
        raise InputError('"ask_if" names earlier questions and labels: {relevant: [Yes]}.')
    by_name = {fold(name): one for one in before for name in one.former_names}
    by_name |= {fold(one.name): one for one in before}
    conditions = []
    for name, labels in spec.items():
        earlier = by_name.get(fold(str(name)))
        if earlier is None or earlier.kind != "labels":
            raise InputError(
                f'"ask_if" names "{str(name)[:80]}", which is not an earlier question with labels.'
            )
        if earlier.retired and not retired:
            raise InputError(f'"ask_if" names "{earlier.name}", which is retired.')
        names = plain_data.texts(labels, 'Each label in "ask_if"')
        if not all(names) or not names:
            raise InputError(f'"ask_if" needs the labels of "{earlier.name}" that lead here.')
        conditions.append(_condition(earlier, names))
    return tuple(conditions)


def _condition(earlier: Question, names: tuple[str, ...]) -> Condition:
    labels = [name for name in names if fold(name) != NONE_APPLIES]
    ids = frozenset(id for name in labels for id in labels_under(earlier, name))
    on_none = len(labels) < len(names)
    if (on_none and not earlier.allow_none) or (ids >= {*CANNOT_TELL} and not earlier.cannot_tell):
        raise InputError(f'"ask_if" names an answer that "{earlier.name}" does not allow.')
    return Condition(earlier.id, ids, on_none)


def _check_distinct(questions: list[Question]) -> None:
    for what, found in (
        ("are named", [fold(one.name) for one in questions]),
        ("have the id", [one.id for one in questions]),
    ):
        ((commonest, count),) = Counter[object](found).most_common(1)
        if count > 1:
            raise InputError(f'Two questions {what} "{commonest}".')
