"""Where gold differs from an annotator's answer, and their objections to it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, F, FilteredRelation, OuterRef, Q, QuerySet

from annotation.answers import exposure
from annotation.answers.gold_rules import SET_BY_HAND
from annotation.codebook import Question
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.items.sample import of_texts
from annotation.models import Answer, Assignment, Member
from annotation.web.access import PAUSED
from annotation.web.stretches import Search
from goldstandard.decisions.focus import Focus, Payload
from goldstandard.decisions.log import ItemRecord, read_records
from goldstandard.decisions.outcomes import check_note
from goldstandard.decisions.same_values import is_same_value
from goldstandard.models import Suspect
from goldstandard.queues.suspects import find_suspects

Status = Assignment.Status


def differences(member: Member, question: Question | None = None) -> QuerySet[Assignment]:
    """Return the member's work that differs from gold, on items that can no longer be spoiled."""
    return search_differences(member, question).select(Q())


def search_differences(member: Member, question: Question | None = None) -> Search:
    """Return `differences` as a search, since no index tells which answers differ."""
    answers = _find_differing(Focus(member, question)).filter(assignment=OuterRef("pk"))
    # Someone is at work on it, or the member has it again as a repeat or a check.
    in_hand = Assignment.objects.filter(item=OuterRef("item")).filter(
        Q(status=Status.HELD) | Q(status=Status.RELEASED, member=member)
    )
    differing = member.assignments.filter(
        Exists(answers),
        ~Exists(in_hand),
        status=Status.ANSWERED,
        kind__in=Assignment.KINDS_FOR_GOLD,
        round=F("item__round"),
        item__vacancies=0,
    )
    to_come = member.project.stored_items.filter(exposure.may_still_be_given(member))
    candidates = member.assignments.filter(status=Status.ANSWERED).select_related("item__document")

    def select(which: Q) -> QuerySet[Assignment]:
        texts = dict(differing.filter(which).values_list("id", "item__fingerprint"))
        if not texts:
            return candidates.none()
        # One search for all the texts. One for each answer would read all of its copies every time.
        copies = to_come.filter(of_texts([*{*texts.values()}]))
        waiting = set(copies.values_list("fingerprint", flat=True).distinct())
        shown = [id for id, text in texts.items() if text not in waiting]
        return candidates.filter(id__in=sql.listed(shown or [0]))

    return Search(candidates, select)


def describe_differences(focus: Focus, assignments: Sequence[Assignment]) -> list[Payload]:
    """Return each answer beside its gold, for the questions in which the two differ.

    From here on, the member's answers to these items no longer change for reliability.
    """
    member, ids = focus.member, [one.item_id for one in assignments]
    exposure.reveal(member, ids)
    records = read_records(one.item for one in assignments)
    given: dict[int, dict[int, str]] = defaultdict(dict)
    differing = _find_differing(focus).filter(assignment__in=assignments).order_by("id")
    for id, question, key in differing.values_list("assignment", "question", "value__key"):
        given[id][question] = key
    waiting = {*find_suspects(focus, ids).filter(member=member).values_list("id", flat=True)}
    objections = {
        (one.item_id, one.question): {"note": one.note, "answered": one.pk not in waiting}
        for one in Suspect.objects.filter(member=member, item__in=ids)
    }
    described = []
    for one in assignments:
        record, keys = records[one.item_id], given[one.pk]
        gold = {id: key for id, key in record.gold_keys.items() if id in keys}
        reasons = {
            q.name: _explain(record, q) | {"objection": objections.get((one.item_id, q.id))}
            for q in focus.questions
            if q.id in keys or focus.question
        }
        described.append(
            {
                "item": focus.describe_item(one.item),
                "answer": focus.to_json(keys),
                "gold": focus.to_json(gold),
                **(reasons[focus.question.name] if focus.question else {"questions": reasons}),
            }
        )
    return described


def object_to(
    member: Member, *, item_id: int, note: str, question: Question | None = None
) -> Assignment:
    """Put an item first in the consistency queue. A second objection replaces the first.

    The question can be left out if the member's answer differs in only one.
    """
    if member.status == Member.Status.PAUSED:
        raise InputError(PAUSED)
    check_note(note)
    if not note.strip():
        raise InputError("Say why you object.", field="note")
    with locked(member.project):
        assignment = search_differences(member, question).select(Q(item=item_id)).first()
        if assignment is None:
            raise InputError("You can object only to an item in your feedback.", field="item")
        differing = _find_differing(Focus(member, question)).filter(assignment=assignment)
        (question_id, value_id, gold_id), *more = differing.values_list(
            "question", "value", "gold__value"
        )
        if more:
            raise InputError("Name the question whose gold you object to.", field="question")
        Suspect.objects.filter(member=member, item=item_id, question=question_id).delete()
        member.project.suspects.create(
            item_id=item_id,
            question=question_id,
            reason=Suspect.Reason.OBJECTION,
            score=1,
            gold_id=gold_id,
            value_id=value_id,
            member=member,
            note=note.strip(),
        )
    return assignment


def _find_differing(focus: Focus) -> QuerySet[Any]:
    """Return everyone's answers that differ from gold. Notes always do, so they are left out."""
    same_question = Q(assignment__item__golds__question=F("question"))
    gold = FilteredRelation("assignment__item__golds", condition=same_question)
    return (
        Answer.objects.alias(gold=gold)
        .alias(gold_value=F("gold__value"))
        .filter(
            # Gold that only follows from another's answer waits for a curator once it is in doubt.
            Q(gold__doubted=False) | Q(gold__state__in=SET_BY_HAND),
            ~is_same_value(focus.project, "value", "gold_value"),
            gold_value__isnull=False,
            value__isnull=False,
            question__in=[one.id for one in focus.questions if one.kind != "text"],
        )
    )


def _explain(record: ItemRecord, question: Question) -> Payload:
    """Return how the question came by its gold, and the curator's reason."""
    decision = next(iter(record.find_in_force([question.id])), None)
    return {
        "state": record.state_of(question.id),
        "reason": decision and decision.reason,
        "note": decision and decision.note,
        "method": decision and decision.batch and decision.batch.method,
    }
