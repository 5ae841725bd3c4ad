"""Deciding disputes in bulk: propose, preview, accept above a threshold, undo.

A batch's status says which step is due. A small step is taken at once, a large one by a job.
"""

import math
from collections.abc import Iterator, Sequence

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum

from annotation import audit
from annotation.answers.gold_rules import SET_BY_HAND
from annotation.answers.values import key_to_json, stored_values
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.jobs.due import want_if_large
from annotation.models import Answer, Assignment, Gold, Item, Job, Member
from annotation.words import counted
from goldstandard.bulk import proposer
from goldstandard.decisions.focus import Focus, Payload, reveal_unasked
from goldstandard.decisions.log import find_newest_revisions, with_dependents
from goldstandard.decisions.rulings import apply_decisions, draft_decision, revert_decisions
from goldstandard.models import Batch, Decision, Proposal, Ruling
from goldstandard.queues.cases import describe_with_answers

Status = Batch.Status
# Weighing this many answers takes about as long as deciding one item.
ANSWERS_PER_ITEM = 10
# Each is one turn at the project's lock, for which annotators' saves wait.
STEP = 250


def propose(member: Member, *, method: str | None = None, question: str | None = None) -> Batch:
    """Start a batch for the disputes of the question with this name. No gold changes yet."""
    project = member.project
    if method is not None and method not in Batch.Method.values:
        raise InputError(f"The method is {' or '.join(Batch.Method.values)}.", field="method")
    with locked(project):
        asked = project.codebook.question(question)
        if asked.kind == "passages":
            raise InputError("Passages are decided one text at a time.", field="question")
        if asked.kind == "number" and method == Batch.Method.DAWID_SKENE:
            raise InputError("Numbers can be decided in bulk only by majority.", field="method")
        if not project.golds.filter(question=asked.id, state=Item.State.DISPUTED).exists():
            raise InputError("There are no disputes to propose labels for.")
        default = Batch.Method.MAJORITY if asked.kind == "number" else Batch.Method.DAWID_SKENE
        batch = project.batches.create(
            author=member, question=asked.id, method=method or default, version=project.version
        )
        answers = project.members.aggregate(all=Sum("answered"))["all"]
        _start(batch, size=math.ceil(answers / ANSWERS_PER_ITEM))
    return batch


def accept(member: Member, batch: Batch, *, threshold: float) -> None:
    """Make gold of the proposals this confident or more, if their items are as they were."""
    if not 0 <= threshold <= 1:
        raise InputError("The threshold must be from 0 to 1.", field="threshold")
    with locked(batch.project):
        _move(member, batch, Status.PROPOSED, Status.ACCEPTING, threshold=threshold)
        confident = list_proposals(batch, threshold)
        if not confident.exists():
            why = "No proposal is that confident."
            if any(batch.histogram[math.ceil(round(threshold * 100, 6)) :]):
                why = "Every item with such a proposal has changed since, so none became gold."
            raise InputError(why, field="threshold")
        _start(batch, size=confident)


def undo(member: Member, batch: Batch) -> None:
    """Put the batch's items back in dispute, but for those that have been decided again since."""
    with locked(batch.project):
        _move(member, batch, Status.ACCEPTED, Status.UNDOING)
        _start(batch, size=batch.accepted)


def list_proposals(batch: Batch, threshold: float) -> QuerySet[Proposal]:
    """Return those this confident or more; until they are accepted, only those that still can be.

    The least confident come first: those are the ones to look at before accepting.
    """
    to_come = batch.status in (Status.PROPOSED, Status.ACCEPTING)
    proposals = batch.proposals.filter(_can_be_accepted(batch) if to_come else Q())
    return proposals.filter(confidence__gte=threshold).order_by("confidence", "id")


def count_acceptable(batch: Batch) -> list[int]:
    """Return the batch's histogram, less the proposals that can no longer be accepted."""
    counts, acceptable = [0] * 101, batch.proposals.filter(_can_be_accepted(batch))
    for confidence, count in acceptable.values_list("confidence").annotate(Count("id")):
        counts[round(confidence * 100)] = count
    return counts


def can_be_undone(batch: Batch) -> bool:
    """Whether any of the batch's gold still stands as it left it."""
    golds = Gold.objects.filter(
        item=OuterRef("item"), question=batch.question, state=Item.State.DECIDED
    )
    later = Decision.objects.filter(item=OuterRef("item"), undone_at=None, id__gt=OuterRef("id"))
    reach = with_dependents(batch.project.codebook, [batch.question])
    ruled = Ruling.objects.filter(decision=OuterRef("pk"), question__in=reach)
    in_the_way = later.filter(Q(outcome=Decision.Outcome.MORE) | Exists(ruled))
    return batch.decisions.filter(Exists(golds), ~Exists(in_the_way), undone_at=None).exists()


def _can_be_accepted(batch: Batch) -> Q:
    """Select the proposals whose answers are as they were, and whose value can still be chosen."""
    project = batch.project
    question = project.codebook.by_id[batch.question]
    revised = Answer.objects.filter(
        assignment__item=OuterRef("item"), question=question.id, changed_at__gt=batch.created_at
    )
    values = stored_values(project, question).items()
    gone = [id for id, value in values if not proposer.can_become_gold(question, value)]
    golds = Gold.objects.filter(item=OuterRef("item"))
    # A filter's new gold could drop these, and nobody would have looked at them.
    dependents = with_dependents(project.codebook, [question.id]) - {question.id}
    return Q(
        Exists(golds.filter(question=question.id, state=Item.State.DISPUTED)),
        ~Exists(golds.filter(question__in=dependents, state__in=SET_BY_HAND)),
        ~Exists(revised),
        ~Exists(_recounted_answers(batch)),
        ~Q(value__in=gone),
        item__answer_count=F("answer_count"),
    )


def _recounted_answers(batch: Batch) -> QuerySet[Assignment]:
    """Select the answers behind a proposal that have been set aside or put back since."""
    people = batch.project.members.filter(recounted_at__gt=batch.created_at)
    found = Assignment.objects.filter(
        member__in=list(people.values_list("id", flat=True)), status=Assignment.Status.ANSWERED
    )
    # Dawid and Skene weigh each vote by the answers to all items.
    return found.filter(item=OuterRef("item")) if batch.method == Batch.Method.MAJORITY else found


def focus_on_batch(member: Member, batch: Batch) -> Focus:
    return Focus(member, member.project.codebook.by_id[batch.question])


def describe_proposals(focus: Focus, proposals: Sequence[Proposal]) -> list[Payload]:
    """Return each proposal with its item's answers to the question in focus."""
    assert focus.question
    shown = reveal_unasked(focus.member, (one.item_id for one in proposals))
    proposals = [one for one in proposals if one.item_id in shown]
    cases = describe_with_answers(focus, [one.item for one in proposals])
    return [
        case
        | {
            "labels": key_to_json(focus.question, one.value.key if one.value else None),
            "confidence": one.confidence,
        }
        for one, case in zip(proposals, cases, strict=True)
    ]


def with_items(proposals: QuerySet[Proposal]) -> QuerySet[Proposal]:
    return proposals.select_related("value", "item__document")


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
        unused.filter(method=batch.method, question=batch.question).delete()
        proposer.store_proposals(batch)
        batch.status = Status.PROPOSED
    elif batch.status == Status.ACCEPTING:
        for ids in _in_steps(list_proposals(batch, batch.threshold or 0)):
            with locked(project):
                _accept(batch, ids)
        batch.status, batch.accepted = Status.ACCEPTED, batch.decisions.count()
        detail = f"Decided {counted(batch.accepted, 'item')} in batch {batch.pk}"
    elif batch.status == Status.UNDOING:
        for ids in _in_steps(batch.decisions.filter(undone_at=None)):
            with locked(project):
                made = Decision.objects.filter(id__in=ids).select_related("item")
                revert_decisions(project, list(made))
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
    return sql.batches(list(rows.order_by("id").values_list("id", flat=True)), STEP)


def _accept(batch: Batch, ids: list[int]) -> None:
    project = batch.project
    unchanged = Proposal.objects.filter(_can_be_accepted(batch), id__in=ids)
    proposals = list(unchanged.select_related("item"))
    revisions = find_newest_revisions([one.item_id for one in proposals])
    drafts = [
        (
            draft_decision(
                project,
                one.item,
                Decision.Outcome.GOLD,
                author_id=batch.author_id,
                batch=batch,
                confidence=one.confidence,
                revision_id=revisions.get(one.item_id),
            ),
            {batch.question: one.value_id},
        )
        for one in proposals
        if one.value_id
    ]
    apply_decisions(project, drafts)
