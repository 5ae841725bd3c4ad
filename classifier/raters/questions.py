"""Which of a codebook's questions a page, a call or a command is about."""

from annotation.codebook import Codebook, Question
from annotation.codebook.question import Condition
from annotation.errors import InputError
from annotation.progress import Progress

NO_LABELS = "No question of this codebook takes labels, so there is nothing for a model to learn."


def check_has_model(question: Question) -> None:
    if question.retired or question.kind != "labels":
        why = "is retired" if question.retired else "takes no labels"
        raise InputError(f'"{question.name}" {why}, so it has no model.', field="question")


def choose_question(codebook: Codebook, name: str | None) -> Question | None:
    """Return the named question, or that of a plain codebook. None stands for all of several."""
    if not name and not codebook.is_plain:
        return None
    question = codebook.question(name)
    check_has_model(question)
    return question


def require_question(codebook: Codebook, name: str | None) -> Question:
    """Return the named question, which needs no name if it is the only one with labels."""
    if question := choose_question(codebook, name):
        return question
    first, *others = or_all(codebook, None)
    if others:
        listed = ", ".join(one.name for one in (first, *others))
        raise InputError(f"Name one of the questions: {listed}.", field="question")
    return first


def or_all(codebook: Codebook, question: Question | None) -> list[Question]:
    """Return this question or, for None, all that can have a model, of which there must be one."""
    if not codebook.with_labels:
        raise InputError(NO_LABELS)
    return [question] if question else list(codebook.with_labels)


def with_id(codebook: Codebook, id: int | None) -> list[Question]:
    """Return the question that a job was asked about, or all for None, unless retired since."""
    return [question for question in codebook.with_labels if id in (None, question.id)]


def progress_of(question: Question, place: int, count: int, progress: Progress) -> Progress:
    """Return where the work on one of `count` questions reports, as its part of the whole."""
    named = f" ({question.name})" if count > 1 else ""
    return lambda step, share: progress(step + named, (place + share) / count)


def filters_of(codebook: Codebook, question: Question) -> list[Question]:
    """Return the earlier questions on which this one depends, directly or through others."""
    ids = {condition.question for condition in question.ask_if}
    for earlier in reversed(codebook.questions):
        if earlier.id in ids:
            ids |= {condition.question for condition in earlier.ask_if}
    return [one for one in codebook.questions if one.id in ids]


def conditions_of(codebook: Codebook, question: Question) -> list[Condition]:
    """Return all that must be met for the question to be asked, its filters' conditions too."""
    return [one for asked in (*filters_of(codebook, question), question) for one in asked.ask_if]
