"""Sending the items under a label for coding again, as a named round with its own figures."""

from django.db.models import F, Max, QuerySet

from annotation import audit, label_sets, sql
from annotation.codebook.naming import labels_under
from annotation.errors import InputError
from annotation.items.conditions import sets_holding
from annotation.locking import locked
from annotation.models import Assignment, Item, Member, Project, Round
from annotation.wording import counted
from annotation.work.holds import release
from annotation.work.rules import SET_BY_HAND
from annotation.work.standing import BATCH, rewind_everyone, settle


def items_under(project: Project, label: str) -> QuerySet[Item]:
    """Those with the label in their gold or a current answer. Examples and excluded items stay."""
    sets = sets_holding(label_sets.answers(project), labels_under(project.codebook, label))
    answers = Assignment.objects.filter(
        member__in=project.members.all(),
        status=Assignment.Status.ANSWERED,
        kind__in=Assignment.KINDS_FOR_GOLD,
        label_set__in=sets,
        round=F("item__round"),
    )
    # Any other gold is one of the answers.
    by_hand = project.items.filter(state__in=SET_BY_HAND, gold__in=sets)
    under = project.items.filter(id__in=answers.values("item").union(by_hand.values("id")))
    return under.filter(public=False).exclude(state=Item.State.EXCLUDED)


def code_again(project: Project, *, label: str, name: str, by: Member | None) -> tuple[Round, int]:
    """Give the new round and its number of items. Their answers stay with the earlier round."""
    ids = list(items_under(project, label).values_list("id", flat=True))
    if not ids:
        raise InputError(f'No item is under "{label}", so none can be coded again.', field="label")
    with locked(project):
        number = (project.rounds.aggregate(last=Max("number"))["last"] or 0) + 1
        round = project.rounds.create(number=number, name=name or f"{label} again"[:200])
        items = counted(len(ids), "item")
        detail = f"Sent {items} under “{label}” for coding again in round {number}"
        audit.record(project, "codebook", detail, by=by)
    for batch in sql.batches(ids, BATCH):
        with locked(project):
            Item.objects.filter(id__in=batch).update(
                round=number, state=Item.State.OPEN, gold=None, decided_at=None, min_answers=0
            )
            release(project, item__in=batch)
            settle(project, batch, "gold", "answers")
            rewind_everyone(project)
    return round, len(ids)
