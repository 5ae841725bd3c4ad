"""Making a project from an archive.

Each table's ids are shifted into a range reserved for them, so they keep their order and need no
lookup. Rows go in by short transactions, under a passing name and with no account attached, so
people keep working and nobody can open the project before it is whole.
"""

import secrets
from collections import defaultdict
from datetime import timedelta
from typing import IO, Any

from django.db import IntegrityError, transaction
from django.db.models import Field
from django.utils import timezone

from annotation import audit
from annotation.codebook.spec import from_spec
from annotation.db import disk
from annotation.db.locks import locked
from annotation.db.purge import purge
from annotation.errors import InputError
from annotation.jobs.due import changed, want
from annotation.models import Project, Role, User
from annotation.projects.lifecycle import check_slug
from annotation.team.members import add_member
from classifier.thorough.fallback import fall_back
from transfer.archive import counters, dump, tables, upgrades
from transfer.archive.tables import Table

_ARRIVING = ".arriving-"
_MAX_IDS = 10**12


def unpack(file: IO[bytes], *, name: str, slug: str, admin: User | None = None) -> Project:
    """Make a new project called `slug` from an archive of this or any earlier version."""
    check_slug(slug)
    if Project.objects.filter(slug=slug).exists():
        raise _taken(slug)
    reader = dump.Reader(file, name=name, kind="archive")
    _erase_abandoned()
    passing_slug = f"{_ARRIVING}{timezone.now():%Y%m%d}-{secrets.token_hex(8)}"
    try:
        with reader.blamed(), upgrades.up_to_date(reader) as current:
            with disk.leaving_room():
                _Arrival(current, passing_slug).store()
            project = Project.objects.get(slug=passing_slug)
            _check_codebook(project, reader)
        _open(project, slug, admin)
    finally:
        purge(Project.objects.filter(slug=passing_slug))
    return project


def _check_codebook(project: Project, reader: dump.Reader) -> None:
    try:
        for spec in project.versions.values_list("spec", flat=True):
            from_spec(spec)
    except InputError as error:
        raise reader.damaged() from error
    project.versions.get(number=project.version)


def _taken(slug: str) -> InputError:
    return InputError(
        f'There is a project "{slug}" already: load the archive under a new short name.',
        field="slug",
    )


def _open(project: Project, slug: str, admin: User | None) -> None:
    with locked(project):
        project.slug = slug
        try:
            project.save(update_fields=["slug"])
        except IntegrityError:
            raise _taken(slug) from None
        by = add_member(project, user=admin, role=Role.ADMIN, by=None) if admin else None
        audit.record(project, "data", "Loaded the project from an archive", by=by)
        changed(project, "answers", "gold")
        # In case these were still being applied where it came from, or by an earlier version.
        want(project, "settle", "redraw")
        fall_back(project)


def _erase_abandoned() -> None:
    """What a process that was killed while unpacking has left behind."""
    yesterday = f"{_ARRIVING}{timezone.now() - timedelta(days=1):%Y%m%d}"
    purge(Project.objects.filter(slug__startswith=_ARRIVING, slug__lt=yesterday))


class _Arrival:
    def __init__(self, reader: dump.Reader, slug: str) -> None:
        self.reader, self.slug = reader, slug
        self.tables = {tables.label(table): table for table in tables.archived()}
        # For each table: the archive's range of ids, and what to add to one.
        self.ids: dict[str, tuple[range, int]] = defaultdict(lambda: (range(0), 0))
        self.begun: set[Table] = set()
        # Keys to rows that have yet to come: (table, field, the row's id, the key).
        self.postponed: list[tuple[Table, str, int, int]] = []

    def store(self) -> None:
        spans = dict(self.reader.header["ids"])
        for name in spans.keys() & self.tables.keys():
            first, last = spans[name]
            if not 0 < first <= last < _MAX_IDS:
                raise ValueError(name)
            start = counters.reserve(self.tables[name], last - first + 1)
            self.ids[name] = range(first, last + 1), start - first
        known = {tables.label(table): table for table in tables.backed_up()}
        for name, columns in self.reader.batches(known):
            # The others stay behind on purpose, as `tables.NOT_ARCHIVED` says.
            if table := self.tables.get(name):
                self._store_batch(table, columns)
        for table, field, id, key in self.postponed:
            table._base_manager.filter(pk=id).update(**{field: key})

    def _store_batch(self, table: Table, columns: dict[str, list[Any]]) -> None:
        fields = tables.columns(table)
        moved = {field.name: self._moved(table, field, columns[field.name]) for field in fields}
        ids = moved[table._meta.pk.name]
        if table is Project:
            moved["slug"] = [self.slug]
        for field in fields:
            following = tables.target(field)
            if following and field.null and (following is table or following not in self.begun):
                for row, (id, key) in enumerate(zip(ids, moved[field.name], strict=True)):
                    if key and not (following is table and key < id):
                        self.postponed.append((table, field.attname, id, key))
                        moved[field.name][row] = None
        self.begun.add(table)
        with transaction.atomic():
            dump.insert(table, moved)

    def _moved(self, table: Table, field: "Field[Any, Any]", cells: list[Any]) -> list[Any]:
        """No id can come out that was not reserved, so no row can refer to another project's."""
        column = f"{tables.label(table)}.{field.name}"
        if column in tables.ID_MARKS:
            span, shift = self.ids[tables.ID_MARKS[column]]
            return [min(id, span[-1]) + shift if span and id >= span[0] else 0 for id in cells]
        if column in tables.LOOSE_IDS:
            span, shift = self.ids[tables.LOOSE_IDS[column]]
            return [
                [id + shift for id in cell if _is_within(id, span)]
                if isinstance(cell, list)
                else (cell + shift if _is_within(cell, span) else None)
                for cell in cells
            ]
        if not field.is_relation and not field.primary_key:
            return cells
        while field.is_relation:
            table = tables.target(field)
            field = table._meta.pk
        if tables.label(table) not in self.tables:
            return [None] * len(cells)
        span, shift = self.ids[tables.label(table)]
        keys = [key for key in cells if key is not None]
        if keys and not (_is_within(min(keys), span) and _is_within(max(keys), span)):
            raise ValueError(column)
        return [None if key is None else key + shift for key in cells]


def _is_within(id: Any, span: range) -> bool:
    return type(id) is int and id in span
