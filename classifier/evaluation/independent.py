"""The answers that a model can fairly be measured against."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from annotation import label_sets
from annotation.answers.reader import measured_answers
from annotation.models import Assignment, Project
from reliability.stats.arrays import Floats, Ints, Mask, runs
from reliability.stats.bases import ENOUGH_BLIND_ITEMS, headline_basis


@dataclass(frozen=True)
class Independent:
    """One entry for each answer, by rising item id."""

    item: Ints
    member: Ints
    label_set: Ints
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


def answers_of(project: Project, *bases: str) -> QuerySet[Assignment]:
    """The answers on these bases, or all that are independent."""
    return measured_answers(project, *bases or ("unassisted", "imported"))


def comparable(project: Project, answers: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Those that a model's answer can be held against: none has an unknown valence."""
    return answers.exclude(measured__in=label_sets.lacking_valence(project))


def blind_answers(project: Project) -> QuerySet[Assignment]:
    return answers_of(project, "blind").filter(item__chance__gt=0)


def read(project: Project, answers: QuerySet[Assignment]) -> Independent:
    """Rounds are never pooled: an item's answers are those of the last round that has any."""
    columns = ("item", "member", "measured", Coalesce("item__document", 0), "item__chance", "round")
    # A fingerprint is below 2**52, so a float holds it.
    found = answers.values_list(*columns, "item__fingerprint")
    table = np.fromiter(found.iterator(5_000), (float, 7))
    table = table[np.lexsort((table[:, 1], table[:, 5], table[:, 0]))]
    item, member, label_set, document, _, round, text = table.T.astype(np.intp)
    starts, sizes = runs(item)
    keep = (round == np.repeat(round[starts + sizes - 1], sizes)) & (item <= project.last_item_id)
    document = np.where(document > 0, document, -item)
    return Independent(item, member, label_set, document, table[:, 4], text).where(keep)


def ceiling_answers(project: Project) -> tuple[str, Independent]:
    """The basis of the human ceiling, and its answers: the headline's, until blind ones suffice.

    They are those of the first round, as on the dashboard.
    """

    def first_round(answers: QuerySet[Assignment]) -> Independent:
        return read(project, comparable(project, answers).filter(round=0))

    blind, steered = first_round(blind_answers(project)), project.model_influenced
    if (done := blind.paired().item_count) >= ENOUGH_BLIND_ITEMS:
        return "blind", blind
    own = blind if steered else first_round(answers_of(project, "unassisted"))
    imported = first_round(answers_of(project, "imported"))
    # Lone imported answers give no ceiling, so they count only where there are no others.
    usable = imported.paired() if own.item_count else imported
    basis = headline_basis(blind_done=done, imported=usable.item_count, steered=steered)
    return basis, imported if basis == "imported" else own
