"""Writing a member's assignments and their answers, with one statement for each of the two tables.

A save stores an answer and holds the next item at once. The caller holds the project's lock.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from annotation.answers.values import add_keys, digest
from annotation.db import sql
from annotation.models import Member, Project
from annotation.work import payloads


class GivenAnswers(NamedTuple):
    # By question id, the keys of the values.
    keys: Mapping[int, str]
    # As `NewAnswers` has them.
    written: list[int]
    cleared: list[int]

    def written_keys(self) -> dict[int, str]:
        return {id: self.keys[id] for id in self.written if id in self.keys}


class AssignmentRow(NamedTuple):
    """Where a member now stands with an item. What is None keeps its value, except for `asked`."""

    item_id: int
    round: int
    kind: str
    status: str
    version: int
    # These two are JSON.
    asked: str | None
    suggestion: str | None = None
    served_at: Any = None
    changed_at: Any = None
    # Only a first answer has these two, and only it sets the version of a row that exists.
    answered_at: Any = None
    seconds: float | None = None
    exposed: bool | None = None
    # By question id, the values that are suggested in full.
    suggested: Mapping[int, int] = {}
    given: GivenAnswers | None = None


_COLUMNS = AssignmentRow._fields[: AssignmentRow._fields.index("exposed")]
# What they saw in an earlier round, a suggestion included, they have still seen.
_ASSIGNMENT = (
    f"({sql.marks(_COLUMNS)}, %s, %s, COALESCE(%s, EXISTS (SELECT 1 FROM annotation_assignment "
    "WHERE item_id = %s AND member_id = %s AND (exposed OR assisted))))"
)
_REPLACE_ASSIGNMENT = (
    "ON CONFLICT (item_id, member_id, round, (kind = 'repeat')) DO UPDATE SET "
    "kind = excluded.kind, status = excluded.status, asked = excluded.asked, "
    "assisted = a.assisted OR excluded.assisted, "
    "exposed = a.exposed OR (excluded.exposed AND excluded.status = 'answered'), "
    "follow_up_skipped_at = CASE WHEN a.status <> 'answered' OR excluded.status <> 'answered' "
    "THEN a.follow_up_skipped_at END, "
    + ", ".join(
        f"{name} = COALESCE(excluded.{name}, a.{name})"
        for name in ("suggestion", "served_at", "changed_at", "answered_at")
    )
    + "".join(
        f", {name} = CASE WHEN excluded.answered_at IS NULL THEN a.{name} ELSE excluded.{name} END"
        for name in ("version", "seconds")
    )
)
# Its assignment, its question, its value's digest, what was suggested, and whether it was asked.
_ANSWER = f"({'CAST(%s AS BIGINT), ' * 4}%s)"
_REPLACE_ANSWER = (
    "ON CONFLICT (assignment_id, question) DO UPDATE SET value_id = excluded.value_id, "
    "suggested_id = COALESCE(excluded.suggested_id, x.suggested_id), "
    "version = COALESCE(x.version, excluded.version), changed_at = CASE "
    "WHEN x.value_id = excluded.value_id THEN x.changed_at ELSE excluded.changed_at END"
)
# The digests of values that this process has stored. A save that has no others most likely adds no
# value, so it tries without. It is only a guess: the values are always looked up.
_known: set[int] = set()
_MOST_KNOWN = 20_000


def write_assignments(member: Member, rows: Sequence[AssignmentRow]) -> list[payloads.Place]:
    """Store these rows, of which at most one has answers given, and return them as stored."""
    if not rows:
        return []
    parameters: list[Any] = []
    for row in rows:
        parameters += [*row[: len(_COLUMNS)], member.pk, row.suggestion is not None]
        parameters += [row.exposed, row.item_id, member.pk]
    stored = sql.rows(
        f"INSERT INTO annotation_assignment AS a ({', '.join(_COLUMNS)}, member_id, assisted, "
        f"exposed) VALUES {', '.join([_ASSIGNMENT] * len(rows))} {_REPLACE_ASSIGNMENT} "
        f"RETURNING item_id, {payloads.place_columns('')}",
        parameters,
        prepare=True,
    )
    by_item = {item_id: payloads.Place(*place) for item_id, *place in stored}
    places = [by_item[row.item_id] for row in rows]
    project = member.project
    _write_answers(project, {place.id: row for place, row in zip(places, rows, strict=True)})
    if any(row.suggestion for row in rows):
        project.mark_influenced()
    return places


def _write_answers(project: Project, by_id: dict[int, AssignmentRow]) -> None:
    """Store what was given and what was suggested for these assignments."""
    answers: list[sql.Parameters] = []
    # The row with answers, if there is one. Suggestions use none of its columns.
    own = max(by_id.values(), key=lambda row: row.given is not None)
    keys = own.given.written_keys() if own.given else {}
    digests = {question: digest(question, key) for question, key in keys.items()}
    for id, row in by_id.items():
        answers += [(id, question, None, value, False) for question, value in row.suggested.items()]
        if row.given:
            answers += [(id, one, digests.get(one), None, True) for one in row.given.written]
            answers += [(id, one, None, None, False) for one in row.given.cleared]
    if not answers:
        return
    statement = (
        "INSERT INTO annotation_answer AS x (assignment_id, question, value_id, measured_id, "
        "suggested_id, version, changed_at) SELECT column1, column2, value_id, "
        f"{'NULL' if own.exposed else 'value_id'}, column4, "
        "CASE WHEN column5 THEN CAST(%s AS INTEGER) END, CASE WHEN column5 THEN %s END "
        "FROM (SELECT *, (SELECT v.id FROM annotation_value v "
        "WHERE v.project_id = %s AND v.digest = column3) AS value_id "
        f"FROM (VALUES {', '.join([_ANSWER] * len(answers))}) AS sent) AS found WHERE TRUE "
        f"{_REPLACE_ANSWER}{'' if own.exposed else ', measured_id = excluded.measured_id'} "
        "RETURNING value_id"
    )
    parameters = [own.version, own.changed_at or sql.now(), project.pk]
    parameters += [value for answer in answers for value in answer]

    def write() -> bool:
        """Write the rows, and tell whether the project had all their values."""
        stored = sql.rows(statement, parameters, prepare=True)
        return sum(value_id is not None for (value_id,) in stored) == len(keys)

    if not (_known.issuperset(digests.values()) and write()):
        add_keys(project, keys)
        write()
    if len(_known) > _MOST_KNOWN:
        _known.clear()
    _known.update(digests.values())
