"""The order in which items are served.

Documents come in random order and their sentences in reading order. The blind sentences then trade
places with each other, so that those done at any moment are a random sample of the corpus.
A project can also have them all served first.
"""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet

from annotation.answers.gold import BATCH, rewind_everyone
from annotation.db import sql
from annotation.db.locks import locked
from annotation.items.chances import MIN_BLIND_TEXTS, copies_at, draw
from annotation.items.sample import copy_counts
from annotation.jobs.due import changed
from annotation.models import Assignment, Item, Project

POSITION_BITS = 20
# The ranks below this come before those of every document and item.
FRONT = 2**POSITION_BITS


def unit(document: str | None, key: str, target: str) -> str:
    """Return the name of what is served as one: the item's document, or the item."""
    return document or f"{key}\n{target}"


def rank(project: Project, unit: str, position: int) -> int:
    """Return an item's turn. Units come in random order, and sentences in their own."""
    return (draw(project.seed, f"rank {unit}") >> 12 << POSITION_BITS) + position


def _rank_in_front(project: Project, key: str, target: str) -> int:
    return rank(project, unit(None, key, target), 0) >> 40


def waiting_in_front(project: Project) -> QuerySet[Item]:
    """Select the items that were brought to the front as blind ones, and still await answers."""
    return project.stored_items.filter(rank__lt=FRONT, vacancies__gt=0)


def unserved(items: QuerySet[Item]) -> QuerySet[Item]:
    """Narrow the items to those that await answers and that nobody has begun."""
    served = Assignment.objects.filter(item=OuterRef("pk"), served_at__isnull=False)
    served = served.exclude(kind=Assignment.Kind.PILOT)
    return items.filter(~Exists(served), vacancies__gt=0, answer_count=0, round=0)


def spread_blind_items(project: Project) -> None:
    """Deal the places of the blind items that nobody has begun among them at random.

    Each item's turn is seeded, so doing this again moves nothing, and the items of a later load
    catch up with the earlier ones. A project small enough to be all blind keeps its reading order.
    Where the blind sample is served first, its items go to the front instead.
    """
    items = project.stored_items
    project.refresh_from_db(fields=["blind_first"])
    restore_ranks(project, waiting_in_front(project))
    if project.blind_first:
        _lead_with_blind_figures(project)
        restore_ranks(project, items.filter(blind=True, vacancies__gt=0))
        return
    if (
        not project.documents.exists()
        or items.all()[: MIN_BLIND_TEXTS + 1].count() <= MIN_BLIND_TEXTS
    ):
        return
    found = unserved(items.filter(blind=True)).values_list("id", "rank", "key", "target")
    turns = sorted(
        (rank(project, unit(None, key, target), 0), id, old)
        for id, old, key, target in found.iterator(BATCH)
    )
    places = zip(turns, sorted(old for _, _, old in turns), strict=True)
    set_ranks(project, sorted((id, new) for (_, id, old), new in places if new != old), "AND blind")


def _lead_with_blind_figures(project: Project) -> None:
    """Mark the order as steered if the blind sample holds more than its share of some texts.

    All work done would hold as many, and only the blind figures make up for that.
    """
    items, chance = project.stored_items.all(), project.blind_chance
    if project.model_influenced or chance in (0, 1):
        return
    if copy_counts(items, over=copies_at(chance, items.count())).exists():
        with locked(project):
            project.mark_influenced()
            changed(project, "answers")


def restore_ranks(project: Project, items: QuerySet[Item]) -> None:
    """Put these items where they were when they were loaded, unless they belong in front."""

    def own_rank(is_blind: bool, document: str | None, key: str, target: str, position: int) -> int:
        if is_blind and project.blind_first:
            return _rank_in_front(project, key, target)
        return rank(project, unit(document, key, target), position)

    found = items.values_list("id", "rank", "blind", "document__name", "key", "target", "position")
    moved = [
        (row[0], own) for row in found.iterator(BATCH) if (own := own_rank(*row[2:])) != row[1]
    ]
    set_ranks(project, moved)


def set_ranks(project: Project, ranks: Iterable[tuple[int, int]], condition: str = "") -> None:
    """Store pairs of an item's id and its new rank, taking the lock for a batch at a time."""
    for batch in sql.batches(ranks, BATCH):
        with locked(project):
            sql.execute_many(
                f'UPDATE annotation_item SET "rank" = %s WHERE id = %s {condition}',
                [(new, id) for id, new in batch],
            )
            rewind_everyone(project)
