"""Reading what the gold rules need to know of items, and what they last said of them."""

from collections.abc import Sequence
from typing import NamedTuple

from annotation.answers.gold_rules import Facts, Summary, Verdict, Vote
from annotation.answers.places import Form
from annotation.answers.reader import from_json
from annotation.codebook import Codebook, Value
from annotation.codebook.values import from_key
from annotation.db import sql

# True of an assignment `a` whose answers count towards the gold of its item `i`.
_COUNTS = "a.round = i.round AND a.kind IN ('work', 'tiebreak')"


class StoredItem(NamedTuple):
    rank: int
    summary: Summary
    facts: Facts
    # By assignment id, as `Places.due`.
    due: dict[int, list[int]]


def read_facts(codebook: Codebook, item_ids: Sequence[int]) -> dict[int, StoredItem]:
    """Return what is stored of each item, from two statements however many questions there are."""
    if not item_ids:
        return {}
    items: dict[int, StoredItem] = {}
    forms: dict[int, tuple[Form, Facts]] = {}
    for id, assignment, status, member, asked, due, skipped, *item in sql.rows(
        f"SELECT i.id, a.id, CASE WHEN {_COUNTS} THEN a.status END, a.member_id, a.asked, a.due, "
        'a.follow_up_skipped_at IS NOT NULL, i."rank", i.blind, i.public, i.min_answers, '
        "i.state, i.doubted, i.severity, i.answer_count, i.vacancies, i.ask "
        "FROM annotation_item i LEFT JOIN annotation_assignment a ON a.item_id = i.id "
        f"WHERE i.id IN ({sql.marks(item_ids)}) ORDER BY a.answered_at, a.id",
        item_ids,
    ):
        if id not in items:
            rank, blind, public, least, state, doubted, severity, count, vacancies, ask = item
            summary = Summary(state, doubted, severity, count, vacancies, from_json(ask))
            items[id] = StoredItem(rank, summary, Facts(blind, public, least, [], [], {}, {}), {})
        stored = items[id]
        if due is not None:
            stored.due[assignment] = from_json(due)
        if status == "held":
            stored.facts.holds.append(from_json(asked))
        elif status == "answered":
            form = Form(assignment, member, skipped, {})
            stored.facts.forms.append(form)
            forms[assignment] = form, stored.facts
    _read_values(codebook, items, forms)
    return items


def _read_values(
    codebook: Codebook, items: dict[int, StoredItem], forms: dict[int, tuple[Form, Facts]]
) -> None:
    """Fill in the items' gold, and the answers of each form, which are by assignment id."""
    if not items:
        return
    ids = sql.marks([*items])
    values: dict[int | None, Value | None] = {None: None}
    votes: dict[int, list[tuple[int, Vote]]] = {assignment: [] for assignment in forms}
    for owner, question, value_id, key, flag, state, severity, decided_at in sql.rows(
        'SELECT g.item_id, g.question, g.value_id, v."key", g.doubted, g.state, g.severity, '
        "g.decided_at FROM annotation_gold g LEFT JOIN annotation_value v ON v.id = g.value_id "
        f"WHERE g.item_id IN ({ids}) UNION ALL "
        'SELECT a.id, x.question, x.value_id, v."key", x.changed_at > g.decided_at, NULL, NULL, '
        "NULL FROM annotation_assignment a JOIN annotation_answer x ON x.assignment_id = a.id "
        "LEFT JOIN annotation_value v ON v.id = x.value_id "
        "LEFT JOIN annotation_gold g ON g.item_id = a.item_id AND g.question = x.question "
        f"WHERE a.item_id IN ({ids}) AND x.changed_at IS NOT NULL",
        [*items, *items],
    ):
        if value_id not in values:
            values[value_id] = from_key(codebook.by_id[question], key)
        value = values[value_id]
        if state:
            verdict = Verdict(state, value_id, value, decided_at, flag, severity)
            items[owner].facts.verdicts[question] = verdict
        elif owner in forms:
            form = forms[owner][0]
            form.values[question] = value
            if value is not None:
                votes[owner].append((question, Vote(form.member_id, value_id, value, flag)))
    for assignment, (_, facts) in forms.items():
        for question, vote in votes[assignment]:
            facts.votes.setdefault(question, []).append(vote)
