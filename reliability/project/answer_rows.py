"""A project's answers, read from the database straight into integer columns."""

from dataclasses import dataclass, fields
from datetime import date, datetime
from functools import cached_property, partial
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import BigIntegerField, Case, Func, Q, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.answers.reader import HAS_MEASURED
from annotation.items.sample import repeated_texts
from annotation.models import Assignment, Project
from classifier.prevalence.frames import read_frame
from reliability.project import comparisons
from reliability.report.ledger import Corpus
from reliability.stats.arrays import Ints, Mask, distinct
from reliability.stats.samples import Frame, copy_weights, places
from reliability.stats.units import copy_codes

Kind = Assignment.Kind
# The codes in the `kind` and `compared` columns.
WORK, CHECK, REPEAT = range(3)
NOT_COMPARED, AGAINST_GOLD, AGAINST_CURATED_GOLD = range(3)
_QUARTER_HOUR = 900
_ROWS_AT_ONCE = 20_000
# Of a larger corpus, every so many items show well enough how it is laid out.
_FRAME_ITEMS = 20_000


@dataclass(frozen=True)
class Rows:
    """One entry for each measured answer. Ids are the database's, and 0 is none."""

    item: Ints
    member: Ints
    label_set: Ints
    suggested: Ints
    assisted: Ints
    imported: Ints
    round: Ints
    kind: Ints
    version: Ints
    time: Ints
    blind: Ints
    document: Ints
    position: Ints
    fingerprint: Ints
    gold: Ints
    compared: Ints

    def where(self, keep: Mask) -> "Rows":
        if keep.all():
            return self
        return Rows(*(getattr(self, column.name)[keep] for column in fields(self)))

    @cached_property
    def item_rows(self) -> Ints:
        """One row of each item, by rising item id."""
        ids, item = distinct(self.item)
        row = np.empty(ids.size, np.intp)
        row[item] = np.arange(item.size)
        return row

    def texts(self) -> Ints | None:
        """Which items are copies of one text, as `Answers.text` takes it."""
        return copy_codes(self.fingerprint[self.item_rows])

    def days(self) -> Ints:
        """The day of each answer in the installation's time zone, counted from 1970."""
        quarters, position = np.unique(self.time // _QUARTER_HOUR, return_inverse=True)
        zone = timezone.get_current_timezone()
        days = [datetime.fromtimestamp(q * _QUARTER_HOUR, zone).date() for q in quarters.tolist()]
        return np.array([day_number(day) for day in days], np.intp)[position]


def day_number(day: date) -> int:
    return (day - date(1970, 1, 1)).days


class Seconds(Func):
    """A time as whole seconds since 1970."""

    output_field = BigIntegerField()
    template = "FLOOR(EXTRACT(EPOCH FROM %(expressions)s))::bigint"

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "CAST((JULIANDAY(%(expressions)s) - 2440587.5) * 86400 + 0.0005 AS INTEGER)"
        return self.as_sql(compiler, connection, template=template, **context)


def corpus(project: Project, rows: Rows) -> Corpus:
    """Describe how the items of these rows stand to the rest of the project."""
    own, repeated = rows.item_rows, repeated_texts(project)
    weight = None
    if repeated.chance:
        chance = [repeated.chance.get(text, 0) for text in rows.fingerprint[own].tolist()]
        weight = copy_weights(np.array(chance) * rows.blind[own], repeated.usual_chance)
    place = places(rows.item[own], rows.document[own], rows.position[own])
    return Corpus(place, weight, partial(_frame, project), repeated.shortfall)


def _frame(project: Project, blind: bool) -> Frame | None:
    return read_frame(
        project, Q(blind=True) if blind else Q(), stride=1 + project.item_count // _FRAME_ITEMS
    )


def read(project: Project, selection: Q) -> Rows:
    """In one statement, so that it sees one state of the project."""
    answers = Assignment.objects.filter(
        selection,
        HAS_MEASURED,
        member__in=list(project.members.values_list("id", flat=True)),
        kind__in=[Kind.WORK, Kind.CHECK, Kind.REPEAT],
        item__lte=project.last_item_id,
    )
    columns = answers.values_list(
        "item",
        "member",
        "measured",
        Coalesce("suggested", 0),
        "assisted",
        "imported",
        "round",
        Case(When(kind=Kind.CHECK, then=CHECK), When(kind=Kind.REPEAT, then=REPEAT), default=WORK),
        "version",
        Coalesce(Seconds("answered_at"), 0, output_field=BigIntegerField()),
        "item__blind",
        Coalesce("item__document", 0),
        "item__position",
        "item__fingerprint",
        Coalesce("item__gold", 0),
        Case(
            When(comparisons.against_gold(project), then=AGAINST_GOLD),
            When(comparisons.against_curated_gold(project), then=AGAINST_CURATED_GOLD),
            default=NOT_COMPARED,
        ),
    )
    width = len(fields(Rows))
    blocks = [np.zeros((width, 0), np.intp)]
    if project.members.exists():
        with connection.chunked_cursor() as cursor:
            cursor.execute(*columns.query.sql_with_params())
            while rows := cursor.fetchmany(_ROWS_AT_ONCE):
                blocks.append(np.fromiter(rows, (np.intp, width), len(rows)).T)
    return Rows(*(np.concatenate([block[n] for block in blocks]) for n in range(width)))
