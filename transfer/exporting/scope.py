"""Which answers the dashboard's figures rest on, so that an export can give the same figures."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Count, Min, QuerySet

from annotation.answers.reader import measured_answers
from annotation.answers.revised_codebooks import version_measured
from annotation.answers.selection import selected
from annotation.codebook import Question
from annotation.models import Project, Round
from reliability.stats.bases import headline_basis


@dataclass(frozen=True)
class Scope:
    """A question and a round, and any basis and codebook version that replace the defaults."""

    project: Project
    question: Question
    round: int = 0
    asked_basis: str = ""
    asked_version: str | None = None

    @cached_property
    def pilot(self) -> Round | None:
        return self.project.rounds.filter(number=self.round, is_pilot=True).first()

    @cached_property
    def basis(self) -> str:
        if self.asked_basis or self.pilot:
            return self.asked_basis or "unassisted"
        imported = self._answers("imported").values("item").distinct().count()
        blind = self._answers("blind").values("item").annotate(given=Count("id"))
        return headline_basis(
            blind_done=blind.filter(given__gt=1).count() if imported else 0,
            imported=imported,
            model_influenced=self.project.model_influenced,
        )

    @cached_property
    def version(self) -> int | None:
        """The revision under which the items must have been first answered, if any."""
        given_here = self._answers().filter(imported=False)
        # Answers loaded from a project that had revised its codebook can have version 0.
        if self.project.version == 1 and not given_here.filter(answer__version=0).exists():
            return None
        firsts = given_here.values("item").annotate(first=Min("answer__version"))
        return version_measured(
            self.project,
            self.question,
            self.asked_version,
            basis=self.basis,
            round=self.round,
            begun_under=firsts.values_list("first", flat=True).iterator(),
        )

    def has_item(self, item_id: int) -> bool:
        return self.version is None or item_id in self._item_ids

    @cached_property
    def _item_ids(self) -> frozenset[int]:
        under = selected(self.project, self.question, {"version": self.version})
        return frozenset(self._answers().filter(under).values_list("item", flat=True).iterator())

    def _answers(self, *bases: str) -> QuerySet[Any]:
        answers = measured_answers(self.project, self.question, *bases, round=self.round)
        return answers.filter(item__lte=self.project.last_item_id)
