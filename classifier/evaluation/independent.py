"""The answers that a model can fairly be measured against."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce

from annotation.answers.reader import measured_answers
from annotation.answers.values import uncertain_value_ids
from annotation.codebook import Question
from annotation.models import Project
from classifier.evaluation.revisions import find_revision
from reliability.stats.arrays import Floats, Ints, Mask, runs
from reliability.stats.bases import ENOUGH_BLIND_ITEMS, headline_basis


@dataclass(frozen=True)
class Independent:
    """One entry for each answer, by rising item id."""

    item: Ints
    member: Ints
    value: Ints
    # The document's id, or for an item without one, minus its own.
    document: Ints
    chance: Floats
    # The fingerprint that copies of a text share.
    text: Ints

    def where(self, keep: Mask) -> "Independent":
        return Independent(*(getattr(self, column.name)[keep] for column in fields(self)))

    @cached_property
    def item_runs(self) -> tuple[Ints, Ints]:
        """Where each item's answers start, and how many they are."""
        return runs(self.item)

    @property
    def item_count(self) -> int:
        return self.item_runs[0].size

    def paired(self) -> "Independent":
        """Those of the items that have at least two."""
        sizes = self.item_runs[1]
        return self.where(np.repeat(sizes > 1, sizes))


def answers_of(project: Project, question: Question, *bases: str) -> QuerySet[Any]:
    """Select the answers to the question on these bases, or all that are independent."""
    return measured_answers(project, question, *bases or ("unassisted", "imported"))


def has_imported_answers(project: Project, question: Question) -> bool:
    return answers_of(project, question, "imported").exists()


def comparable(project: Project, question: Question, answers: QuerySet[Any]) -> QuerySet[Any]:
    """Leave out what a model cannot be held against: "cannot tell" and unknown valences."""
    uncertain = uncertain_value_ids(project, question)
    return answers.alias(given=F("answer__measured")).exclude(given__in=uncertain)


def blind_answers(project: Project, question: Question) -> QuerySet[Any]:
    return answers_of(project, question, "blind").filter(item__chance__gt=0)


def read(project: Project, answers: QuerySet[Any], value: str = "answer__measured") -> Independent:
    """Read each item's answers from the last round that has any, since rounds are never pooled."""
    columns = ("item", "member", value, Coalesce("item__document", 0), "item__chance", "round")
    # A fingerprint is below 2**52, so a float holds it.
    found = answers.values_list(*columns, "item__fingerprint")
    table = np.fromiter(found.iterator(5_000), (float, 7))
    table = table[np.lexsort((table[:, 1], table[:, 5], table[:, 0]))]
    item, member, value_id, document, _, round, text = table.T.astype(np.intp)
    starts, sizes = runs(item)
    keep = (round == np.repeat(round[starts + sizes - 1], sizes)) & (item <= project.last_item_id)
    document = np.where(document > 0, document, -item)
    return Independent(item, member, value_id, document, table[:, 4], text).where(keep)


def for_each(item_ids: Ints, made: Mapping[int, int]) -> Ints:
    """Return the predicted value of each item, or 0 where there is none."""
    return np.array([made.get(id, 0) for id in item_ids.tolist()], np.intp)


def ceiling_answers(project: Project, question: Question) -> tuple[str, Independent]:
    """Return the basis of the human ceiling, and its answers.

    They are the headline's until blind ones suffice, and of the first round, as on the dashboard.
    After a revision of the question, they are those given since.
    """
    revision = find_revision(project, question)
    counted = revision.since if revision else Q(round=0)

    def first_round(answers: QuerySet[Any]) -> Independent:
        return read(project, comparable(project, question, answers).filter(counted))

    blind, influenced = first_round(blind_answers(project, question)), project.model_influenced
    if (done := blind.paired().item_count) >= ENOUGH_BLIND_ITEMS:
        return "blind", blind
    own = blind if influenced else first_round(answers_of(project, question, "unassisted"))
    imported = first_round(answers_of(project, question, "imported"))
    # Lone imported answers give no ceiling, so they count only where there are no others.
    usable = imported.paired() if own.item_count else imported
    basis = headline_basis(blind_done=done, imported=usable.item_count, model_influenced=influenced)
    return basis, imported if basis == "imported" else own
