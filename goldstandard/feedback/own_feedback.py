"""Where gold differs from an annotator's answer, and their objections to it."""

from collections.abc import Sequence

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotation.answers import exposure
from annotation.answers.gold_rules import SET_BY_HAND
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.models import Assignment, Item, Member
from annotation.web.access import PAUSED
from goldstandard.decisions import descriptions
from goldstandard.decisions.outcomes import check_note
from goldstandard.models import Suspect
from goldstandard.queues import suspects

Status = Assignment.Status


def differences(member: Member) -> QuerySet[Assignment]:
    """The member's answers that differ from gold, on items that can no longer be spoiled."""
    project = member.project
    # Someone is at work on it, or the member has it again as a repeat or a check.
    in_hand = Assignment.objects.filter(item=OuterRef("item")).filter(
        Q(status=Status.HELD) | Q(status=Status.RELEASED, member=member)
    )
    duplicates_to_come = Item.objects.filter(
        exposure.may_still_be_given(member),
        project=project,
        fingerprint=OuterRef("item__fingerprint"),
    )
    finished = member.assignments.filter(
        # Gold that only follows from another's answer waits for a curator once it is in doubt.
        Q(item__doubted=False) | Q(item__state__in=SET_BY_HAND),
        status=Status.ANSWERED,
        kind__in=Assignment.KINDS_FOR_GOLD,
        round=F("item__round"),
        item__gold__isnull=False,
        item__vacancies=0,
    )
    return finished.filter(
        ~descriptions.same_answer(project, "label_set", "item__gold"),
        # As one condition, both are looked up only for the few answers that differ.
        ~(Exists(in_hand) | Exists(duplicates_to_come)),
    ).select_related("label_set", "item__gold", "item__document")


def describe(member: Member, answers: Sequence[Assignment]) -> list[descriptions.Payload]:
    """From here on, the member's answers to these items no longer change for reliability."""
    project, ids = member.project, [answer.item_id for answer in answers]
    exposure.reveal(member, ids)
    waiting = {*suspects.standing(project, ids).filter(member=member).values_list("id", flat=True)}
    objections = {
        one.item_id: {"note": one.note, "answered": one.pk not in waiting}
        for one in Suspect.objects.filter(member=member, item__in=ids)
    }
    golds = descriptions.describe_gold(project, [answer.item for answer in answers])
    return [
        {
            "item": gold["item"],
            "answer": descriptions.names(project, answer.label_set),
            "gold": gold["gold"],
            "state": gold["state"],
            **{key: (gold["decision"] or {}).get(key) for key in ("reason", "note", "method")},
            "objection": objections.get(answer.item_id),
        }
        for answer, gold in zip(answers, golds, strict=True)
    ]


def object_to(member: Member, *, item_id: int, note: str) -> Assignment:
    """Put the item first in the consistency queue. A second objection replaces the first."""
    if member.status == Member.Status.PAUSED:
        raise InputError(PAUSED)
    check_note(note)
    if not note.strip():
        raise InputError("Say why you object.", field="note")
    with locked(member.project):
        answer = differences(member).filter(item=item_id).first()
        if answer is None:
            raise InputError("You can object only to an item in your feedback.", field="item")
        Suspect.objects.filter(member=member, item=item_id).delete()
        member.project.suspects.create(
            item_id=item_id,
            reason=Suspect.Reason.OBJECTION,
            score=1,
            gold_id=answer.item.gold_id,
            label_set_id=answer.label_set_id,
            member=member,
            note=note.strip(),
        )
    return answer
