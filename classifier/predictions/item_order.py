"""What to label next: the uncertain and unfamiliar items trade places with those at the front.

A unit is a document, or an item without one. Blind items never move, so the part of them that is
done stays a random sample; nor does a unit that anyone has been served from.
"""

from django.db.models import Avg, Count, F, FilteredRelation, Min, Q, QuerySet
from django.db.models.functions import Coalesce

from annotation.db import sql
from annotation.db.locks import locked
from annotation.items import order
from annotation.models import Assignment, Item, Job, Project
from classifier.models import ModelOptions, Predictor
from classifier.training.examples import BATCH, every_item

# How many items are brought forward. Each new version chooses afresh.
FRONT_ITEMS = 5_000
# A document's ranks begin at a multiple of this. One that takes its place starts halfway, after
# the blind sentences that stayed, so that the two are not served in turns.
PLACE = 2**order.POSITION_BITS


def order_job(job: Job) -> None:
    project = job.project
    assert project
    options = ModelOptions.of(project)
    informative = options.order == ModelOptions.Order.INFORMATIVE
    if options.reordered:
        order.restore_ranks(project, _out_of_place(project, informative=informative))
    if informative and options.trusted_version:
        _bring_forward(project, options.trusted_version)
    elif options.reordered and not informative:
        with locked(project):
            ModelOptions.objects.filter(pk=options.pk).update(reordered=False)


def _out_of_place(project: Project, *, informative: bool) -> QuerySet[Item]:
    """Select the items that may have been moved and should not stay so."""
    # A changed blind share can make an item blind after it was moved.
    items = order.unserved(every_item(project)).filter(Q(blind=True) if informative else Q())
    # Among documents, the draw itself deals out the places of blind items.
    return items.filter(blind=False) if project.documents.exists() else items


def _bring_forward(project: Project, version: Predictor) -> None:
    begun = Assignment.objects.filter(
        member__project=project, served_at__isnull=False, item__document__isnull=False
    )
    movable = order.unserved(every_item(project)).filter(blind=False)
    # Its blind sentences come up in their own turn, which does not begin a document.
    movable = movable.exclude(document__in=begun.filter(item__blind=False).values("item__document"))
    units = (
        movable.annotate(
            made=FilteredRelation("predictions", condition=Q(predictions__predictor=version))
        )
        .values(unit=Coalesce("document", -F("id"), output_field=Item._meta.pk))
        .annotate(priority=Avg("made__priority"), first=Min("rank"), size=Count("id"))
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
            project.model_influenced = True
            project.save(update_fields=["model_influenced"])
            ModelOptions.objects.filter(project=project).update(reordered=True)
        order.set_ranks(project, ranks.items(), "AND NOT blind")
