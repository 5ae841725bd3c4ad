"""Counts over the whole corpus, by group. They change only with a load or a labelling."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from django.db.models import (
    Case,
    Count,
    Exists,
    F,
    FilteredRelation,
    OuterRef,
    Q,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Cast, Coalesce, Left

from annotation.errors import InputError
from annotation.items.conditions import MetadataValue
from annotation.models import Project
from classifier.evaluation.independent import answers_of
from classifier.models import Predictor
from classifier.training.examples import every_item

METADATA = "metadata."
DATE_LENGTHS = {"year": 4, "month": 7, "day": 10}
GROUPINGS = ("document", "target", *DATE_LENGTHS)
MAX_INTAKES = 50


@dataclass
class Counts:
    """One group's. Items with imported answers were taken out of the draw, and are `known`."""

    # The other items: by intake, by predicted label set, and how many documents they are in.
    by_intake: Counter[int] = field(default_factory=Counter)
    predicted: Counter[int] = field(default_factory=Counter)
    documents: int = 0
    # The known items: by predicted label set, and their answers with each item counting once.
    known_predicted: Counter[int] = field(default_factory=Counter)
    known_answers: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def items(self) -> int:
        return self.predicted.total() + self.known_predicted.total()


@dataclass(frozen=True)
class Census:
    # The last item id of each intake but the final one.
    intake_ends: list[int]
    groups: dict[str, Counts]


def group_of(by: str) -> Any:
    """An item's group as text, which is empty if it has none."""
    if by.startswith(METADATA) and by != METADATA:
        value: Any = MetadataValue(by.removeprefix(METADATA))
    elif by in DATE_LENGTHS:
        value = Left(Cast("date", TextField()), DATE_LENGTHS[by])
    elif by in GROUPINGS:
        value = F("document__name" if by == "document" else by)
    elif not by:
        value = Value("")
    else:
        raise InputError(f"Group by {', '.join(GROUPINGS)} or {METADATA}COLUMN.", field="by")
    return Coalesce(Cast(value, TextField()), Value(""), output_field=TextField())


def groupings(project: Project) -> list[str]:
    """Those of `GROUPINGS` for which some item has a value. It may read every item."""
    items = every_item(project)
    return [
        *["document"] * project.documents.exists(),
        *["target"] * items.exclude(target="").exists(),
        *[*DATE_LENGTHS] * items.exclude(date=None).exists(),
    ]


def take_census(project: Project, model: Predictor | None, by: str) -> Census:
    if by:
        return _count(project, model, by)
    loads = tuple(project.loads.values_list("finished_at", flat=True).order_by("-id")[:MAX_INTAKES])
    facts = (project.seed, project.item_count, project.last_item_id, *_intake_ends(project), *loads)
    return _count_once(project, model, (*facts, model and model.counted_at))


@lru_cache(maxsize=16)
def _count_once(project: Project, model: Predictor | None, _facts: tuple[Any, ...]) -> Census:
    return _count(project, model, "")


def _count(project: Project, model: Predictor | None, by: str) -> Census:
    ends, groups = _intake_ends(project), defaultdict[str, Counts](Counts)
    imported = answers_of(project).filter(item=OuterRef("pk"), imported=True, round=0)
    known = Case(When(chance=0, then=Exists(imported)), default=False)
    items = every_item(project).annotate(group=group_of(by), known=known)
    made = FilteredRelation(
        "predictions", condition=Q(predictions__predictor=model.pk if model else 0)
    )
    counted = items.annotate(
        made=made,
        turn=Case(*(When(id__lte=end, then=n) for n, end in enumerate(ends)), default=len(ends)),
    ).values_list("group", "known", "turn", "made__label_set")
    for group, is_known, intake, label_set, count in counted.annotate(Count("id")).order_by():
        if is_known:
            groups[group].known_predicted[label_set] += count
        else:
            groups[group].predicted[label_set] += count
            groups[group].by_intake[intake] += count

    if project.documents.exists():
        units = Count("document", distinct=True) + Count("id", filter=Q(document=None))
        for group, count in items.filter(known=False).values_list("group").annotate(units=units):
            groups[group].documents = count
    if any(counts.known_predicted for counts in groups.values()):
        own = Q(assignments__imported=True, assignments__round=0, assignments__assisted=False)
        answers = items.filter(own, known=True, assignments__measured__isnull=False)
        given = answers.values_list("group", "assignments__measured", "answer_count")
        for group, label_set, answer_count, count in given.annotate(Count("id")).order_by():
            groups[group].known_answers[label_set] += count / max(answer_count, 1)
    return Census(ends, dict(groups))


def _intake_ends(project: Project) -> list[int]:
    """Where loads end. Small ones are counted with the next."""
    intakes = project.intakes.filter(last_item__lt=project.last_item_id)
    ends = [0]
    for end in intakes.order_by("last_item").values_list("last_item", flat=True):
        if end - ends[-1] >= project.item_count / MAX_INTAKES:
            ends.append(end)
    return ends[1:][-MAX_INTAKES:]
