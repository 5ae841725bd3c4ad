"""Putting a decided item into the guidelines, and taking it out again."""

from dataclasses import replace

from annotation.answers.gold_rules import required_answers
from annotation.codebook import LabelIds, Node
from annotation.codebook.changes import changes
from annotation.editor.versions import add_example, publish
from annotation.errors import InputError
from annotation.models import Item, Member


def add(member: Member, item: Item, answer: LabelIds) -> int:
    """Give the number of the codebook version that holds the example."""
    project = member.project
    if item.blind and item.answer_count < required_answers(project, blind=True):
        raise InputError("This item is still collecting blind answers, so it cannot be shown yet.")
    add_example(project, item, answer, by=member)
    return project.version


def withdraw(member: Member, *, added_in: int) -> None:
    """Publish the codebook without what that version added, unless it has been edited out."""
    project = member.project
    before, after = project.codebook_at(added_in - 1), project.codebook_at(added_in)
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

    # An example of "none applies" is a line of the guidelines.
    current = project.codebook
    lines = {*after.guidelines.splitlines()} - {*before.guidelines.splitlines()}
    kept = [line for line in current.guidelines.split("\n") if line not in lines or line[:1] != "-"]
    guidelines = before.guidelines if current.guidelines == after.guidelines else "\n".join(kept)
    new = replace(current, nodes=without(current.nodes), guidelines=guidelines)
    if changes(current, new):
        publish(project, new, by=member, note="Withdrew an example")
