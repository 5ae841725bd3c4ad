"""Reading the work that is left. Of a large corpus it reads an even sample."""

import math
from collections import Counter, defaultdict

from django.db.models import Count, F

from annotation.db import sql
from annotation.guide.forecast import CROWD, Backlog, OpenItem
from annotation.models import Assignment, Document, Item, Member, Project

MAX_READ = 1_000
Status = Assignment.Status


def read_backlog(project: Project) -> Backlog:
    to_serve = project.items.filter(vacancies__gt=0)
    # Counted by rank, the items are found in the index alone.
    total = to_serve.aggregate(count=Count("rank"))["count"]
    # An odd stride does not fall in step with files whose rows alternate.
    stride = math.ceil(total / MAX_READ) | 1 if total > MAX_READ else 1
    sample = to_serve.alias(rest=F("id") % stride).filter(rest=0).order_by("rank")
    ids = list(sample.values_list("id", flat=True)) or [*to_serve.values_list("id", flat=True)[:1]]
    workers = {*project.members.filter(worker__isnull=False).values_list("id", flat=True)}
    principal = project.principal
    return Backlog(
        _read_items(ids, workers) if ids else [],
        scale=total / len(ids) if ids else 1,
        owed=_count_owed(project, workers),
        principal=principal.pk if principal and principal.status == Member.Status.ACTIVE else None,
    )


def _read_items(ids: list[int], workers: set[int]) -> list[OpenItem]:
    items = Item.objects.filter(id__in=sql.listed(ids))
    had_by: dict[int, set[int]] = defaultdict(set)
    taken = Assignment.objects.filter(item__in=sql.listed(ids), round=F("item__round"))
    for item, member in taken.exclude(status=Status.RELEASED).values_list("item", "member"):
        had_by[item].add(member)
    kept_for: dict[int | None, set[int]] = defaultdict(set)
    assignees = Document.assignees.through.objects.filter(document__in=items.values("document"))
    for document, member in assignees.values_list("document", "member"):
        kept_for[document].add(CROWD if member in workers else member)
    return [
        OpenItem(places, frozenset(had_by[id]), frozenset(kept_for[document]))
        for id, places, document in items.order_by("rank").values_list(
            "id", "vacancies", "document"
        )
    ]


def _count_owed(project: Project, workers: set[int]) -> Counter[int]:
    own = Assignment.objects.filter(member__in=project.members.all())
    held = own.filter(status=Status.HELD, kind__in=Assignment.KINDS_FOR_GOLD)
    owed = Counter[int]()
    for rows in (held, own.filter(due__isnull=False).exclude(due=[])):
        for member, count in rows.values_list("member").annotate(Count("id")):
            owed[CROWD if member in workers else member] += count
    return owed
