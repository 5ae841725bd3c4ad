"""All that a curator is shown of an item."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db.models import F, Q

from annotation.answers import exposure
from annotation.answers.model_labels import standing_labels
from annotation.answers.reader import answer_keys
from annotation.models import Assignment, Item
from goldstandard.decisions.descriptions import describe_decision, describe_record
from goldstandard.decisions.focus import Focus, Payload
from goldstandard.decisions.log import ItemRecord, find_newest_revisions, read_records
from goldstandard.queues import suspects
from goldstandard.queues.claims import find_live_claims
from goldstandard.queues.precedents import describe_precedents


def describe_cases(focus: Focus, item_ids: Sequence[int]) -> list[Payload]:
    """Return the items with their answers, doubts and precedents. They now count as seen."""
    found = Item.objects.select_related("document").in_bulk(item_ids)
    records = read_records(found[id] for id in item_ids if id in found).values()
    grounds = suspects.with_details(suspects.find_suspects(focus, item_ids)).order_by("-score")
    doubts = suspects.describe_suspects(focus, list(grounds))
    doubts += [one for each in records for one in suspects.describe_unknown_valences(focus, each)]
    claims = find_live_claims().filter(item__in=item_ids).exclude(member=focus.member)
    holders = dict(claims.values_list("item", "member__name"))
    answered = _describe_answered(focus, records)
    precedents = describe_precedents(focus, [record.item for record in records])
    accepted = {
        item_id: {id: one.key for id, one in labels.items()}
        for item_id, labels in standing_labels(item_ids).items()
    }
    return [
        case
        | {
            "model_labelled": focus.to_json(accepted.get(record.item.pk, {})),
            "request": record.request and describe_decision(focus, record.request),
            "held_by": holders.get(record.item.pk),
            "doubts": [doubt for doubt in doubts if doubt["item"] == record.item.pk],
            "precedents": precedents[record.item.pk],
        }
        for record, case in zip(records, answered, strict=True)
    ]


def describe_with_answers(focus: Focus, items: Sequence[Item]) -> list[Payload]:
    """Return the items with their gold and answers. They now count as seen."""
    return _describe_answered(focus, read_records(items).values())


def _describe_answered(focus: Focus, records: Collection[ItemRecord]) -> list[Payload]:
    ids = [record.item.pk for record in records]
    exposure.reveal(focus.member, ids)
    # Read first: an answer that comes in between then makes a decision ask again.
    revisions = find_newest_revisions(ids)
    answers = _describe_answers(focus, [record.item for record in records])
    return [
        describe_record(focus, record)
        | _rate_disagreement(focus, record)
        | {
            "example": record.item.public,
            "revision": revisions.get(record.item.pk, 0),
            "answers": answers[record.item.pk],
        }
        for record in records
    ]


def _rate_disagreement(focus: Focus, record: ItemRecord) -> Payload:
    rated = record.golds.get(focus.part.id) if focus.part else record.item
    return {"severity": rated.severity if rated else 0.0, "doubted": bool(rated and rated.doubted)}


def _describe_answers(focus: Focus, items: Sequence[Item]) -> dict[int, list[Payload]]:
    named = {item.pk for item in items if exposure.names_shown(focus.project, item)}
    assignments = Assignment.objects.filter(
        Q(status=Assignment.Status.ANSWERED) | Q(flagged=True) | ~Q(comment=""),
        item__in=items,
        round=F("item__round"),
        kind__in=Assignment.KINDS_FOR_GOLD,
    ).select_related("member")
    keys, field = answer_keys([one.pk for one in assignments]), focus.answer_field
    found = defaultdict(list)
    for one in assignments:
        given = focus.to_json(keys.get(one.pk, {}))
        if given is not None or one.comment or one.flagged:
            found[one.item_id].append(
                {
                    "annotator": one.member.name if one.item_id in named else None,
                    field: given,
                    "comment": one.comment,
                    "flagged": one.flagged,
                    "assisted": one.assisted,
                }
            )
    # By value, so that an answer's place does not say whose it is.
    for answers in found.values():
        answers.sort(key=lambda one: (_order(one[field]), one["comment"]))
    return found


def _order(given: object) -> tuple[bool, list[str]]:
    return given is None, [*map(str, given if isinstance(given, list) else [given])]
