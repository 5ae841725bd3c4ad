"""Working out a batch's proposals from all of a project's answers."""

import numpy as np
from django.db import transaction
from django.db.models import F, Max
from django.db.models.functions import Coalesce

from annotation import label_sets
from annotation.codebook import LabelIds
from annotation.db import sql
from annotation.models import Assignment, Item, Project
from goldstandard.bulk.aggregation import METHODS, Integers, Votes, aggregate
from goldstandard.models import Batch, Proposal

_COLUMNS = ("batch_id", "item_id", "label_set_id", "confidence", "answer_count")


def propose(batch: Batch) -> None:
    project = batch.project
    batch.proposals.all().delete()
    disputed = list(project.items.filter(state=Item.State.DISPUTED).values_list("id", flat=True))
    ids, votes, answers = _votes(project)
    found, batch.ties = [], 0
    if len(ids):
        chosen, confidence, tied = aggregate(
            METHODS[batch.method],
            votes,
            answers,
            multiple=project.codebook.question().multiple,
            known=_decided(project, ids, answers),
        )
        counts = np.bincount(votes.item)
        for at in np.flatnonzero(np.isin(ids, disputed)).tolist():
            if tied[at] or not project.codebook.question().can_choose(chosen[at]):
                batch.ties += 1
            else:
                # Rounded down to a whole percent, so that what is shown is what is compared.
                percent = int(confidence[at] * 100 + 1e-9)
                found.append((int(ids[at]), chosen[at], percent, int(counts[at])))
    for part in sql.batches(found):
        with transaction.atomic():
            stored = {one: label_sets.store(project, one) for one in {row[1] for row in part}}
            rows = [(batch.pk, id, stored[one], percent / 100, n) for id, one, percent, n in part]
            sql.insert_many(Proposal, _COLUMNS, rows)
    batch.histogram = np.bincount([row[2] for row in found] or [101], minlength=101)[:101].tolist()


def _votes(project: Project) -> tuple[Integers, Votes, list[LabelIds]]:
    """Agreed items are among them: they are most of what shows who is reliable."""
    found = Assignment.objects.filter(
        member__in=project.members.all(),
        status=Assignment.Status.ANSWERED,
        kind__in=Assignment.KINDS_FOR_GOLD,
        round=F("item__round"),
        item__answer_count__gte=2,
    ).exclude(item__state=Item.State.EXCLUDED)
    columns = found.values_list("item", "member", "label_set", Coalesce("suggested", 0))
    table, suggested = np.hsplit(np.fromiter(columns.iterator(), (np.int64, 4)), [3])
    if len(np.unique(table[:, 1])) > 2:
        # An accepted suggestion is as reliable as the model, not as the person who accepted it.
        table[table[:, 2] == suggested[:, 0], 1] = 0
    table = table[np.lexsort(table.T[::-1])]
    (ids, item), (_, annotator), (sets, choice) = (
        np.unique(column, return_inverse=True) for column in table.T
    )
    stored = label_sets.answers(project)
    answers = sorted({*stored.values()})
    index = {answer: number for number, answer in enumerate(answers)}
    numbers = np.array([index[stored[id]] for id in sets.tolist()], np.int64)
    return ids, Votes(item, annotator, numbers[choice]), answers


def _decided(project: Project, ids: Integers, answers: list[LabelIds]) -> dict[int, int]:
    """What curators decided one by one. An earlier batch's gold is only the model's own guess."""
    latest = project.decisions.filter(undone_at=None).values("item").annotate(last=Max("id"))
    by_hand = project.decisions.filter(
        id__in=latest.values("last"), batch=None, item__state=Item.State.DECIDED
    )
    index = {answer: number for number, answer in enumerate(answers)}
    gold = {
        id: index.get(label_sets.read(project, key))
        for id, key in by_hand.values_list("item", "item__gold__key")
    }
    places = np.flatnonzero(np.isin(ids, list(gold))).tolist()
    return {at: choice for at in places if (choice := gold[ids[at]]) is not None}
