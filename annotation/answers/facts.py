"""Reading what the gold rules need to know of items, and what they last said of them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from annotation.answers.gold_rules import Facts, Finding, Summary, Vote
from annotation.answers.places import MemberAnswers
from annotation.answers.reader import from_json
from annotation.codebook import Value
from annotation.db import sql
from annotation.models import Project

# True of a member `m` who can be given items now. It takes whether the project has training.
CAN_WORK = (
    "(m.status = 'active' AND m.annotates AND m.user_id IS NOT NULL "
    "AND NOT (%s AND m.training = 'failed'))"
)
# Marks a model's label among the rows of an item's gold.
_ACCEPTED = "accepted"
_NO_VALUE, _NO_PLACE = ", ".join(["NULL"] * 8), ", ".join(["NULL"] * 19)
# The first eight columns hold gold, a model's label or an answer. The others hold an item with one
# of its assignments. The first two parts give the columns their types.
_CASES = (
    'SELECT g.item_id, g.question, g.value_id, v."key", g.doubted, g.state, g.severity, '
    f"g.decided_at, {_NO_PLACE} FROM annotation_gold g "
    "LEFT JOIN annotation_value v ON v.id = g.value_id WHERE g.item_id IN ({ids}) "
    "UNION ALL "
    f'SELECT {_NO_VALUE}, i.id, i."rank", a.id, '
    "CASE WHEN a.round = i.round AND a.kind IN ('work', 'tiebreak') THEN a.status END, "
    f"a.asked, a.due, m.id = %s, {CAN_WORK}, a.follow_up_skipped_at IS NOT NULL, "
    "i.blind, i.public, i.min_answers, "
    "i.state, i.doubted, i.severity, i.answer_count, i.vacancies, i.ask, a.answered_at "
    "FROM annotation_item i LEFT JOIN annotation_assignment a ON a.item_id = i.id "
    "LEFT JOIN annotation_member m ON m.id = a.member_id WHERE i.id IN ({ids}) "
    "UNION ALL "
    f"SELECT l.item_id, l.question, l.value_id, v.\"key\", FALSE, '{_ACCEPTED}', 0, NULL, "
    f"{_NO_PLACE} FROM annotation_modellabel l JOIN annotation_value v ON v.id = l.value_id "
    "JOIN annotation_item i ON i.id = l.item_id AND i.round = 0 WHERE l.item_id IN ({ids}) "
    "UNION ALL "
    'SELECT a.id, x.question, x.value_id, v."key", x.changed_at > g.decided_at, NULL, NULL, '
    f"{{time}}, {_NO_PLACE} FROM annotation_assignment a "
    "JOIN annotation_answer x ON x.assignment_id = a.id "
    "LEFT JOIN annotation_value v ON v.id = x.value_id "
    "LEFT JOIN annotation_gold g ON g.item_id = a.item_id AND g.question = x.question "
    "WHERE a.item_id IN ({ids}) AND x.changed_at IS NOT NULL"
)
Row = tuple[Any, ...]
# An item's row, its gold, and each assignment with its answers. It names no item and no member,
# so items that stand alike have equal cases, and a large project needs few of them judged.
Case = tuple[Row, tuple[Row, ...], tuple[tuple[Row, tuple[Row, ...]], ...]]


class StoredItem(NamedTuple):
    id: int
    rank: int
    # In the order of the case's assignments.
    assignment_ids: list[int]
    case: Case


def read_cases(
    project: Project, item_ids: Sequence[int], given: Mapping[int, Mapping[int, Finding]]
) -> list[StoredItem]:
    """Return what is stored of each item, from one statement however many questions there are.

    `given` has gold that is about to be stored, by item and question id.
    """
    if not item_ids:
        return []
    golds, answers, places = defaultdict(list), defaultdict(list), []
    for row in sql.rows(
        _CASES.format(ids=sql.marks(item_ids), time="x.changed_at" if given else "NULL"),
        [*item_ids, project.principal_id or 0, project.has_training, *[*item_ids] * 3],
        prepare=len(item_ids) <= 2,
    ):
        if row[0] is None:
            places.append(row[8:])
        elif row[5]:
            golds[row[0]].append(row[1:8])
        else:
            answers[row[0]].append(row)
    # In the order in which their answers came.
    places.sort(key=lambda row: (row[-1] is not None, row[-1] or 0, row[2] or 0))
    items: dict[int, tuple[Row, list[int], list[tuple[Row, tuple[Row, ...]]]]] = {}
    for row in places:
        _, assignment_ids, assignments = items.setdefault(row[0], (row, [], []))
        assignment_ids.append(row[2])
        own, by_hand = answers.get(row[2], ()), given.get(row[0])
        shortened = [_date_against(one, by_hand) if by_hand else one[1:5] for one in own]
        assignments.append((row[3:9], tuple(shortened)))
    return [
        StoredItem(id, row[1], own, (row[9:-1], tuple(golds.get(id, ())), tuple(assignments)))
        for id, (row, own, assignments) in items.items()
    ]


def _date_against(answer: Row, by_hand: Mapping[int, Finding]) -> Row:
    """Return the answer as a case has it, saying whether it came after the gold that is given."""
    _, question, value_id, key, is_later, _, _, changed_at = answer[:8]
    if question in by_hand:
        decided_at = by_hand[question].decided_at
        is_later = decided_at is not None and _in_utc(changed_at) > _in_utc(decided_at)
    return question, value_id, key, is_later


def _in_utc(time: datetime) -> datetime:
    """Plain SQL reads times from SQLite without their zone."""
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def open_case(
    case: Case, value_of: Callable[[int, str | None], Value | None]
) -> tuple[Facts, Summary, dict[int, list[int]]]:
    """Return an item's facts, with its stored summary and its stored `Places.due`."""
    (blind, public, least, state, doubted, severity, count, vacancies, ask), golds, people = case
    findings = {
        id: Finding(how, value_id, value_of(id, key), decided_at, is_doubted, apart)
        for id, value_id, key, is_doubted, how, apart, decided_at in golds
        if how != _ACCEPTED
    }
    accepted = {id: value_of(id, key) or () for id, _, key, _, how, *_ in golds if how == _ACCEPTED}
    facts, due = Facts(blind, public, least, [], [], defaultdict(list), findings), {}
    if accepted:
        facts = facts._replace(model_labels=accepted)
    for place, ((status, asked, follow_up, is_principal, *can), answers) in enumerate(people):
        if follow_up is not None:
            due[place] = from_json(follow_up)
        if status == "held":
            facts.holds.append(from_json(asked))
        elif status == "answered":
            values = {}
            for id, value_id, key, after_decision in answers:
                value = values[id] = value_of(id, key)
                if value is not None:
                    facts.votes[id].append(Vote(is_principal, value_id, value, after_decision))
            facts.forms.append(MemberAnswers(place, values, is_principal, *can))
    return facts, Summary(state, doubted, severity, count, vacancies, from_json(ask)), due
