"""Putting a decided item into the guidelines, and taking it out again."""

from dataclasses import replace

from annotation.answers.gold_rules import required_answers
from annotation.codebook import Node, Question
from annotation.codebook.changes import changes
from annotation.codebook.codebook import Values
from annotation.editor.versions import add_example, publish
from annotation.errors import InputError
from annotation.models import Item, Member


def publish_example(member: Member, item: Item, values: Values) -> int:
    """Make the item an example of these values' labels, and return the new codebook version."""
    project = member.project
    if item.blind and item.answer_count < required_answers(project, blind=True):
        raise InputError("This item is still collecting blind answers, so it cannot be shown yet.")
    labels = {q.id: values[q.id] for q in project.codebook.with_labels if q.id in values}
    if not labels:
        raise InputError("An example illustrates labels, so decide a question that has some.")
    add_example(project, item, labels, by=member)
    return project.version


def withdraw_example(member: Member, *, added_in: int) -> None:
    """Publish the codebook without what that version added, unless it has been edited out."""
    project = member.project
    before, after = project.codebook_at(added_in - 1), project.codebook_at(added_in)
    current = project.codebook
    questions = tuple(
        _drop_examples(one, before.by_id[one.id], after.by_id[one.id])
        if one.id in after.by_id
        else one
        for one in current.questions
    )
    # An example of "none applies" is a line of the guidelines.
    lines = {*after.guidelines.splitlines()} - {*before.guidelines.splitlines()}
    kept = [line for line in current.guidelines.split("\n") if line not in lines or line[:1] != "-"]
    guidelines = before.guidelines if current.guidelines == after.guidelines else "\n".join(kept)
    new = replace(current, questions=questions, guidelines=guidelines)
    if changes(current, new):
        publish(project, new, by=member, note="Withdrew an example")


def _drop_examples(question: Question, before: Question, after: Question) -> Question:
    added = {
        id: {*node.examples} - {*before.categories[id].examples}
        for id, node in after.categories.items()
    }

    def without(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(
            replace(
                node,
                examples=tuple(one for one in node.examples if one not in added.get(node.id, ())),
                children=without(node.children),
            )
            for node in nodes
        )

    return replace(question, nodes=without(question.nodes))
