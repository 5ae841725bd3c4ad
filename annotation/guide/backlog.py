"""Reading the work that is left. Of a large corpus it reads an even sample."""

from collections import Counter, defaultdict

from django.db.models import Count, F

from annotation.db import sql
from annotation.guide.forecast import CROWD, Backlog, OpenItem
from annotation.items.even_samples import spread_ids, stride
from annotation.models import Assignment, Document, Item, Member, Project

MAX_READ = 1_000
# Up to so many ids are tried, evenly spread. With fewer open items among them, all are counted.
_PROBES, _MIN_FOUND = 10_000, 200
Status = Assignment.Status


def read_backlog(project: Project) -> Backlog:
    ids, total = sample_open_items(project)
    workers = {*project.members.filter(worker__isnull=False).values_list("id", flat=True)}
    principal = project.principal
    return Backlog(
        _read_items(ids, workers) if ids else [],
        scale=total / len(ids) if ids else 1,
        owed=_count_owed(project, workers),
        principal=principal.pk if principal and principal.status == Member.Status.ACTIVE else None,
    )


def sample_open_items(project: Project) -> tuple[list[int], int]:
    """Return the ids of some items with a free place, and about how many there are in all.

    Counting a million takes seconds, since SQLite reads each row that the index leads to.
    """
    to_serve = project.items.filter(vacancies__gt=0).values_list("id", flat=True)
    ids = list(to_serve[: MAX_READ + 1])
    if len(ids) <= MAX_READ:
        return ids, len(ids)
    for probes in (_PROBES // 4, _PROBES):
        spread, step = spread_ids(project, probes)
        probed = Item.objects.filter(id__in=sql.listed(spread))
        rows = probed.values_list("id", "project", "vacancies")
        ids = [id for id, owner, places in rows if places and owner == project.pk]
        if len(ids) >= MAX_READ:
            break
    if len(ids) < _MIN_FOUND:
        ids, step = list(to_serve), 1
    return sorted(ids)[:: stride(len(ids), MAX_READ)], len(ids) * step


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
