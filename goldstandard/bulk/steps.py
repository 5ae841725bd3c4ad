"""Deciding disputes in bulk: propose, preview, accept above a threshold, undo.

A batch's status says which step is due. A small step is taken at once, a large one by a job.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum

from annotation import audit, label_sets
from annotation.answers.gold import set_by_hand
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.jobs.due import want_if_large
from annotation.models import Assignment, Item, Job, Member
from annotation.words import counted
from goldstandard.bulk import proposer
from goldstandard.decisions import descriptions, outcomes
from goldstandard.models import Batch, Decision, Proposal
from goldstandard.queues import cases

Status = Batch.Status
# Weighing this many answers takes about as long as deciding one item.
ANSWERS_PER_ITEM = 10
# Each is one turn at the project's lock, for which annotators' saves wait.
STEP = 250


def propose(member: Member, *, method: str) -> Batch:
    project = member.project
    if method not in Batch.Method.values:
        raise InputError(f"The method is {' or '.join(Batch.Method.values)}.", field="method")
    with locked(project):
        if not project.items.filter(state=Item.State.DISPUTED).exists():
            raise InputError("There are no disputes to propose labels for.")
        batch = project.batches.create(author=member, method=method, version=project.version)
        answers = project.members.aggregate(all=Sum("answered"))["all"]
        _start(batch, size=math.ceil(answers / ANSWERS_PER_ITEM))
    return batch


def accept(member: Member, batch: Batch, *, threshold: float) -> None:
    """Make gold of the proposals this confident or more, if their items are as they were."""
    if not 0 <= threshold <= 1:
        raise InputError("The threshold must be from 0 to 1.", field="threshold")
    with locked(batch.project):
        _move(member, batch, Status.PROPOSED, Status.ACCEPTING, threshold=threshold)
        confident = above(batch, threshold)
        if not confident.exists():
            why = "No proposal is that confident."
            if any(batch.histogram[math.ceil(round(threshold * 100, 6)) :]):
                why = "Every item with such a proposal has changed since, so none became gold."
            raise InputError(why, field="threshold")
        _start(batch, size=confident)


def undo(member: Member, batch: Batch) -> None:
    """Items that have been decided again since keep that later decision."""
    with locked(batch.project):
        _move(member, batch, Status.ACCEPTED, Status.UNDOING)
        _start(batch, size=batch.accepted)


def above(batch: Batch, threshold: float) -> QuerySet[Proposal]:
    """The proposals this confident or more; until they are accepted, only those that still can be.

    The least confident come first: those are the ones to look at before accepting.
    """
    to_come = batch.status in (Status.PROPOSED, Status.ACCEPTING)
    proposals = batch.proposals.filter(_can_be_accepted(batch) if to_come else Q())
    return proposals.filter(confidence__gte=threshold).order_by("confidence", "id")


def acceptable_by_percent(batch: Batch) -> list[int]:
    """The batch's histogram, less the proposals that can no longer be accepted."""
    counts, acceptable = [0] * 101, batch.proposals.filter(_can_be_accepted(batch))
    for confidence, count in acceptable.values_list("confidence").annotate(Count("id")):
        counts[round(confidence * 100)] = count
    return counts


def _can_be_accepted(batch: Batch) -> Q:
    """True of a proposal whose item is as it was, and whose labels can still be chosen."""
    question, answers = batch.project.codebook.question(), label_sets.answers(batch.project)
    revised = Assignment.objects.filter(
        item=OuterRef("item"), label_set__isnull=False, changed_at__gt=batch.created_at
    )
    gone = [id for id, answer in answers.items() if not question.can_choose(answer)]
    return Q(
        ~Exists(revised),
        ~Q(label_set__in=gone),
        item__state=Item.State.DISPUTED,
        item__answer_count=F("answer_count"),
    )


def describe(member: Member, proposals: Sequence[Proposal]) -> list[descriptions.Payload]:
    shown = descriptions.revealed(member, (one.item_id for one in proposals))
    proposals = [one for one in proposals if one.item_id in shown]
    return [
        case
        | {
            "labels": descriptions.names(member.project, one.label_set),
            "confidence": one.confidence,
        }
        for one, case in zip(
            proposals, cases.with_answers(member, [one.item for one in proposals]), strict=True
        )
    ]


def with_items(proposals: QuerySet[Proposal]) -> QuerySet[Proposal]:
    return proposals.select_related("label_set", "item__gold", "item__document")


def advance_job(job: Job, *, batch_id: int) -> None:
    for batch in Batch.objects.filter(pk=batch_id):
        _advance(batch)


def _move(member: Member, batch: Batch, needed: str, status: str, **fields: float) -> None:
    found = Batch.objects.filter(pk=batch.pk, status=needed)
    moved = found.update(status=status, author=member, **fields)
    batch.refresh_from_db(fields=["status", "author", "threshold", "accepted"])
    if not moved:
        raise ConflictError(f"Nothing was changed: this batch is {batch.status}, not {needed}.")


def _start(batch: Batch, *, size: int | QuerySet[Proposal]) -> None:
    if not want_if_large(batch.project, "bulk", size, batch_id=batch.pk):
        _advance(batch)


def _advance(batch: Batch) -> None:
    project, detail = batch.project, ""
    if batch.status == Status.PROPOSING:
        unused = project.batches.filter(author=batch.author, status=Status.PROPOSED)
        unused.filter(method=batch.method).delete()
        proposer.propose(batch)
        batch.status = Status.PROPOSED
    elif batch.status == Status.ACCEPTING:
        for ids in _in_steps(above(batch, batch.threshold or 0)):
            with locked(project):
                _accept(batch, ids)
        batch.status, batch.accepted = Status.ACCEPTED, batch.decisions.count()
        detail = f"Decided {counted(batch.accepted, 'item')} in batch {batch.pk}"
    elif batch.status == Status.UNDOING:
        for ids in _in_steps(batch.decisions.filter(undone_at=None)):
            with locked(project):
                made = Decision.objects.filter(id__in=ids).select_related("item")
                outcomes.revert(project, list(made))
        batch.status, detail = Status.UNDONE, f"Undid batch {batch.pk}"
    else:
        return
    with locked(project):
        batch.save()
        if detail:
            audit.record(
                project, "gold", f"{detail} ({batch.get_method_display()})", by=batch.author
            )


def _in_steps(rows: QuerySet[Proposal] | QuerySet[Decision]) -> Iterator[list[int]]:
    """Equal labels together, since each takes its own round of queries."""
    return sql.batches(list(rows.order_by("label_set", "id").values_list("id", flat=True)), STEP)


def _accept(batch: Batch, ids: list[int]) -> None:
    project = batch.project
    unchanged = Proposal.objects.filter(_can_be_accepted(batch), id__in=ids)
    by_answer = defaultdict(list)
    for proposal in unchanged.select_related("item", "label_set"):
        assert proposal.label_set
        by_answer[label_sets.read(project, proposal.label_set.key)].append(proposal)
    revisions = outcomes.newest_revisions([p.item_id for ps in by_answer.values() for p in ps])
    entries = []
    for answer, proposals in by_answer.items():
        shared = {"batch": batch, "label_set_id": label_sets.store(project, answer)}
        entries += [
            outcomes.entry(
                project,
                one.item,
                Decision.Outcome.GOLD,
                author_id=batch.author_id,
                confidence=one.confidence,
                revision_id=revisions.get(one.item_id),
                **shared,
            )
            for one in proposals
        ]
        items = [one.item_id for one in proposals]
        set_by_hand(project, items, state=Item.State.DECIDED, gold=answer)
    Decision.objects.bulk_create(entries)
