"""Adding items in batches that become visible together.

The caller has checked the items, and sees to it that one project has one load at a time.
"""

import datetime
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.db.models import Count, Max

from annotation.answers import gold_rules
from annotation.answers.gold import rewind_everyone
from annotation.db import sql
from annotation.db.locks import locked
from annotation.items import blind, order
from annotation.jobs.due import changed
from annotation.models import Document, Item, Project

_COLUMNS = ("project_id", "key", "text", "target", "date", "metadata", "document_id", "position")
_DRAWN_COLUMNS = ("fingerprint", "blind", "chance", "rank", "vacancies")
_FEW = 5_000


class NewItem(NamedTuple):
    key: str
    text: str
    target: str = ""
    document: str = ""
    date: datetime.date | None = None
    metadata: dict[str, Any] | None = None


def add_items(project: Project, items: Sequence[NewItem]) -> None:
    for batch in sql.batches(items):
        stage(project, batch)
    with publishing(project):
        pass


def stage(project: Project, items: Sequence[NewItem]) -> None:
    """Store one batch out of sight. Sentences follow those that their document already has."""
    fingerprints = [blind.fingerprint(project, item.text) for item in items]
    with locked(project):
        documents = _documents(project, {item.document for item in items} - {""})
        chance = project.blind_chance
        vacancies = {
            flag: gold_rules.required_answers(project, blind=flag) for flag in (False, True)
        }
        values = []
        for item, fingerprint in zip(items, fingerprints, strict=True):
            document_id, position = documents.get(item.document, (None, 0))
            if document_id:
                documents[item.document] = document_id, position + 1
            is_blind = blind.is_blind(fingerprint, chance)
            rank = order.rank(project, order.unit(item.document, item.key, item.target), position)
            date = item.date and item.date.isoformat()
            metadata = json.dumps(item.metadata) if item.metadata else None
            given = (project.pk, item.key, item.text, item.target, date, metadata)
            drawn = (fingerprint, is_blind, chance, rank, vacancies[is_blind])
            values.append((*given, document_id, position, *drawn))
        sql.insert_many(Item, _COLUMNS + _DRAWN_COLUMNS, values)


@contextmanager
def publishing(project: Project) -> Iterator[None]:
    """Make every staged item visible at once, in one transaction with the caller's block."""
    project.refresh_from_db(fields=["blind_share", "blind_first", "last_item_id"])
    staged = project.stored_items.filter(id__gt=project.last_item_id)
    added = staged.aggregate(count=Count("id"), last=Max("id"))
    # In a young project, a small load already makes the planner's figures far too low.
    if added["count"] > min(_FEW, max(100, project.item_count / 10)):
        sql.refresh_statistics()
    blind.draw_for_staged(project)
    with locked(project):
        project.item_count += added["count"]
        project.last_item_id = added["last"] or project.last_item_id
        project.save(update_fields=["item_count", "last_item_id"])
        rewind_everyone(project)
        changed(project, "items")
        yield


def _documents(project: Project, names: set[str]) -> dict[str, tuple[int, int]]:
    """Each document's id and next free position. Those that are new are created."""
    Document.objects.bulk_create(
        (Document(project=project, name=name) for name in sorted(names)), ignore_conflicts=True
    )
    found = project.documents.filter(name__in=names).annotate(last=Max("item__position"))
    return {
        name: (id, 0 if last is None else last + 1)
        for name, id, last in found.values_list("name", "id", "last")
    }
