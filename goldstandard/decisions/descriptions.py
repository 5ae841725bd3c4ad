"""How every list describes gold and decisions."""

from collections.abc import Sequence

from annotation.models import Item
from goldstandard.decisions.focus import Focus, Payload, reveal_unasked
from goldstandard.decisions.log import ItemRecord, read_records
from goldstandard.models import Decision


def describe_decision(focus: Focus, decision: Decision) -> Payload:
    keys = {one.question: one.value.key for one in decision.rulings.all() if one.value}
    return {
        "id": decision.pk,
        "outcome": decision.outcome,
        focus.answer_field: focus.to_json(keys),
        "reason": decision.reason,
        "note": decision.note,
        "curator": decision.author and decision.author.name,
        "method": decision.batch and decision.batch.method,
        "confidence": decision.confidence,
        "created_at": decision.created_at,
        "undone_at": decision.undone_at,
    }


def describe_gold(focus: Focus, items: Sequence[Item]) -> list[Payload]:
    """Return each item with its gold and the decision behind it. Select `document` with them."""
    records = read_records(items)
    return [describe_record(focus, records[item.pk]) for item in items]


def describe_record(focus: Focus, record: ItemRecord) -> Payload:
    in_force = record.find_in_force(focus.question_ids)
    whole = {
        "item": focus.describe_item(record.item),
        "state": record.state_of(focus.question.id) if focus.question else record.item.state,
        "gold": focus.to_json(record.gold_keys),
        "decision": describe_decision(focus, in_force[0]) if in_force else None,
    }
    if focus.question:
        return whole
    questions = {
        one.name: _describe_question(Focus(focus.member, one), record, one.id)
        for one in focus.questions
        if one.id in record.golds
    }
    disputed = [name for name, one in questions.items() if one["state"] == Item.State.DISPUTED]
    return whole | {"disputed": disputed, "questions": questions}


def describe_log(focus: Focus, decisions: Sequence[Decision]) -> list[Payload]:
    """Return the decisions, without values and remarks where the member may yet get the item."""
    shown = reveal_unasked(focus.member, (one.item_id for one in decisions))
    hidden = {focus.answer_field: None, "reason": "", "note": ""}
    return [
        describe_decision(focus, one)
        | {"item": focus.describe_item(one.item)}
        | ({} if one.item_id in shown else hidden)
        for one in decisions
    ]


def _describe_question(alone: Focus, record: ItemRecord, question_id: int) -> Payload:
    gold, in_force = record.golds[question_id], record.find_in_force([question_id])
    return {
        "state": gold.state,
        "doubted": gold.doubted,
        "severity": gold.severity,
        "decision": describe_decision(alone, in_force[0]) if in_force else None,
    }
