"""Sending the items under a label for coding again, as a named round with its own figures."""

from django.db.models import F, Max, QuerySet

from annotation import audit, label_sets
from annotation.answers.gold import BATCH, NewGold, rewind_everyone, write_gold
from annotation.answers.gold_rules import SET_BY_HAND
from annotation.codebook.groups import labels_under
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.items.conditions import sets_holding
from annotation.jobs.due import is_large, want_if_large
from annotation.models import Assignment, Item, Job, Member, Project, Round
from annotation.progress import Progress, no_progress
from annotation.words import counted
from annotation.work.holds import release


def items_under(project: Project, label: str) -> QuerySet[Item]:
    """Those with the label in their gold or a current answer. Examples and excluded items stay."""
    return _items_with(project, labels_under(project.codebook, label))


def _items_with(project: Project, label_ids: frozenset[int]) -> QuerySet[Item]:
    sets = sets_holding(label_sets.answers(project), label_ids)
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
    items = items_under(project, label)
    count = items.count()
    ids = [] if is_large("code_again", count) else list(items.values_list("id", flat=True))
    if not count:
        raise InputError(f'No item is under "{label}", so none can be coded again.', field="label")
    with locked(project):
        if project.rounds.filter(sending__isnull=False).exists():
            raise ConflictError("The last round's items are still being sent: try again shortly.")
        number = (project.rounds.aggregate(last=Max("number"))["last"] or 0) + 1
        round = project.rounds.create(
            number=number,
            name=name or f"{label} again"[:200],
            sending=sorted(labels_under(project.codebook, label)),
        )
        detail = f"Sent {counted(count, 'item')} under “{label}” for coding again in round {number}"
        audit.record(project, "codebook", detail, by=by)
        if not want_if_large(project, "code_again", count):
            _send_back(round, ids)
    return round, count


def code_again_job(job: Job) -> None:
    assert job.project
    for round in job.project.rounds.filter(sending__isnull=False):
        items = _items_with(job.project, frozenset(round.sending or ()))
        _send_back(round, sorted(items.values_list("id", flat=True)), job.show_progress)


def _send_back(round: Round, ids: list[int], progress: Progress = no_progress) -> None:
    project = round.project
    for number, batch in enumerate(sql.batches(ids, BATCH)):
        with locked(project):
            waiting = Item.objects.filter(id__in=sql.listed(batch), round__lt=round.number)
            if batch := list(waiting.values_list("id", flat=True)):
                waiting.update(round=round.number, min_answers=0)
                release(project, item__in=sql.listed(batch))
                write_gold(
                    project, [NewGold(id, Item.State.OPEN) for id in batch], "gold", "answers"
                )
                rewind_everyone(project)
        progress("Sending items back", number * BATCH / len(ids))
    with locked(project):
        round.sending = None
        round.save(update_fields=["sending"])
