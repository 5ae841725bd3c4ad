"""Storing a load's answers and skips, a batch of items at a time."""

import json
from collections import Counter
from collections.abc import Callable, Collection
from functools import cache
from typing import Any

from django.db import connection

from annotation.answers.reader import answer_keys
from annotation.codebook import Value
from annotation.codebook.values import from_key, to_key
from annotation.db import sql
from annotation.models import Answer, Assignment, Load, Revision
from annotation.team.set_aside import align_kinds
from transfer.loading.conditions import is_ruled_out
from transfer.loading.overwritten import ASSIGNMENT_FIELDS, with_answers
from transfer.loading.plan import Given
from transfer.loading.stored import first_coding

# By item and member id: what the load gives that person, by question id.
Forms = dict[tuple[int, int], dict[int, Given]]
# Of the codebook, for an answer that was given under an earlier one in another project.
EARLIER_VERSION = 0

_ANSWERED = Assignment.Status.ANSWERED.value
_COLUMNS = (
    *("exposed", "assisted", "imported", "kind", "version"),
    *("status", "load_id", "answered_at", "changed_at"),
)
_ANSWER_COLUMNS = ("assignment_id", "question", "value_id", "measured_id", "version", "changed_at")
_REVISION_COLUMNS = ("assignment_id", "member_id", "answers", "version", "created_at")


class AnswerWriter:
    """Its caller holds the project's lock for each batch."""

    def __init__(
        self, load: Load, value_id: Callable[[int, Value | None], int | None], *, replace: bool
    ) -> None:
        self.load, self.value_id, self.replace = load, value_id, replace
        self.codebook, self.version = load.project.codebook, load.project.version
        # All that a load writes bears this one time, by which undoing tells it from later work.
        self.now = connection.ops.adapt_datetimefield_value(load.created_at)
        # A million answers are only a few different ones.
        self._as_new = cache(self._rows_of_new)

    def write(
        self, forms: Forms, skips: list[tuple[int, int]], old_ids: list[int]
    ) -> list[dict[str, Any]]:
        """Store them, and return the assignments that this changed, as they were."""
        found = first_coding(old_ids).values("item_id", "member_id", *ASSIGNMENT_FIELDS)
        existing = {(row.pop("item_id"), row.pop("member_id")): row for row in found}
        new = {
            place: self._as_new(*form.items())
            for place, form in forms.items()
            if place not in existing
        }
        self._insert(new, [place for place in skips if place not in existing])
        gained = Counter(member_id for _, member_id in new)
        places = [place for place in forms if place in existing]
        before = with_answers([existing[place] for place in places])
        keys = answer_keys([old["id"] for old in before]) if before else {}
        for place, old in zip(places, before, strict=True):
            self._add_to(old, place[1], forms[place], keys.get(old["id"], {}))
            gained[place[1]] += old["status"] != _ANSWERED
        if aside := list(self.load.project.members.filter(set_aside=True)):
            align_kinds(Assignment.objects.filter(member__in=aside, load=self.load))
        sql.execute_many(
            "UPDATE annotation_member SET answered = answered + %s WHERE id = %s",
            [(count, member_id) for member_id, count in gained.items()],
        )
        return before

    def _insert(self, new: dict[tuple[int, int], Any], skips: list[tuple[int, int]]) -> None:
        skipped = (False, False, False, "work", self.version, "skipped", self.load.pk, None)
        new |= dict.fromkeys(skips, ((*skipped, self.now), [], None))
        if not new:
            return
        assignments = [(*place, *columns) for place, (columns, _, _) in new.items()]
        sql.insert_many(Assignment, ("item_id", "member_id", *_COLUMNS), assignments)
        item_ids = list({item_id for item_id, _ in new})
        answers, revisions = list[sql.Parameters](), list[sql.Parameters]()
        for id, item_id, member_id, version in sql.rows(
            "SELECT id, item_id, member_id, version FROM annotation_assignment "
            f"WHERE item_id IN ({sql.marks(item_ids)}) AND load_id = %s ORDER BY id",
            [*item_ids, self.load.pk],
        ):
            _, rows, keys = new[item_id, member_id]
            answers += [(id, *row) for row in rows]
            revisions.append((id, member_id, keys, version, self.now))
        sql.insert_many(Answer, _ANSWER_COLUMNS, answers)
        sql.insert_many(Revision, _REVISION_COLUMNS, revisions)
        for place in skips:
            del new[place]

    def _rows_of_new(self, *pairs: tuple[int, Given]) -> tuple[Any, list[Any], str]:
        """Return the columns of a new assignment, those of its answers, and its revision."""
        form = dict(pairs)
        values = {id: given.value for id, given in form.items()}
        rows = [self._answer_row(id, given, given.measured) for id, given in form.items()]
        rows += self._left_empty(values, form.keys())
        return self._columns(form), rows, _as_keys(values)

    def _add_to(
        self, old: dict[str, Any], member_id: int, form: dict[int, Given], keys: dict[int, str]
    ) -> None:
        """Fill or replace questions of an assignment that the member has already."""
        questions, was_answered = self.codebook.by_id, old["status"] == _ANSWERED
        # An answer given since the plan stands like any other.
        form = {id: given for id, given in form.items() if self.replace or id not in keys}
        if not form:
            return
        values: dict[int, Value | None] = {q: from_key(questions[q], k) for q, k in keys.items()}
        values |= {id: given.value for id, given in form.items()}
        columns = dict(zip(_COLUMNS, self._columns(form), strict=True))
        is_own = was_answered and not old["imported"]
        if is_own or keys.keys() - form.keys():
            columns = {name: columns[name] for name in ("load_id", "changed_at")}
        earlier = {row[0]: row for row in old["answers"]}
        rows = []
        for id, given in form.items():
            # On the bases of what the person did here, no answer of unknown origin counts.
            is_foreign = is_own and given.imported
            row = self._answer_row(id, given, None if is_foreign else given.measured)
            rows.append((*row[:2], *earlier[id][2:4], row[4]) if is_own and id in keys else row)
        for question in self.codebook.in_use:
            if question.id in keys and is_ruled_out(self.codebook, question, values):
                values[question.id] = None
                if question.id not in form:
                    measured_id = earlier[question.id][2] if is_own else None
                    rows.append((question.id, None, measured_id, earlier[question.id][3], None))
        asked_before = {id for id, row in earlier.items() if row[4]}
        rows += self._left_empty(values, form.keys() | asked_before)
        sql.execute(
            f"UPDATE annotation_assignment SET {', '.join(f'{name} = %s' for name in columns)} "
            "WHERE id = %s",
            [*columns.values(), old["id"]],
        )
        sql.insert_rows(
            f"annotation_answer ({', '.join(_ANSWER_COLUMNS)})",
            [(old["id"], *row) for row in rows],
            "ON CONFLICT (assignment_id, question) DO UPDATE SET "
            + ", ".join(f"{name} = excluded.{name}" for name in _ANSWER_COLUMNS[2:]),
        )
        revision = (old["id"], member_id, _as_keys(values), self.version, self.now)
        sql.insert_rows(f"annotation_revision ({', '.join(_REVISION_COLUMNS)})", [revision])

    def _columns(self, form: dict[int, Given]) -> tuple[Any, ...]:
        given = [one for id, one in form.items() if self.codebook.by_id[id].kind != "text"]
        given = given or list(form.values())
        return (
            any(one.measured != one.value for one in given),
            any(one.assisted for one in given),
            any(one.imported for one in given),
            "tiebreak" if all(one.tiebreak for one in given) else "work",
            EARLIER_VERSION if all(one.is_earlier for one in given) else self.version,
            *(_ANSWERED, self.load.pk, self.now, self.now),
        )

    def _answer_row(self, id: int, given: Given, measured: Value | None) -> tuple[Any, ...]:
        version = EARLIER_VERSION if given.is_earlier else self.version
        changed_at = None if given.value is None else self.now
        return id, self.value_id(id, given.value), self.value_id(id, measured), version, changed_at

    def _left_empty(
        self, values: dict[int, Value | None], done: Collection[int]
    ) -> list[tuple[Any, ...]]:
        """Return rows without a value for the optional questions, so that none waits for more."""
        return [
            (question.id, None, None, self.version, self.now)
            for question in self.codebook.in_use
            if not question.required and question.id not in done
            if self.codebook.asks(question, values)
        ]


def _as_keys(values: dict[int, Value | None]) -> str:
    return json.dumps({id: to_key(value) for id, value in values.items() if value is not None})
