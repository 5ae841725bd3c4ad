"""A project's answers, read from the database straight into integer columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime
from functools import cache, cached_property, partial, reduce
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import BigIntegerField, Case, F, FilteredRelation, Func, Q, QuerySet, When
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.answers.reader import HAS_MEASURED
from annotation.db import sql
from annotation.items.sample import RepeatedTexts, repeated_texts
from annotation.models import Assignment, Project
from classifier.prevalence.frames import read_frame
from reliability.project import comparisons
from reliability.report.ledger import Corpus
from reliability.stats.arrays import Ints, Mask, distinct
from reliability.stats.samples import Frame, copy_weights, places
from reliability.stats.units import copy_codes

Kind = Assignment.Kind
# The codes in the `kind` and `compared` columns. A pilot is the work of its round.
WORK, CHECK, REPEAT = range(3)
NOT_COMPARED, AGAINST_GOLD, AGAINST_CURATED_GOLD = range(3)
_QUARTER_HOUR = 900
_FLAGS = ("assisted", "imported", "item__blind")
# Of a larger corpus, every so many items show well enough how it is laid out.
_FRAME_ITEMS = 20_000


@dataclass(frozen=True)
class AnswerRows:
    """One entry for each measured answer. Ids are the database's, and 0 is none."""

    item: Ints
    member: Ints
    question: Ints
    value: Ints
    suggested: Ints
    round: Ints
    version: Ints
    time: Ints
    document: Ints
    position: Ints
    fingerprint: Ints
    gold: Ints
    # These are read as the digits of one number, since each column costs time.
    assisted: Ints
    imported: Ints
    blind: Ints
    kind: Ints
    compared: Ints

    def where(self, keep: Mask) -> "AnswerRows":
        if keep.all():
            return self
        return AnswerRows(*(getattr(self, column.name)[keep] for column in fields(self)))

    @cached_property
    def item_rows(self) -> Ints:
        """One row of each item, by rising item id."""
        ids, item = distinct(self.item)
        row = np.empty(ids.size, np.intp)
        row[item] = np.arange(item.size)
        return row

    def texts(self) -> Ints | None:
        """Say which items are copies of one text, as `Answers.text` takes it."""
        return copy_codes(self.fingerprint[self.item_rows])

    def days(self) -> Ints:
        """Return the day of each answer in the installation's time zone, counted from 1970."""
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


class CorpusReader:
    """Reads how a project's items are laid out, once for all its questions."""

    def __init__(self, project: Project) -> None:
        self.read_repeated = cache(partial(repeated_texts, project))
        self.read_frame = cache(partial(_frame, project))

    def describe(self, rows: AnswerRows, *, has_blind: bool = True) -> Corpus:
        """Describe how the items of these rows stand to the rest of the project."""
        own = rows.item_rows
        repeated = self.read_repeated() if has_blind else RepeatedTexts({}, {}, 1)
        weight = None
        if repeated.chance:
            chance = [repeated.chance.get(text, 0) for text in rows.fingerprint[own].tolist()]
            weight = copy_weights(np.array(chance) * rows.blind[own], repeated.usual_chance)
        place = places(rows.item[own], rows.document[own], rows.position[own])
        return Corpus(place, weight, self.read_frame, repeated.shortfall)


def _frame(project: Project, blind: bool) -> Frame | None:
    return read_frame(
        project, Q(blind=True) if blind else Q(), stride=1 + project.item_count // _FRAME_ITEMS
    )


def read_answers(project: Project, question_ids: Collection[int], selection: Q) -> AnswerRows:
    """Read the answers to these questions in one statement, which sees one state of the project.

    `selection` is a condition on assignments, and can look at their `answer`.
    """
    joined = Assignment.objects.alias(
        answer=FilteredRelation("answers"),
        gold=FilteredRelation(
            "item__golds", condition=Q(item__golds__question=F("answer__question"))
        ),
    )
    answers = joined.filter(
        selection,
        HAS_MEASURED,
        answer__question__in=question_ids or [0],
        member__in=[*project.members.filter(set_aside=False).values_list("id", flat=True)] or [0],
        kind__in=[Kind.WORK, Kind.CHECK, Kind.REPEAT, Kind.PILOT],
        item__lte=project.last_item_id,
    )
    digits: Sequence[Combinable] = (
        *(Case(When(Q((flag, True)), then=1), default=0) for flag in _FLAGS),
        Case(When(kind=Kind.CHECK, then=CHECK), When(kind=Kind.REPEAT, then=REPEAT), default=WORK),
        Case(
            When(comparisons.against_gold(project), then=AGAINST_GOLD),
            When(comparisons.against_curated_gold(), then=AGAINST_CURATED_GOLD),
            default=NOT_COMPARED,
        ),
    )
    columns = answers.values_list(
        "item",
        "member",
        "answer__question",
        "answer__measured",
        Coalesce("answer__suggested", 0),
        "round",
        Coalesce("answer__version", "version"),
        Coalesce(Seconds("answered_at"), 0, output_field=BigIntegerField()),
        Coalesce("item__document", 0),
        "item__position",
        "item__fingerprint",
        Coalesce("gold__value", 0),
        reduce(lambda number, digit: number * 10 + digit, digits),
    )
    *plain, packed = _read_columns(columns, len(fields(AnswerRows)) - len(digits) + 1)
    return AnswerRows(*plain, *(packed // 10**n % 10 for n in reversed(range(len(digits)))))


def _read_columns(rows: QuerySet[Any, Any], width: int) -> list[Ints]:
    """Fetch each column of whole numbers as one text, which is quicker than fetching rows."""
    statement, parameters = rows.query.sql_with_params()
    names = [f"c{number}" for number in range(width)]
    join = "STRING_AGG({}::text, ',')" if connection.vendor == "postgresql" else "GROUP_CONCAT({})"
    (texts,) = sql.rows(
        f"WITH found ({', '.join(names)}) AS ({statement}) "
        f"SELECT {', '.join(map(join.format, names))} FROM found",
        parameters,
    )
    return [np.fromstring(text or "", np.int64, sep=",") for text in texts]
