"""Finding items, and reading what a member may be shown of their answers."""

import time
from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from annotation import label_sets
from annotation.answers.exposure import may_still_be_given, names_shown, reveal
from annotation.items.filters import ItemFilters, LeftOut, left_out, narrow
from annotation.models import Assignment, Item, Member, Revision, Value
from annotation.work.payloads import describe_item

# No index finds words in a text on both databases. So a search reads the items in stretches, stops
# after this long, and says where to go on.
SEARCH_SECONDS = 0.15
_FIRST_STRETCH = 2_000


class Found(NamedTuple):
    ids: list[int]
    # The id after which to go on, unless there is no more.
    next_after: int | None
    # How many were met in this search, and whether it reached the last item.
    met: int
    is_complete: bool
    # Among the items that were counted, or else among those up to `next_after`.
    left_out: LeftOut


def find(filters: ItemFilters, *, after: int, limit: int, count: bool = False) -> Found:
    """With `count`, the time that is left once `limit` items are found goes into counting more."""
    project, deadline = filters.project, time.monotonic() + SEARCH_SECONDS
    items = narrow(project.stored_items.all(), filters).order_by("id").values_list("id", flat=True)
    first = project.stored_items.order_by("id").values_list("id", flat=True).first() or 1
    ids: list[int] = []
    reached, stretch, last = max(after, first - 1), _FIRST_STRETCH, project.last_item_id
    while reached < last and (count or len(ids) <= limit):
        started, end = time.monotonic(), min(reached + stretch, last)
        ids += items.filter(id__gt=reached, id__lte=end)
        reached, now = end, time.monotonic()
        if now > deadline:
            break
        if now - started < SEARCH_SECONDS / 10:
            stretch = min(stretch * 2, 32 * _FIRST_STRETCH)
    next_after = ids[limit - 1] if len(ids) > limit else reached if reached < last else None
    searched = project.stored_items.filter(
        id__gt=after, id__lte=reached if count else next_after or reached
    )
    return Found(ids[:limit], next_after, len(ids), reached >= last, left_out(searched, filters))


def described(
    member: Member, ids: list[int], *, insist: bool = False, asked_about: Collection[int] = ()
) -> list[dict[str, Any]]:
    """The items with their gold and current answers, which the member has then seen.

    Those that the member may still be given come without either, unless they `insist`.
    Members who were `asked_about` are named even where names are not shown yet.
    """
    project = member.project
    items = list(project.items.filter(id__in=ids).select_related("document").order_by("id"))
    labelled = [item.pk for item in items if item.labelled_at or item.flagged]
    guarded = Item.objects.filter(may_still_be_given(member), id__in=labelled)
    hidden = set() if insist else set(guarded.values_list("id", flat=True))
    shown = [id for id in labelled if id not in hidden]
    reveal(member, shown)

    named = {item.pk for item in items if names_shown(project, item)}
    answers = defaultdict(list)
    given = Assignment.objects.filter(
        item__in=shown, kind__in=Assignment.KINDS_FOR_GOLD, label_set__isnull=False
    )
    # By label, so that an answer's place does not say whose it is.
    for one in given.select_related("member", "label_set").order_by("label_set__key", "id"):
        answer: dict[str, Any] = {"member": None, "name": None}
        if one.item_id in named or one.member_id in asked_about:
            answer = {"member": one.member_id, "name": one.member.name}
        answers[one.item_id, one.round].append(answer | {"labels": _names(member, one.label_set)})
    golds = Value.objects.in_bulk({item.gold_id for item in items if item.pk in shown} - {None})
    plain = ("date", "metadata", "state", "blind", "flagged")
    return [
        describe_item(item)
        | {name: getattr(item, name) for name in plain}
        | {
            "hidden": item.pk in hidden,
            "gold": None if item.pk in hidden else _names(member, golds.get(item.gold_id)),
            "answers": answers[item.pk, item.round],
        }
        for item in items
    ]


def with_history(member: Member, item: Item, *, insist: bool = False) -> dict[str, Any]:
    (found,) = described(member, [item.pk], insist=insist)
    # By `found`, not by what has come in since, which the member is not on record as having seen.
    shown = [] if found["hidden"] or not (item.labelled_at or item.flagged) else [item.pk]
    revisions = Revision.objects.filter(assignment__item__in=shown).order_by("created_at", "id")
    comments = Assignment.objects.filter(item__in=shown).exclude(comment="").order_by("id")
    named = names_shown(member.project, item)
    return found | {
        "comments": [
            {"name": name if named else None, "comment": text}
            for name, text in comments.values_list("member__name", "comment")
        ],
        "history": [
            {
                "name": one.member.name if named else None,
                "labels": _names(member, one.label_set),
                "at": one.created_at,
                "version": one.version,
                **{
                    name: getattr(one.assignment, name)
                    for name in ("round", "kind", "assisted", "imported")
                },
            }
            for one in revisions.select_related("member", "label_set", "assignment")
        ],
    }


def _names(member: Member, label_set: Value | None) -> list[str] | None:
    return label_sets.names(member.project, label_set.key if label_set else None)
