"""What the gold rules must give for any team, settings and answers. The cases are seeded."""

import random
from itertools import combinations
from types import SimpleNamespace

import pytest

from annotation.answers.gold_rules import Facts, Finding, Vote, judge_item, required_answers
from annotation.answers.places import MemberAnswers, find_owed
from annotation.codebook.distance import value_distance
from annotation.codebook.spec import from_spec
from annotation.models import Item

PLAIN = from_spec({"labels": ["A", "B", "C"], "multiple": True})
YES_NO = ["Yes", "No"]
SEVERAL = from_spec(
    {
        "questions": [
            {"name": "filter", "labels": YES_NO},
            {"name": "inner", "labels": YES_NO, "ask_if": {"filter": ["Yes"]}},
            {"name": "deep", "labels": YES_NO, "ask_if": {"inner": ["Yes"]}},
            {"name": "count", "kind": "number"},
            {"name": "extra", "labels": YES_NO, "required": False},
            {"name": "note", "kind": "text", "required": False},
        ]
    }
)
VALUE_IDS = {}


def value_id(value):
    return None if value is None else VALUE_IDS.setdefault(value, len(VALUE_IDS) + 1)


def draw_value(draw, question):
    if question.kind != "labels":
        return draw.choice([1.0, 1.0, 2.0]) if question.kind == "number" else "A note"
    ids = [label.id for label in question.labels]
    return draw.choice([(ids[0],)] * 4 + [(ids[1],)] + [tuple(ids[:2])] * question.multiple)


def draw_project(draw):
    return SimpleNamespace(
        per_item=draw.choice([1, 2, 2, 3]),
        blind_coders=draw.choice([0, 2, 3]),
        active_annotators=draw.randint(0, 4),
        lone_annotator=draw.random() < 0.2,
        principal_id=draw.choice([None, None, None, 1, 2]),
    )


def make_facts(
    project,
    codebook,
    forms,
    findings,
    *,
    gone=(),
    later=(),
    holds=(),
    blind=False,
    public=False,
    least=0,
):
    """`forms` has each member's values by member id, in the order in which they answered."""
    votes = {one.id: [] for one in codebook.questions}
    for member, values in forms.items():
        for id, value in values.items():
            if value is not None:
                votes[id].append(
                    Vote(member == project.principal_id, value_id(value), value, member in later)
                )
    listed = [
        MemberAnswers(member, values, member == project.principal_id, member not in gone, False)
        for member, values in forms.items()
    ]
    return Facts(blind, public, least, list(holds), listed, votes, findings)


def judge_one_question(project, facts, afresh):
    """The rules for a project of one question, written plainly."""
    old, votes = facts.findings.get(1, Finding("open")), facts.votes[1]
    values = [vote.value for vote in votes]
    required = required_answers(project, blind=facts.blind)
    needed = max(required, facts.min_answers)
    stood = not afresh and old.state in ("agreed", "single")
    deciding = values[: max(needed, 1 + (old.state == "agreed"))] if stood else values
    one_is_enough = (project.per_item == 1 or project.lone_annotator) and not project.principal_id
    principal = [vote.value for vote in votes if vote.is_principal]
    checked = values
    if old.state in ("excluded", "decided", "imported") or (facts.public and old.value):
        state, gold = old.state, old.value
        checked = [vote.value for vote in votes if vote.after_decision]
    elif principal:
        state, gold, checked = "principal", principal[0], []
    elif len(deciding) >= max(needed, 2) and len(set(deciding)) == 1:
        state, gold = "agreed", values[0]
    elif values and ((stood and old.state == "single") or (one_is_enough and len(values) == 1)):
        state, gold = "single", values[0]
    else:
        state, gold = "disputed" if len(values) >= max(needed, 2) else "open", None
    wanted = max(required if facts.blind or gold is None else 0, facts.min_answers)
    closed = facts.public or (state == "excluded" and not facts.blind)
    apart = [value_distance(PLAIN.question(), *pair) for pair in combinations(values, 2)]
    return gold, (
        state,
        gold is not None and any(value != gold for value in checked),
        pytest.approx(sum(apart) / len(apart) if apart else 0),
        len(values),
        0 if closed else max(0, wanted - len(values) - len(facts.holds)),
        None,
    )


def test_one_question_is_judged_as_if_there_could_be_no_others():
    draw, question, seen = random.Random(1), PLAIN.question(), set()
    for _ in range(5_000):
        project, state = draw_project(draw), draw.choice(Item.State.values)
        gold = draw_value(draw, question) if state in Item.STATES_WITH_GOLD else None
        members = draw.sample(range(1, 6), draw.randint(0, 4))
        facts = make_facts(
            project,
            PLAIN,
            {member: {1: draw_value(draw, question)} for member in members},
            {} if state == "open" else {1: Finding(state, value_id(gold), gold)},
            later=draw.sample(range(1, 6), 2),
            holds=[None] * draw.randint(0, 2),
            blind=draw.random() < 0.3,
            public=draw.random() < 0.1,
            least=draw.choice([0, 0, 2, 3, 4]),
        )
        afresh = draw.random() < 0.2
        summary, findings, due = judge_item(project, PLAIN, facts, afresh=afresh)
        assert (findings[1].value, summary) == judge_one_question(project, facts, afresh), facts
        assert not due
        seen.add(summary.state)
    # No case has a model's label.
    assert seen == set(Item.State.values) - {"model"}


def fill_in(draw, values, ask):
    """Answer the questions in `ask` that the member's other answers lead to."""
    for question in SEVERAL.in_use:
        if question.id in ask and SEVERAL.asks(question, values):
            is_empty = not question.required and draw.random() < 0.5
            values[question.id] = None if is_empty else draw_value(draw, question)
    return values


def count_covered(forms, id):
    return sum(id not in find_owed(SEVERAL, values) for values in forms.values())


def check_gold(project, forms, findings, decided):
    gold = {id: one.value for id, one in findings.items()}
    for id, finding in findings.items():
        given = {member: one[id] for member, one in forms.items() if one.get(id) is not None}
        if finding.state == "decided":
            assert finding.value == decided[id].value
        elif finding.value is not None:
            assert SEVERAL.asks(SEVERAL.by_id[id], gold) and SEVERAL.by_id[id].kind != "text"
            assert [*given.values()].count(finding.value) >= (2 if finding.state == "agreed" else 1)
            differs = any(value != finding.value for value in given.values())
            assert finding.doubted == (differs and finding.state != "principal")
            assert finding.state != "principal" or given[project.principal_id] == finding.value


def finish_item(draw):
    """People have answered any part of the questions. Then each gets what the rules give them."""
    project, blind, everything = draw_project(draw), draw.random() < 0.3, [*SEVERAL.by_id]
    required = required_answers(project, blind=blind)
    forms = {
        member: fill_in(draw, {}, {4, *draw.sample(everything, draw.randint(2, 6))})
        for member in range(1, draw.randint(1, 4))
    }
    gone = set(draw.sample(range(1, 4), draw.randint(0, 2)))
    chosen = {one.id: draw_value(draw, one) for one in SEVERAL.in_use if draw.random() < 0.1}
    stored = decided = {id: Finding("decided", value_id(one), one) for id, one in chosen.items()}

    def judge(*holds):
        facts = make_facts(project, SEVERAL, forms, stored, gone=gone, holds=holds, blind=blind)
        return judge_item(project, SEVERAL, facts)

    for newcomer in range(10, 40):
        summary, findings, due = judged = judge()
        stored = {id: one for id, one in findings.items() if one.state != "open"}
        assert judge() == judged
        check_gold(project, forms, findings, decided)
        assert {member for member, ask in due.items() if not ask} == due.keys() & gone
        turns = [(member, ask) for member, ask in due.items() if ask]
        if summary.vacancies:
            turns.append((newcomer, summary.ask or everything))
            assert judge(summary.ask).summary.vacancies == summary.vacancies - 1
        if not turns:
            break
        member, ask = draw.choice(turns)
        filters = {one.question for id in ask for one in SEVERAL.by_id[id].ask_if}
        assert all(count_covered(forms, id) < required for id in set(ask) - filters)
        assert not forms.get(member, {}).keys() & ask
        fill_in(draw, forms.setdefault(member, {}), ask)
    assert not turns
    # With a principal who has not answered, one answer is never enough.
    assert summary.state != "open" or (project.principal_id and required == 1), forms


def test_any_item_is_finished_with_no_more_answers_than_it_needs():
    for seed in range(1_500):
        finish_item(random.Random(seed))
