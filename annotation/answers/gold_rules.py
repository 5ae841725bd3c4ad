"""The rules that give an item its gold, its state and its free places. Nothing here is stored."""

from datetime import datetime
from itertools import combinations
from typing import NamedTuple

from annotation.codebook import Codebook, Question, Value
from annotation.codebook.distance import value_distance
from annotation.codebook.values import values_agree
from annotation.models import Item, Project

State = Item.State
# Gold that someone set, as against gold that follows from the answers.
SET_BY_HAND = (State.DECIDED, State.IMPORTED)
# An item takes the first of these states that any of its questions has.
_LEADING_STATES = (
    *(State.EXCLUDED, State.DISPUTED, State.OPEN),
    *(State.DECIDED, State.IMPORTED, State.PRINCIPAL, State.SINGLE),
)
# Severity looks at no more answers than this, since it compares every two.
_MAX_COMPARED = 50


class Vote(NamedTuple):
    """One member's answer to one question."""

    member_id: int
    value_id: int
    value: Value
    after_decision: bool


class Verdict(NamedTuple):
    """How one question of an item stands. It is a row of `Gold`, unless it is open."""

    state: str
    value_id: int | None = None
    value: Value | None = None
    decided_at: datetime | None = None
    doubted: bool = False
    severity: float = 0.0


class Facts(NamedTuple):
    """What is known of an item."""

    blind: bool
    public: bool
    min_answers: int
    holds: int
    # For each member who has answered: their values by question id, None where left empty.
    forms: list[dict[int, Value | None]]
    # By question id, in the order in which they first came.
    votes: dict[int, list[Vote]]
    verdicts: dict[int, Verdict]


class Summary(NamedTuple):
    """The columns of an item that follow from its answers and gold."""

    state: str
    doubted: bool
    severity: float
    answer_count: int
    vacancies: int


_OPEN = Verdict(State.OPEN)


def required_answers(project: Project, *, blind: bool) -> int:
    """Return how many answers an item needs, unless a curator asks for more."""
    if not blind:
        return project.per_item
    return max(project.per_item, project.blind_coders or project.active_annotators, 2)


def judge_item(
    project: Project, codebook: Codebook, facts: Facts, *, afresh: bool = False
) -> tuple[Summary, dict[int, Verdict]]:
    """Return the item's summary, and the verdict on each question that applies to it.

    Questions are judged in order, so the gold of a filter decides which later ones apply.
    Single and agreed gold stand when another answer comes, unless they are judged `afresh`.
    """
    required = required_answers(project, blind=facts.blind)
    excluded = next((one for one in facts.verdicts.values() if one.state == State.EXCLUDED), None)
    verdicts: dict[int, Verdict] = {}
    gold: dict[int, Value] = {}
    states, lacking = set(), 0
    for question in codebook.in_use:
        covered = sum(_covers(codebook, question, form) for form in facts.forms)
        applies = _applies(question, verdicts, gold)
        if excluded:
            verdict: Verdict | None = Verdict(State.EXCLUDED, decided_at=excluded.decided_at)
        elif applies is False:
            verdict = None
        else:
            verdict = _set_by_hand(question, facts) or (
                _from_votes(project, question, facts, covered, required, afresh=afresh)
                if applies
                else _OPEN
            )
        is_lacking = facts.blind or (verdict is not None and verdict.value_id is None)
        wanted = max(required if is_lacking else 0, facts.min_answers)
        if question not in codebook.essential and not facts.blind:
            # Nobody is given an item for its note alone, unless the note was added since.
            wanted = min(wanted, len(facts.forms))
        lacking = max(lacking, wanted - covered)
        if verdict is None:
            continue
        severity = _severity(question, facts.votes.get(question.id, []))
        verdicts[question.id] = verdict._replace(severity=severity) if severity else verdict
        if verdict.value is not None:
            gold[question.id] = verdict.value
        if verdict.state != State.OPEN or question in codebook.essential or wanted > covered:
            states.add(verdict.state)

    # An exclusion affects gold only: a curator must not pick what the blind sample measures.
    closed = facts.public or (excluded is not None and not facts.blind)
    summary = Summary(
        state=next((state for state in _LEADING_STATES if state in states), State.AGREED),
        doubted=any(one.doubted for one in verdicts.values()),
        severity=max((one.severity for one in verdicts.values()), default=0.0),
        answer_count=len(facts.forms),
        vacancies=0 if closed else max(0, lacking - facts.holds),
    )
    return summary, verdicts if excluded else _kept_for_retired(codebook, facts) | verdicts


def _covers(codebook: Codebook, question: Question, form: dict[int, Value | None]) -> bool:
    """Whether a member owes no answer to the question: they gave one, or are not to be asked."""
    if question.id in form:
        return form[question.id] is not None or not question.required
    return not codebook.asks(question, form)


def _applies(
    question: Question, verdicts: dict[int, Verdict], gold: dict[int, Value]
) -> bool | None:
    """Whether the item's gold so far leads to this question. None while that is not known."""
    applies: bool | None = True
    for condition in question.ask_if:
        id = condition.question
        if id in verdicts and id not in gold:
            applies = None
        elif not condition.is_met(gold.get(id)):
            return False
    return applies


def _set_by_hand(question: Question, facts: Facts) -> Verdict | None:
    """Return the gold that answers cannot change: a curator's, a file's, or a public item's."""
    old = facts.verdicts.get(question.id)
    if old is None or old.value is None or not (old.state in SET_BY_HAND or facts.public):
        return None
    later = [vote for vote in facts.votes.get(question.id, []) if vote.after_decision]
    doubted = question.kind != "text" and _contradict(question, later, old.value)
    return old._replace(doubted=doubted, severity=0.0)


def _from_votes(
    project: Project, question: Question, facts: Facts, covered: int, required: int, *, afresh: bool
) -> Verdict | None:
    """Return what the answers say, or None if they are all in and leave nothing to settle."""
    votes = [] if question.kind == "text" else facts.votes.get(question.id, [])
    for vote in votes:
        if vote.member_id == project.principal_id:
            # Others differ from a principal annotator all the time; the project chose to go by one.
            return Verdict(State.PRINCIPAL, vote.value_id, vote.value)

    needed = max(required, facts.min_answers)
    one_is_enough = (project.per_item == 1 or project.lone_annotator) and not project.principal_id
    complete = covered >= max(needed, 2)
    if not votes:
        if not (complete or (one_is_enough and covered)):
            return _OPEN
        # A curator's gold for a filter can lead to a question that no annotator was asked.
        return Verdict(State.DISPUTED) if question.required and question.kind != "text" else None

    first, old_state = votes[0], facts.verdicts.get(question.id, _OPEN).state
    # A late answer beyond those needed flags agreed gold, but does not unmake it.
    stood = not afresh and old_state in (State.AGREED, State.SINGLE)
    deciding = votes[:needed] if stood else votes
    if complete and len(deciding) > 1 and all(one.value == first.value for one in deciding):
        state = State.AGREED
    elif (stood and old_state == State.SINGLE) or (
        len(votes) == 1 and (one_is_enough or (complete and not question.required))
    ):
        state = State.SINGLE
    else:
        return Verdict(State.DISPUTED) if complete else _OPEN
    doubted = _contradict(question, votes, first.value)
    return Verdict(state, first.value_id, first.value, doubted=doubted)


def _kept_for_retired(codebook: Codebook, facts: Facts) -> dict[int, Verdict]:
    return {
        id: verdict._replace(doubted=False)
        for id, verdict in facts.verdicts.items()
        if codebook.by_id[id].retired and verdict.value_id
    }


def _contradict(question: Question, votes: list[Vote], gold: Value) -> bool:
    return any(one.value != gold and not values_agree(question, one.value, gold) for one in votes)


def _severity(question: Question, votes: list[Vote]) -> float:
    """Return the mean distance between two of the answers."""
    if question.kind == "text" or all(one.value == votes[0].value for one in votes):
        return 0.0
    distances = [
        value_distance(question, a.value, b.value)
        for a, b in combinations(votes[:_MAX_COMPARED], 2)
    ]
    return sum(distances) / len(distances)
