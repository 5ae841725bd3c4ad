"""Drawing a pilot's items at random, from texts that are new to its people.

Blind items come last. Those that the team discusses are lost to the blind sample, and the others
are a random sample of the corpus too.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from django.db.models import BigIntegerField, Count, Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Cast

from annotation.db import sql
from annotation.errors import InputError
from annotation.items.conditions import MetadataValue
from annotation.items.sample import of_texts, repeated_texts
from annotation.items.search import HasMetadata
from annotation.models import Assignment, Item, Member, PilotItem, Project, SeenText
from annotation.rounds.serving import FINISHED
from annotation.words import counted

MAX_ITEMS = 2_000
# In place of a metadata column, unless there is one of this name.
BY_DOCUMENT = "document"
_PRIME = 2**31 - 1
_SPARE_IDS, _IDS_PER_ITEM = 500, 4


class Drawn(NamedTuple):
    id: int
    blind: bool


def draw_items(
    project: Project, *, size: int, column: str, people: Sequence[Member], number: int
) -> list[Drawn]:
    """Return the items of the round with this number, in the order in which they are served.

    With a `column`, its values take turns, and one that runs out leaves its turns to the others.
    """
    if not 0 < size <= MAX_ITEMS:
        raise InputError(f"A pilot has from 1 to {MAX_ITEMS:,} items.", field="items")
    chance = random.Random(f"{project.seed} pilot {number}")
    if not column and (some := _some_items(project, size, chance)):
        drawn = _draw(project, size, column, people, chance, among=some)
        if sum(not item.blind for item in drawn) == size:
            return drawn
    drawn = _draw(project, size, column, people, chance)
    if len(drawn) < size:
        raise InputError(
            f"The project has {counted(len(drawn), 'text')} that these people have not had and "
            f"that no other pilot took: {'ask for fewer, or ' if drawn else ''}load more.",
            field="items",
        )
    return drawn


def _some_items(project: Project, size: int, chance: random.Random) -> list[int]:
    """Return random ids in a large project, which as a rule are enough to draw from."""
    count = _SPARE_IDS + _IDS_PER_ITEM * size
    if project.item_count < 2 * count:
        return []
    return chance.sample(range(project.find_first_item_id(), project.last_item_id + 1), count)


def _draw(
    project: Project,
    size: int,
    column: str,
    people: Sequence[Member],
    chance: random.Random,
    *,
    among: Sequence[int] = (),
) -> list[Drawn]:
    """Draw up to `size` items, from all or from `among` these ids."""
    offered, texts = _offered(project, people), None
    if among:
        offered = offered.filter(id__in=sql.listed(among))
        texts = list(offered.values_list("fingerprint", flat=True))
    shuffled = (F("fingerprint") + Cast("id", BigIntegerField()) * 7919) % _PRIME
    offered = offered.order_by("blind", shuffled * chance.randrange(2**20, _PRIME) % _PRIME)
    rows = offered.values_list("id", "blind", "fingerprint", "target", _group(project, column))
    taken = _taken_texts(project, people, texts)
    always_checked = repeated_texts(project, texts).checked_share
    groups: dict[Any, list[Drawn]] = defaultdict(list)
    for id, blind, fingerprint, target, value in rows.iterator(5_000):
        group = groups[value or ""]
        if len(group) == size and not column:
            break
        if len(group) < size and (fingerprint, target) not in taken:
            taken.add((fingerprint, target))
            group += [] if fingerprint in always_checked else [Drawn(id, blind)]
    in_turns = zip_longest(*chance.sample(list(groups.values()), len(groups)))
    return [item for item in chain.from_iterable(in_turns) if item][:size]


def _offered(project: Project, people: Sequence[Member]) -> QuerySet[Item]:
    """Return the items that all these people may be served."""
    kept = project.documents.filter(assignees__isnull=False).values("id")
    shared = project.documents.filter(assignees__in=people).alias(count=Count("assignees"))
    closed = kept.exclude(id__in=shared.filter(count=len(people)).values("id"))
    items = project.items.exclude(state=Item.State.EXCLUDED).exclude(document__in=closed)
    exported = [person.saw_labels_at for person in people if person.saw_labels_at]
    return items.exclude(labelled_at__lte=max(exported)) if exported else items


def _group(project: Project, column: str) -> Any:
    if not column:
        return Value("")
    if project.items.filter(HasMetadata(column, "")).exists():
        return MetadataValue(column)
    if column == BY_DOCUMENT and project.documents.exists():
        return F("document")
    first = project.items.exclude(metadata=None).values_list("metadata", flat=True).first()
    hint = f"; there are: {', '.join(sorted(first)[:20])}" if first else ""
    raise InputError(f'No item has the metadata column "{column[:80]}"{hint}.', field="by")


def _taken_texts(
    project: Project, people: Sequence[Member], texts: Sequence[int] | None
) -> set[tuple[int, str]]:
    """Return the fingerprint and target of each text that is public, piloted or known to them.

    Given the fingerprints of some `texts`, it may leave out the others.
    """
    finished = Assignment.objects.filter(
        item=OuterRef("item"), kind=Assignment.Kind.PILOT, status__in=FINISHED
    )
    piloted = PilotItem.objects.filter(
        Q(round__ended_at=None) | Exists(finished), round__project=project
    )
    had = Assignment.objects.filter(member__in=people).exclude(
        status=Assignment.Status.RELEASED, assisted=False, exposed=False
    )
    seen = SeenText.objects.filter(of_texts(texts), member__in=people)
    if texts is not None:
        had = had.filter(item__in=project.stored_items.filter(of_texts(texts)))
    return {
        *piloted.values_list("item__fingerprint", "item__target"),
        *had.values_list("item__fingerprint", "item__target").iterator(5_000),
        *seen.values_list("fingerprint", "target"),
        *project.stored_items.filter(public=True).values_list("fingerprint", "target"),
    }
