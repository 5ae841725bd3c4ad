"""Changing gold on a curator's word, in a way that can be undone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.db.models import Max
from django.utils import timezone

from annotation import clock
from annotation.answers.gold import NewGold, write_gold
from annotation.db import sql
from annotation.models import Assignment, Gold, Item, Project
from goldstandard.decisions.log import find_undoable
from goldstandard.models import Decision, Ruling

State = Item.State
# A decision that is not saved yet, with the ids of its values by question id.
Draft = tuple[Decision, Mapping[int, int]]


def draft_decision(project: Project, item: Item, outcome: str, **fields: object) -> Decision:
    """Return an unsaved line for the log."""
    return Decision(
        project=project,
        item=item,
        outcome=outcome,
        version=project.version,
        previous_min_answers=item.min_answers,
        **fields,
    )


def apply_decisions(project: Project, drafts: Sequence[Draft]) -> None:
    """Set the gold of each item, or exclude it, and log the decision with all that it changed.

    The caller holds the project's lock.
    """
    item_ids = [decision.item_id for decision, _ in drafts]
    before = _read_gold(item_ids)
    _date_decisions([decision for decision, _ in drafts], before)
    golds = [gold for draft in drafts for gold in _list_new_gold(project, *draft)]
    write_gold(project, golds, "gold")
    after = _read_gold(item_ids)
    Decision.objects.bulk_create(decision for decision, _ in drafts)

    changed = {(one.item_id, one.question): one.value_id for one in golds}
    for item_id, old in before.items():
        for id, was in old.items():
            # A dispute follows from the answers, and comes back by itself.
            if was.state != State.DISPUTED and was != after[item_id].get(id):
                changed.setdefault((item_id, id), None)
    by_item = {decision.item_id: decision for decision, _ in drafts}
    Ruling.objects.bulk_create(
        Ruling(
            decision=by_item[item_id],
            question=id,
            value_id=value_id,
            previous_state=was.state,
            previous_gold_id=was.value_id,
            previous_decided_at=was.decided_at,
        )
        for (item_id, id), value_id in changed.items()
        for was in [before[item_id].get(id) or NewGold(item_id, id, State.OPEN)]
    )


def revert_decisions(project: Project, decisions: Sequence[Decision]) -> int:
    """Undo those that nothing has followed, and return their number.

    Select `item` with them. The caller holds the project's lock.
    """
    ids = find_undoable(project, decisions)
    undone = [one for one in decisions if one.pk in ids]
    sql.execute_many(
        "UPDATE annotation_item SET min_answers = %s WHERE id = %s",
        # A new round drops the requests for more answers, and undoing one must not revive others.
        [(min(one.previous_min_answers, one.item.min_answers), one.item_id) for one in undone],
    )
    now = timezone.now()
    Decision.objects.filter(id__in=ids).update(undone_at=now)
    for one in undone:
        one.undone_at = now
    rulings = Ruling.objects.filter(decision__in=ids, question__in=project.codebook.by_id)
    before = rulings.values_list(
        "decision__item", "question", "previous_state", "previous_gold", "previous_decided_at"
    )
    others = [one.item_id for one in undone]
    write_gold(project, [NewGold(*row) for row in before], "gold", others=others)
    return len(undone)


def _date_decisions(decisions: Sequence[Decision], golds: dict[int, dict[int, NewGold]]) -> None:
    """Date each after its item's answers and gold, since times tell which answers it rests on."""
    answered = Assignment.objects.filter(item__in=[one.item_id for one in decisions])
    latest = dict(answered.values_list("item").annotate(Max("changed_at")))
    for one in decisions:
        earlier = (gold.decided_at for gold in golds.get(one.item_id, {}).values())
        one.created_at = clock.now_after(latest.get(one.item_id), *earlier)


def _list_new_gold(
    project: Project, decision: Decision, value_ids: Mapping[int, int]
) -> list[NewGold]:
    item_id, at = decision.item_id, decision.created_at
    if decision.outcome == Decision.Outcome.EXCLUDE:
        return [NewGold(item_id, q.id, State.EXCLUDED, None, at) for q in project.codebook.in_use]
    return [NewGold(item_id, id, State.DECIDED, value, at) for id, value in value_ids.items()]


def _read_gold(item_ids: Sequence[int]) -> dict[int, dict[int, NewGold]]:
    found: dict[int, dict[int, NewGold]] = defaultdict(dict)
    rows = Gold.objects.filter(item__in=item_ids)
    for row in rows.values_list("item", "question", "state", "value", "decided_at"):
        found[row[0]][row[1]] = NewGold(*row)
    return found
