"""What to label next: the uncertain and unfamiliar items trade places with those at the front.

A unit is a document, or an item without one. Blind items never move, so the part of them that is
done stays a random sample; nor does a unit that anyone has been served from.
"""

from typing import Any

from django.db.models import Avg, Case, Count, F, FilteredRelation, Min, Q, QuerySet, When
from django.db.models.functions import Coalesce

from annotation.db import sql
from annotation.db.locks import locked
from annotation.items import order
from annotation.models import Assignment, Item, Job, Project
from classifier.models import ModelOptions, Predictor
from classifier.predictions.confidence import confidence_of, second_opinion
from classifier.predictions.reader import abstention_ids, not_ruled_out
from classifier.predictions.sources import companions
from classifier.raters import versions
from classifier.training.examples import BATCH, every_item

# How many items are brought forward. Each new version chooses afresh.
FRONT_ITEMS = 5_000
# A document's ranks begin at a multiple of this. One that takes its place starts halfway, after
# the blind sentences that stayed, so that the two are not served in turns.
PLACE = 2**order.POSITION_BITS
# Other priorities are from 0 to 1.
ABSTENTION_PRIORITY = 2.0


def order_job(job: Job) -> None:
    project = job.project
    assert project
    informative = [
        options
        for options in ModelOptions.of_each(project)
        if options.order == ModelOptions.Order.INFORMATIVE
    ]
    reordered = project.model_options.filter(reordered=True).exists()
    if reordered:
        order.restore_ranks(project, _out_of_place(project, informative=bool(informative)))
    if models := [model for options in informative if (model := ordering_model(options))]:
        _bring_forward(project, models)
    elif reordered and not informative:
        with locked(project):
            project.model_options.update(reordered=False)


def ordering_model(options: ModelOptions) -> Predictor | None:
    """Return the outside source, or else a version that is trusted, or else the newest outside."""
    outside = versions.listed(options.project, options.asked).filter(number=None)
    return options.outside_source or options.trusted_version or outside.order_by("id").last()


def _priority(project: Project, model: Predictor) -> Any:
    """Return how much the prediction `made` wants a person. An abstention wants one most."""
    if not model.is_outside:
        return F("made__priority")
    doubt = 1 - confidence_of(second_opinion(model), prediction="made")
    abstains = Q(made__value__in=abstention_ids(project, model.asked))
    return Case(When(abstains, then=ABSTENTION_PRIORITY), default=doubt)


def _out_of_place(project: Project, *, informative: bool) -> QuerySet[Item]:
    """Select the items that may have been moved and should not stay so."""
    # A changed blind share can make an item blind after it was moved.
    items = order.unserved(every_item(project)).filter(Q(blind=True) if informative else Q())
    # Among documents, the draw itself deals out the places of blind items.
    return items.filter(blind=False) if project.documents.exists() else items


def _bring_forward(project: Project, models: list[Predictor]) -> None:
    """Order by the mean priority that these give an item, over the questions that it is asked."""
    priorities = []
    for model in models:
        allowed = not_ruled_out(project, model.asked, companions(project, model), item="pk")
        priorities.append(When(allowed & Q(made__predictor=model), then=_priority(project, model)))
    begun = Assignment.objects.filter(
        member__project=project, served_at__isnull=False, item__document__isnull=False
    ).exclude(kind=Assignment.Kind.PILOT)
    movable = order.unserved(every_item(project)).filter(blind=False)
    # Its blind sentences come up in their own turn, which does not begin a document.
    movable = movable.exclude(document__in=begun.filter(item__blind=False).values("item__document"))
    units = (
        movable.annotate(
            made=FilteredRelation("predictions", condition=Q(predictions__predictor__in=models))
        )
        .values(unit=Coalesce("document", -F("id"), output_field=Item._meta.pk))
        .annotate(
            priority=Avg(Case(*priorities)),
            first=Min("rank"),
            size=Count("id", distinct=True),
        )
    )
    best, size = {}, 0
    for row in units.filter(priority__isnull=False).order_by("-priority", "first")[:FRONT_ITEMS]:
        if size < FRONT_ITEMS:
            best[row["unit"]], size = row["first"], size + row["size"]
    front = dict(units.order_by("first").values_list("unit", "first")[: len(best)])
    in_order = [*best, *(unit for unit in front if unit not in best)]
    now = {unit: rank // PLACE for unit, rank in (front | best).items()}
    places = dict(zip(in_order, sorted(now.values()), strict=True))
    moves = [unit for unit in places if places[unit] != now[unit]]
    ranks: dict[int, int] = {}
    for batch in sql.batches(moves, BATCH):
        ranks |= {-unit: places[unit] * PLACE for unit in batch if unit < 0}
        sentences = movable.filter(document__in=[unit for unit in batch if unit > 0])
        for id, document, position in sentences.values_list("id", "document", "position"):
            ranks[id] = places[document] * PLACE + PLACE // 2 + position
    if ranks:
        with locked(project):
            project.mark_influenced()
            project.model_options.update(reordered=True)
        order.set_ranks(project, ranks.items(), "AND NOT blind")
