"""Telling a revision of a question from an edit that leaves it the same instrument."""

from annotation.codebook.changes import meaning
from annotation.codebook.codebook import Codebook
from annotation.codebook.question import CANNOT_TELL, Question, category_id

# The heading in the guidelines under which such examples are collected.
NONE_EXAMPLES = "## Examples where no label applies"


def revised_questions(old: Codebook, new: Codebook) -> frozenset[int]:
    """Return the ids of the questions that people may answer differently under `new`.

    New examples, names, codes and keys revise none. New guidelines revise all.
    """
    rules = {one.guidelines.partition(NONE_EXAMPLES)[0].strip() for one in (old, new)}
    return frozenset(
        id
        for id, now in new.by_id.items()
        if (before := old.by_id.get(id))
        if len(rules) > 1
        or _instructions(before) != _instructions(now)
        # A first prompt only puts into words what was asked already.
        or before.prompt not in ("", now.prompt)
        or not (now.retired or _is_asked_alike(before, now, old, new))
    )


def _instructions(question: Question) -> object:
    nodes = [(node.id, node.definition, node.retired) for _, node in question.walk()]
    allowed = question.allow_none, question.cannot_tell, question.min, question.max
    return meaning(question), nodes, allowed, question.overlap, question.help


def _is_asked_alike(before: Question, now: Question, old: Codebook, new: Codebook) -> bool:
    """Whether each answer that could be given under both leads to the question under both."""
    conditions = {one.question: one for one in now.ask_if}
    if conditions.keys() != {one.question for one in before.ask_if}:
        return False
    for was in before.ask_if:
        earlier, condition = new.by_id[was.question], conditions[was.question]
        ids = [one.id for one in old.by_id[was.question].labels]
        answers = [(id,) for id in ids if category_id(id) in earlier.categories]
        for answer in [*answers, (), CANNOT_TELL]:
            if was.is_met(answer) != condition.is_met(earlier.resolve(answer)):
                return False
    return True


def describe_revision(version: int) -> str:
    """Say which answers a model is held against, once a question has been revised."""
    return (
        f"The question was revised in version {version} of the codebook, so only the items that "
        "were first answered since count. To count the others, have all its answers coded again."
    )
