"""All that a curator is shown of an item."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import F, Q

from annotation.answers import exposure
from annotation.models import Assignment, Item, Member
from goldstandard.decisions import descriptions
from goldstandard.decisions.descriptions import Payload
from goldstandard.decisions.outcomes import newest_revisions, open_requests
from goldstandard.models import Precedent
from goldstandard.queues import suspects
from goldstandard.queues.claims import live_claims

MAX_PRECEDENTS = 4
# Texts that are less alike than this share a word or two by chance.
MIN_SIMILARITY = 0.2


def cases(member: Member, item_ids: Sequence[int]) -> list[Payload]:
    """The member counts as having seen these items."""
    found = Item.objects.select_related("gold", "document").in_bulk(item_ids)
    items = [found[id] for id in item_ids if id in found]
    grounds = suspects.standing(member.project, item_ids).order_by("-score")
    doubts = suspects.describe(member, list(suspects.with_details(grounds)))
    doubts += [one for item in items for one in suspects.of_unknown_valence(member.project, item)]
    requests = {
        id: descriptions.describe_decision(member.project, request)
        for id, request in open_requests(items).items()
    }
    claims = live_claims().filter(item__in=item_ids)
    holders = dict(claims.exclude(member=member).values_list("item", "member__name"))
    return [
        case
        | {
            "request": requests.get(item.pk),
            "held_by": holders.get(item.pk),
            "doubts": [doubt for doubt in doubts if doubt["item"] == item.pk],
            "precedents": _precedents(member, item),
        }
        for item, case in zip(items, with_answers(member, items), strict=True)
    ]


def with_answers(member: Member, items: Sequence[Item]) -> list[Payload]:
    """The member counts as having seen these items."""
    ids = [item.pk for item in items]
    exposure.reveal(member, ids)
    # Read first: an answer that comes in between then makes a decision ask again.
    revisions = newest_revisions(ids)
    answers = _answers(member, items)
    return [
        gold
        | {
            "severity": item.severity,
            "doubted": item.doubted,
            "example": item.public,
            "revision": revisions.get(item.pk, 0),
            "answers": answers[item.pk],
        }
        for item, gold in zip(items, descriptions.describe_gold(member.project, items), strict=True)
    ]


def _answers(member: Member, items: Sequence[Item]) -> dict[int, list[Payload]]:
    project = member.project
    named = {item.pk for item in items if exposure.names_shown(project, item)}
    found = defaultdict(list)
    for one in Assignment.objects.filter(
        Q(status=Assignment.Status.ANSWERED) | Q(flagged=True) | ~Q(comment=""),
        item__in=items,
        round=F("item__round"),
        kind__in=Assignment.KINDS_FOR_GOLD,
    ).select_related("member", "label_set"):
        found[one.item_id].append(
            {
                "annotator": one.member.name if one.item_id in named else None,
                "labels": descriptions.names(project, one.label_set),
                "comment": one.comment,
                "flagged": one.flagged,
                "assisted": one.assisted,
            }
        )
    # By label, so that an answer's place does not say whose it is.
    for answers in found.values():
        answers.sort(key=lambda one: (one["labels"] is None, one["labels"] or [], one["comment"]))
    return found


def _precedents(member: Member, item: Item) -> list[Payload]:
    """Equal texts are looked up here, so that a decision counts from the moment that it is made."""
    with_gold = Item.objects.filter(gold__isnull=False).exclude(pk=item.pk)
    with_gold = with_gold.exclude(exposure.may_still_be_given(member))
    equal = with_gold.filter(project=member.project, fingerprint=item.fingerprint)
    equal = equal.order_by(F("decided_at").desc(nulls_last=True))[: 5 * MAX_PRECEDENTS]
    alike = Precedent.objects.filter(item=item, score__gte=MIN_SIMILARITY)
    scores = dict(alike.values_list("other", "score"))
    scores |= dict.fromkeys(equal.values_list("id", flat=True), 1.0)

    def worth(other: Item) -> tuple[object, ...]:
        decided = other.state == Item.State.DECIDED
        same = scores[other.pk] == 1 and other.target == item.target
        return (
            same,
            decided,
            scores[other.pk],
            other.decided_at.timestamp() if other.decided_at else 0,
        )

    others = with_gold.filter(id__in=scores).select_related("gold", "document")
    best = sorted(others, key=worth, reverse=True)[:MAX_PRECEDENTS]
    exposure.reveal(member, [other.pk for other in best])
    return [
        gold | {"score": scores[gold["item"]["id"]]}
        for gold in descriptions.describe_gold(member.project, best)
    ]
