"""Counts over the whole corpus, by group. They change only with a load or a labelling."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from typing import Any

from django.db.models import (
    Case,
    Count,
    Exists,
    F,
    FilteredRelation,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
    When,
    Window,
)
from django.db.models.functions import Cast, Coalesce, Left

from annotation.codebook import Question
from annotation.db import sql
from annotation.errors import InputError
from annotation.items.conditions import MetadataValue
from annotation.models import Item, PilotItem, Project
from classifier.models import Predictor
from classifier.predictions.reader import not_ruled_out
from classifier.predictions.sources import companions
from classifier.prevalence.scope import chances_to_answer
from classifier.training.examples import every_item

METADATA = "metadata."
DATE_LENGTHS = {"year": 4, "month": 7, "day": 10}
GROUPINGS = ("document", "target", *DATE_LENGTHS)
MAX_INTAKES = 50


@dataclass
class Counts:
    """One group's counts. Items with imported answers were taken out of the draw, and are `known`.

    An item with no prediction, or with one that its filter rules out, counts under the value 0.
    """

    # The other items: by intake, by predicted value, and how many documents they are in.
    by_intake: Counter[int] = field(default_factory=Counter)
    predicted: Counter[int] = field(default_factory=Counter)
    documents: int = 0
    # The known items: by predicted value, and their answers with each item counting once.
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
    """Return an item's group as text, which is empty if it has none."""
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
    """Return those of `GROUPINGS` for which some item has a value. It may read every item."""
    items = every_item(project)
    return [
        *["document"] * project.documents.exists(),
        *["target"] * items.exclude(target="").exists(),
        *[*DATE_LENGTHS] * items.exclude(date=None).exists(),
    ]


def is_known(project: Project, question: Question) -> Case:
    """Return whether imported answers have taken an item out of the draw."""
    imported = chances_to_answer(project, question, "imported").filter(round=0)
    return Case(When(chance=0, then=Exists(imported.filter(item=OuterRef("pk")))), default=False)


def known_answers(project: Project, question: Question) -> QuerySet[Any]:
    """Select the imported answers by which such items count."""
    # Files often have other people for each question, who did not leave the rest empty.
    deciding = chances_to_answer(project, replace(question, required=True), "imported")
    return deciding.filter(round=0, item__chance=0, item__lte=project.last_item_id)


def take_census(project: Project, question: Question, model: Predictor | None, by: str) -> Census:
    if by:
        return _count(project, question, model, by)
    loads = tuple(project.loads.values_list("finished_at", flat=True).order_by("-id")[:MAX_INTAKES])
    facts = (
        project.seed,
        project.item_count,
        project.last_item_id,
        *find_intake_ends(project),
        *loads,
    )
    models = [model, *chain(*companions(project, model).values())] if model else []
    counted = [(one.pk, one.counted_at, one.prediction_count) for one in models]
    return _count_once(project, question, model, (*facts, *counted))


@lru_cache(maxsize=128)
def _count_once(
    project: Project, question: Question, model: Predictor | None, _facts: tuple[Any, ...]
) -> Census:
    return _count(project, question, model, "")


def _count(project: Project, question: Question, model: Predictor | None, by: str) -> Census:
    ends, groups = find_intake_ends(project), defaultdict[str, Counts](Counts)
    items = every_item(project).annotate(group=group_of(by), known=is_known(project, question))
    made = FilteredRelation(
        "predictions", condition=Q(predictions__predictor=model.pk if model else 0)
    )
    predicted: Any = F("made__value")
    if model and (asked := not_ruled_out(project, question, companions(project, model), item="pk")):
        predicted = Case(When(asked, then=predicted))
    counted = items.annotate(
        made=made,
        predicted=predicted,
        turn=Case(*(When(id__lte=end, then=n) for n, end in enumerate(ends)), default=len(ends)),
    ).values_list("group", "known", "turn", "predicted")
    for group, known, intake, value, count in counted.annotate(Count("id")).order_by():
        if known:
            groups[group].known_predicted[value or 0] += count
        else:
            groups[group].predicted[value or 0] += count
            groups[group].by_intake[intake] += count

    if project.documents.exists():
        units = Count("document", distinct=True) + Count("id", filter=Q(document=None))
        for group, count in items.filter(known=False).values_list("group").annotate(units=units):
            groups[group].documents = count
    if any(counts.known_predicted for counts in groups.values()):
        for group, value, share in _imported_shares(known_answers(project, question), by):
            groups[group].known_answers[value] += share
    return Census(ends, dict(groups))


def _imported_shares(known: QuerySet[Any], by: str) -> Iterator[tuple[str, int, float]]:
    """Yield (group, value, how many items gave it), where an item's answers share one count."""
    group: Any = Value("")
    if by:
        group = Subquery(Item.objects.filter(pk=OuterRef("item")).values(name=group_of(by)))
    among = Window(Count("id"), partition_by="item")
    given = known.annotate(name=group, among=among).values_list("name", "in_scope", "among")
    query, parameters = given.query.sql_with_params()
    # The ORM cannot group by a window function.
    for name, value, answer_count, count in sql.rows(
        f"SELECT name, in_scope, among, COUNT(*) FROM ({query}) given GROUP BY 1, 2, 3", parameters
    ):
        yield name, value, count / answer_count


def find_intake_ends(project: Project) -> list[int]:
    """Return where loads end. Small ones are counted with the next."""
    intakes = project.intakes.filter(last_item__lt=project.last_item_id)
    ends = [0]
    for end in intakes.order_by("last_item").values_list("last_item", flat=True):
        if end - ends[-1] >= project.item_count / MAX_INTAKES:
            ends.append(end)
    return _without_used_up(project, ends[1:][-MAX_INTAKES:])


def _without_used_up(project: Project, ends: list[int]) -> list[int]:
    """Count a load with its neighbour if pilots have left it no blind item, ever to be checked."""
    discussed = PilotItem.objects.filter(
        round__project=project, round__discussed_at__isnull=False, item__chance__gt=0
    )
    if not ends or not (piloted := list(discussed.values_list("item", flat=True))):
        return ends
    kept = [0]
    for end in [*ends, project.last_item_id]:
        blind = project.stored_items.filter(blind=True, id__gt=kept[-1], id__lte=end)
        if not any(kept[-1] < id <= end for id in piloted) or blind.exists():
            kept.append(end)
    return kept[1:-1]
