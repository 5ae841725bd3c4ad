"""The answers that a model can fairly be measured against."""

from collections import defaultdict
from typing import NamedTuple

from annotation.models import Assignment, Project


class Answer(NamedTuple):
    member_id: int
    label_set_id: int


class Checked(NamedTuple):
    item_id: int
    document_id: int | None
    chance: float
    answers: list[Answer]


def checked_items(project: Project, **which: object) -> list[Checked]:
    """The items that `which` selects assignments of, each with its independent answers.

    Rounds are never pooled: an item's answers are those of the last round that has any.
    """
    found = Assignment.objects.filter(
        member__in=list(project.members.values_list("id", flat=True)),
        status=Assignment.Status.ANSWERED,
        kind=Assignment.Kind.WORK,
        assisted=False,
        measured__isnull=False,
        **which,
    ).values_list("item", "round", "item__document", "item__chance", "member", "measured")
    answers, last = defaultdict(list), {}
    for item_id, round, document_id, chance, member_id, label_set_id in sorted(found):
        answers[item_id, round].append(Answer(member_id, label_set_id))
        last[item_id] = Checked(item_id, document_id, chance, answers[item_id, round])
    return [item for item in last.values() if item.item_id <= project.last_item_id]


def blind_sample(project: Project) -> list[Checked]:
    return checked_items(project, imported=False, item__blind=True, item__chance__gt=0)
