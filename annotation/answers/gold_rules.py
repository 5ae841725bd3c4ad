"""The rules that give an item its gold, its state and its free places. Nothing here is stored."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from itertools import combinations
from typing import NamedTuple

from annotation.answers.places import NO_PLACES, MemberAnswers, find_owed, share_places
from annotation.codebook import Codebook, Question, Value
from annotation.codebook.distance import value_distance
from annotation.codebook.values import values_agree, without_notes
from annotation.models import Item, Project

State = Item.State
# Gold that someone set, as against gold that follows from the answers.
SET_BY_HAND = (State.DECIDED, State.IMPORTED)
# An item takes the first of these states that any of its questions has.
_LEADING_STATES = (
    *(State.EXCLUDED, State.DISPUTED, State.OPEN, State.MODEL),
    *(State.DECIDED, State.IMPORTED, State.PRINCIPAL, State.SINGLE),
)
# An optional question in one of these says nothing of its item.
_OPEN_OR_SINGLE = (State.OPEN, State.SINGLE)
# Gold that a further answer does not unmake, and the fewest answers on which it rests.
_STANDS_ON: dict[str | None, int] = {State.AGREED: 2, State.SINGLE: 1}
# Severity looks at no more answers than this, since it compares every two.
_MAX_COMPARED = 50


class Vote(NamedTuple):
    """One member's answer to one question."""

    is_principal: bool
    value_id: int
    value: Value
    after_decision: bool


class Finding(NamedTuple):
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
    # For each member who holds it: the ids of the questions that they are asked, or None for all.
    holds: list[list[int] | None]
    forms: list[MemberAnswers]
    # By question id, in the order in which they first came.
    votes: dict[int, list[Vote]]
    findings: dict[int, Finding]
    # By question id, the labels of a model that were accepted.
    model_labels: Mapping[int, Value] = {}


class Summary(NamedTuple):
    """The columns of an item that follow from its answers and gold."""

    state: str
    doubted: bool
    severity: float
    answer_count: int
    vacancies: int
    ask: list[int] | None


class Judgement(NamedTuple):
    summary: Summary
    # By question id, for each question that applies to the item.
    findings: dict[int, Finding]
    # As `Places.due`.
    due: dict[int, list[int]]


_OPEN, _DISPUTED = Finding(State.OPEN), Finding(State.DISPUTED)


def required_answers(project: Project, *, blind: bool) -> int:
    """Return how many answers an item needs, unless a curator asks for more."""
    if not blind:
        return project.per_item
    return max(project.per_item, project.blind_coders or project.active_annotators, 2)


def judge_item(
    project: Project,
    codebook: Codebook,
    facts: Facts,
    *,
    afresh: bool = False,
) -> Judgement:
    """Return the item's gold, its state, and who is to give the answers that it lacks.

    Questions are judged in order, so the gold of a filter decides which later ones apply.
    Single and agreed gold stand when another answer comes, unless they are judged `afresh`.
    """
    required, people = required_answers(project, blind=facts.blind), len(facts.forms)
    excluded = next((one for one in facts.findings.values() if one.state == State.EXCLUDED), None)
    owing = [(form, owed) for form in facts.forms if (owed := find_owed(codebook, form.values))]
    owed_by = Counter(id for _, owed in owing for id in owed) if owing else dict[int, int]()
    findings: dict[int, Finding] = {}
    states, lacking, waived = set(), {}, {}
    by_model = _model_labels_left(codebook, facts) if facts.model_labels else {}
    for question in codebook.in_use:
        id, votes = question.id, facts.votes.get(question.id, [])
        covered = people - owed_by.get(id, 0)
        # A curator who asks for one more answer asks for one more to each question.
        least = facts.min_answers - people + covered
        applies = _applies(question, findings) if question.ask_if else True
        if excluded:
            finding: Finding | None = Finding(State.EXCLUDED, decided_at=excluded.decided_at)
        elif applies is False:
            finding = None
        else:
            old = facts.findings.get(id, _OPEN)
            if old.value is not None and (old.state in SET_BY_HAND or facts.public):
                finding = _keep(question, old, votes)
            elif applies and id in by_model:
                # With no `value_id`, no reader of gold can take it for gold.
                finding = Finding(State.MODEL, value=by_model[id])
            elif applies:
                stood = None if afresh else old.state
                finding = _from_votes(
                    project, question, votes, covered, max(required, least), stood
                )
            else:
                finding = _OPEN
        is_lacking = facts.blind or (finding is not None and finding.value is None)
        wanted = max(required if is_lacking else 0, least)
        lacking[id] = wanted - covered
        is_essential = question in codebook.essential
        if not is_essential and not facts.blind and wanted > people:
            # Nobody is given an item for its note alone, unless the note was added since.
            waived[id], wanted = wanted - people, people
        if finding is None:
            continue
        if len(votes) > 1 and (severity := _severity(question, votes)):
            finding = finding._replace(severity=severity)
        findings[id] = finding
        if (
            is_essential
            or finding.state not in _OPEN_OR_SINGLE
            or (wanted > covered and finding.value_id is None)
        ):
            states.add(finding.state)

    # An exclusion affects gold only: a curator must not pick what the blind sample measures.
    if facts.public or (excluded and not facts.blind):
        places = NO_PLACES
    else:
        owing.sort(key=lambda pair: not pair[0].is_principal)
        places = share_places(
            codebook,
            lacking=lacking,
            waived=waived,
            holds=facts.holds,
            owing=owing,
        )
    if facts.public and len(states) > 1:
        # Nobody will be asked the questions that it lacks.
        states.discard(State.OPEN)
    summary = Summary(
        state=next((state for state in _LEADING_STATES if state in states), State.AGREED),
        doubted=any(one.doubted for one in findings.values()),
        severity=max((one.severity for one in findings.values()), default=0.0),
        answer_count=people,
        vacancies=places.vacancies,
        ask=places.ask,
    )
    if not excluded and len(codebook.in_use) < len(codebook.questions):
        findings |= _kept_for_retired(codebook, facts)
    return Judgement(summary, findings, places.due)


def _applies(question: Question, findings: dict[int, Finding]) -> bool | None:
    """Whether the item's gold so far leads to this question. None while that is not known."""
    applies: bool | None = True
    for condition in question.ask_if:
        earlier = findings.get(condition.question)
        if earlier and earlier.value is None:
            applies = None
        elif not (earlier and condition.is_met(earlier.value)):
            return False
    return applies


def _model_labels_left(codebook: Codebook, facts: Facts) -> dict[int, Value]:
    """Return the model's labels that people have not overruled, and that are not wanted of them."""
    if facts.blind or facts.public or facts.min_answers:
        return {}
    by_people = {id for form in facts.forms for id in form.values}
    by_people |= {id for id, one in facts.findings.items() if one.state in SET_BY_HAND}
    left: dict[int, Value] = {
        id: value
        for id, value in facts.model_labels.items()
        if id not in by_people and isinstance(value, tuple) and codebook.by_id[id].can_choose(value)
    }
    # Nor may a model's label for a filter rule out a question that people have answered.
    for question in reversed(codebook.in_use):
        for condition in question.ask_if if question.id in by_people else ():
            by_people.add(condition.question)
            if not condition.is_met(left.get(condition.question)):
                left.pop(condition.question, None)
    return left


def _keep(question: Question, old: Finding, votes: list[Vote]) -> Finding:
    """Return gold that answers cannot change: a curator's, a file's, or a public item's."""
    assert old.value is not None
    later = [vote for vote in votes if vote.after_decision]
    doubted = question.kind != "text" and _contradict(question, later, old.value)
    return old._replace(doubted=doubted, severity=0.0)


def _from_votes(
    project: Project,
    question: Question,
    votes: list[Vote],
    covered: int,
    needed: int,
    old_state: str | None,
) -> Finding | None:
    """Return what the answers say, or None if they are all in and leave nothing to settle.

    `covered` counts the members who owe no answer to the question, and `needed` how many must.
    """
    if question.kind == "text":
        votes = []
    if project.principal_id:
        # Others differ from a principal annotator all the time; the project chose to go by one.
        for vote in votes:
            if vote.is_principal:
                return Finding(State.PRINCIPAL, vote.value_id, vote.value)

    one_is_enough = (project.per_item == 1 or project.lone_annotator) and not project.principal_id
    complete = covered >= needed and covered >= 2
    if not votes:
        if not (complete or (one_is_enough and covered)):
            return _OPEN
        # A curator's gold for a filter can lead to a question that no annotator was asked.
        return _DISPUTED if question.required and question.kind != "text" else None

    first = votes[0]
    # A late answer beyond those needed flags agreed gold, but does not unmake it.
    deciding = votes[: max(needed, _STANDS_ON[old_state])] if old_state in _STANDS_ON else votes
    if complete and len(deciding) > 1 and _are_equal(deciding):
        state = State.AGREED
    elif old_state == State.SINGLE or (
        len(votes) == 1 and (one_is_enough or (complete and not question.required))
    ):
        state = State.SINGLE
    else:
        return _DISPUTED if complete else _OPEN
    doubted = _contradict(question, votes, first.value)
    return Finding(state, first.value_id, first.value, None, doubted)


def _kept_for_retired(codebook: Codebook, facts: Facts) -> dict[int, Finding]:
    return {
        id: finding._replace(doubted=False)
        for id, finding in facts.findings.items()
        if codebook.by_id[id].retired and finding.value_id
    }


def _are_equal(votes: list[Vote]) -> bool:
    return len({without_notes(vote.value) for vote in votes}) == 1


def _contradict(question: Question, votes: list[Vote], gold: Value) -> bool:
    return any(one.value != gold and not values_agree(question, one.value, gold) for one in votes)


def _severity(question: Question, votes: list[Vote]) -> float:
    """Return the mean distance between two of the answers."""
    if question.kind == "text" or _are_equal(votes):
        return 0.0
    distances = [
        value_distance(question, a.value, b.value)
        for a, b in combinations(votes[:_MAX_COMPARED], 2)
    ]
    return sum(distances) / len(distances)
