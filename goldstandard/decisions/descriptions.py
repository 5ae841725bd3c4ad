"""What every list of gold shares: who may see it, and how items and decisions are described."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Case, F, Q, When
from django.db.models.lookups import Exact

from annotation import label_sets
from annotation.answers import exposure
from annotation.codebook import LabelIds
from annotation.codebook.levels import levels
from annotation.models import Item, Member, Project, Value
from annotation.work.payloads import describe_item
from goldstandard.decisions.outcomes import in_force
from goldstandard.models import Decision

Payload = dict[str, Any]


def revealed(member: Member, item_ids: Iterable[int]) -> set[int]:
    """Those of the items that the member may be shown unasked. They now count as seen."""
    items = Item.objects.filter(id__in=list(item_ids)).exclude(exposure.may_still_be_given(member))
    ids = list(items.values_list("id", flat=True))
    exposure.reveal(member, ids)
    return {*ids}


def same_answer(project: Project, one: str, other: str) -> Q:
    """Whether two label set fields hold the same answer, as far as their valences are known.

    Two ids can be one answer after a merge, or once a label no longer takes a valence.
    """
    question, answers = project.codebook.question(), label_sets.answers(project)
    same = _same_meaning(answers, one, other)
    if lacking := [id for id, answer in answers.items() if question.lacks_valence(answer)]:
        level = levels(question)["category"]
        categories = {id: level.project(answer) for id, answer in answers.items()}
        either = Q(**{f"{one}__in": lacking}) | Q(**{f"{other}__in": lacking})
        same |= either & _same_meaning(categories, one, other)
    return same


def _same_meaning(answers: dict[int, LabelIds], one: str, other: str) -> Q:
    first = {answer: id for id, answer in answers.items()}
    moved = {id: first[answer] for id, answer in answers.items() if first[answer] != id}

    def canonical(field: str) -> Case:
        whens = [When(**{field: id}, then=to) for id, to in moved.items()]
        return Case(*whens, default=F(field), output_field=Value._meta.pk)

    return Q(Exact(canonical(one), canonical(other)))


def names(project: Project, label_set: Value | None) -> list[str] | None:
    return label_sets.names(project, label_set.key if label_set else None)


def describe_decision(project: Project, decision: Decision) -> Payload:
    return {
        "id": decision.pk,
        "outcome": decision.outcome,
        "labels": names(project, decision.label_set),
        "reason": decision.reason,
        "note": decision.note,
        "curator": decision.author and decision.author.name,
        "method": decision.batch and decision.batch.method,
        "confidence": decision.confidence,
        "created_at": decision.created_at,
        "undone_at": decision.undone_at,
    }


def describe_gold(project: Project, items: Sequence[Item]) -> list[Payload]:
    """Each item with its gold and the decision behind it. Select `gold` and `document` with it."""
    decisions = in_force(items)
    return [
        {
            "item": describe_item(item),
            "state": item.state,
            "gold": names(project, item.gold),
            "decision": describe_decision(project, decisions[item.pk])
            if item.pk in decisions
            else None,
        }
        for item in items
    ]


def describe_log(member: Member, decisions: Sequence[Decision]) -> list[Payload]:
    """Labels and remarks are left out for an item that the member may still be given."""
    shown = revealed(member, (one.item_id for one in decisions))
    return [
        describe_decision(member.project, one)
        | {"item": describe_item(one.item)}
        | ({} if one.item_id in shown else {"labels": None, "reason": "", "note": ""})
        for one in decisions
    ]
