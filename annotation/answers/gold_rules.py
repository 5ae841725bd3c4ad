"""The rules that give an item its state, its gold and its free places. Nothing here is stored."""

from itertools import combinations
from typing import NamedTuple

from annotation.codebook import LabelIds
from annotation.codebook.distance import answer_distance
from annotation.codebook.levels import agree
from annotation.models import Item, Project

State = Item.State
# Gold that someone set, as against gold that follows from the answers.
SET_BY_HAND = (State.DECIDED, State.IMPORTED)


class Answer(NamedTuple):
    member_id: int
    label_set_id: int
    labels: LabelIds
    after_decision: bool


class Facts(NamedTuple):
    """What is known of an item. Its answers are in the order in which they first came."""

    state: str
    gold_id: int | None
    gold: LabelIds | None
    blind: bool
    public: bool
    min_answers: int
    answers: list[Answer]
    holds: int


class Standing(NamedTuple):
    state: str
    gold_id: int | None
    doubted: bool
    severity: float
    answer_count: int
    vacancies: int


def required_answers(project: Project, *, blind: bool) -> int:
    if not blind:
        return project.per_item
    return max(project.per_item, project.blind_coders or project.active_annotators, 2)


def standing(project: Project, facts: Facts, *, afresh: bool = False) -> Standing:
    """Single gold stands when a second annotator comes along, unless it is judged `afresh`."""
    answers = facts.answers
    required = required_answers(project, blind=facts.blind)
    gold_id: int | None
    if facts.state == State.EXCLUDED:
        state, gold_id, doubted = facts.state, None, False
    elif facts.state in SET_BY_HAND or (facts.public and facts.gold_id):
        state, gold_id = facts.state, facts.gold_id
        later = [answer for answer in answers if answer.after_decision]
        doubted = _contradict(project, later, facts.gold)
    else:
        state, source = _from_answers(project, facts, required, afresh=afresh)
        gold_id = source.label_set_id if source else None
        doubted = source is not None and _contradict(project, answers, source.labels)
        # Others differ from a principal annotator all the time; the project chose to go by one.
        doubted = doubted and state != State.PRINCIPAL

    wanted = max(required if facts.blind or gold_id is None else 0, facts.min_answers)
    # An exclusion affects gold only: a curator must not pick what the blind sample measures.
    closed = facts.public or (state == State.EXCLUDED and not facts.blind)
    vacancies = 0 if closed else max(0, wanted - len(answers) - facts.holds)
    return Standing(state, gold_id, doubted, _severity(project, answers), len(answers), vacancies)


def _from_answers(
    project: Project, facts: Facts, required: int, *, afresh: bool
) -> tuple[str, Answer | None]:
    """The state, and the answer that is gold if there is one."""
    answers = facts.answers
    if not answers:
        return State.OPEN, None
    if principal := [answer for answer in answers if answer.member_id == project.principal_id]:
        return State.PRINCIPAL, principal[0]

    first = answers[0]
    needed = max(required, facts.min_answers)
    # A late answer beyond those needed flags agreed gold, but does not unmake it.
    stood = not afresh and facts.state in (State.AGREED, State.SINGLE)
    deciding = answers[:needed] if stood else answers
    if len(deciding) >= max(needed, 2) and all(one.labels == first.labels for one in deciding):
        return State.AGREED, first
    one_is_enough = (project.per_item == 1 or project.lone_annotator) and not project.principal_id
    if (stood and facts.state == State.SINGLE) or (one_is_enough and len(answers) == 1):
        return State.SINGLE, first
    return (State.DISPUTED if len(answers) >= max(needed, 2) else State.OPEN), None


def _contradict(project: Project, answers: list[Answer], gold: LabelIds | None) -> bool:
    return any(gold is None or not agree(project.codebook, one.labels, gold) for one in answers)


def _severity(project: Project, answers: list[Answer]) -> float:
    """The mean distance between two of the item's answers."""
    distances = [
        answer_distance(project.codebook, a.labels, b.labels) if a.labels != b.labels else 0.0
        for a, b in combinations(answers[:50], 2)
    ]
    return sum(distances) / len(distances) if distances else 0.0
