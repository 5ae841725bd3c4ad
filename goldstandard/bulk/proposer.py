"""Working out a batch's proposals from all of a question's answers."""

import numpy as np
from django.db import transaction
from django.db.models import F, Max
from django.db.models.functions import Coalesce

from annotation.answers.reader import with_answer
from annotation.answers.values import store_value, stored_values
from annotation.codebook import CANNOT_TELL, Question, Value
from annotation.db import sql
from annotation.models import Assignment, Item, Project
from goldstandard.bulk.aggregation import METHODS, Integers, Votes, aggregate
from goldstandard.models import Batch, Proposal, Ruling

_COLUMNS = ("batch_id", "item_id", "value_id", "confidence", "answer_count")


def store_proposals(batch: Batch) -> None:
    """Store a proposal for each dispute that has a winner, and count the others as ties."""
    project = batch.project
    question = project.codebook.by_id[batch.question]
    batch.proposals.all().delete()
    disputes = project.golds.filter(question=question.id, state=Item.State.DISPUTED)
    answer_counts = dict(disputes.values_list("item", "item__answer_count"))
    ids, votes, values, places = _read_votes(project, question)
    found = []
    if len(ids):
        chosen, confidence, tied = aggregate(
            METHODS[batch.method],
            votes,
            values,
            multiple=question.multiple,
            known=_read_decided(project, question, ids, places),
        )
        # Behind a filter, a dispute can have a lone answer, which has won no vote.
        contested = np.isin(ids, list(answer_counts)) & (np.bincount(votes.item) > 1)
        for at in np.flatnonzero(contested & ~tied).tolist():
            if can_become_gold(question, chosen[at]):
                # Rounded down to a whole percent, so that what is shown is what is compared.
                found.append((int(ids[at]), chosen[at], int(confidence[at] * 100 + 1e-9)))
    for part in sql.batches(found):
        with transaction.atomic():
            stored = {one: store_value(project, question, one) for one in {row[1] for row in part}}
            rows = [
                (batch.pk, id, stored[value], percent / 100, answer_counts[id])
                for id, value, percent in part
            ]
            sql.insert_many(Proposal, _COLUMNS, rows)
    batch.ties = len(answer_counts) - len(found)
    batch.histogram = np.bincount([row[2] for row in found] or [101], minlength=101)[:101].tolist()


def can_become_gold(question: Question, value: Value) -> bool:
    """Whether a curator could decide on this value today."""
    if question.retired:
        return False
    if isinstance(value, tuple):
        # Voting label by label can put "cannot tell" beside a label.
        return question.can_choose(value) and (value == CANNOT_TELL or CANNOT_TELL[0] not in value)
    if not isinstance(value, float):
        return True
    low, high = question.min, question.max
    return (low is None or value >= low) and (high is None or value <= high)


def _read_votes(
    project: Project, question: Question
) -> tuple[Integers, Votes, list[Value], dict[int, int]]:
    """Return the items' ids, their votes, the values voted for, and each value id's place there.

    Agreed items are among them: they are most of what shows who is reliable.
    """
    assignments = Assignment.objects.filter(
        member__in=project.members.all(),
        status=Assignment.Status.ANSWERED,
        kind__in=Assignment.KINDS_FOR_GOLD,
        round=F("item__round"),
        item__answer_count__gte=2,
    ).exclude(item__state=Item.State.EXCLUDED)
    found = with_answer(assignments, question).filter(answer__value__isnull=False)
    columns = found.values_list("item", "member", "answer__value", Coalesce("answer__suggested", 0))
    table, suggested = np.hsplit(np.fromiter(columns.iterator(), (np.int64, 4)), [3])
    if len(np.unique(table[:, 1])) > 2:
        # An accepted suggestion is as reliable as the model, not as the person who accepted it.
        table[table[:, 2] == suggested[:, 0], 1] = 0
    table = table[np.lexsort(table.T[::-1])]
    (ids, item), (_, annotator), (value_ids, choice) = (
        np.unique(column, return_inverse=True) for column in table.T
    )
    stored = stored_values(project, question)
    values = sorted({*stored.values()}, key=lambda value: (isinstance(value, tuple), value))
    index = {value: number for number, value in enumerate(values)}
    places = {id: index[value] for id, value in stored.items()}
    numbers = np.array([places[id] for id in value_ids.tolist()], np.int64)
    return ids, Votes(item, annotator, numbers[choice]), values, places


def _read_decided(
    project: Project, question: Question, ids: Integers, places: dict[int, int]
) -> dict[int, int]:
    """Return what curators decided one by one. An earlier batch's gold is only a guess."""
    live = Ruling.objects.filter(
        decision__project=project, decision__undone_at=None, question=question.id
    )
    latest = live.values("decision__item").annotate(last=Max("id")).values("last")
    by_hand = Ruling.objects.filter(id__in=latest, decision__batch=None).values("decision__item")
    decided = project.golds.filter(question=question.id, state=Item.State.DECIDED, item__in=by_hand)
    gold = {
        id: places[value] for id, value in decided.values_list("item", "value") if value in places
    }
    return {at: gold[ids[at]] for at in np.flatnonzero(np.isin(ids, list(gold))).tolist()}
