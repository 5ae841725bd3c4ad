"""Which answers the dashboard's figures rest on, so that an export can give the same figures."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, Min, QuerySet

from annotation.answers.reader import measured_answers
from annotation.answers.revised_codebooks import version_measured
from annotation.answers.selection import selected
from annotation.models import Assignment, Project
from reliability.stats.bases import headline_basis


@dataclass(frozen=True)
class Scope:
    """A round, and the basis and codebook version that were asked for in place of the defaults."""

    project: Project
    round: int = 0
    asked_basis: str = ""
    asked_version: str | None = None

    @cached_property
    def basis(self) -> str:
        if self.asked_basis:
            return self.asked_basis
        imported = self._answers("imported").values("item").distinct().count()
        blind = self._answers("blind").values("item").annotate(answers=Count("id"))
        return headline_basis(
            blind_done=blind.filter(answers__gt=1).count() if imported else 0,
            imported=imported,
            steered=self.project.model_influenced,
        )

    @cached_property
    def version(self) -> int | None:
        """The revision under which the items must have been first answered, if any."""
        if self.project.version == 1:
            return None
        given_here = self._answers().filter(imported=False).values("item")
        firsts = given_here.annotate(first=Min("version")).values_list("first", flat=True)
        return version_measured(
            self.project,
            self.asked_version,
            basis=self.basis,
            round=self.round,
            begun_under=firsts.iterator(),
        )

    def has_item(self, item_id: int) -> bool:
        return self.version is None or item_id in self._item_ids

    @cached_property
    def _item_ids(self) -> frozenset[int]:
        under = self._answers().filter(selected(self.project, {"version": self.version}))
        return frozenset(under.values_list("item", flat=True).iterator())

    def _answers(self, *bases: str) -> QuerySet[Assignment]:
        answers = measured_answers(self.project, *bases)
        return answers.filter(round=self.round, item__lte=self.project.last_item_id)
