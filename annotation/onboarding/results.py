"""How each person did in training, on hidden checks, and against their own earlier answers.

Each answer to a question is scored by itself, if that question has gold. One that a person was
not asked is not scored, so a mistake on a filter counts once.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import Count, OuterRef, QuerySet, Subquery

from annotation.answers.reader import answer_keys, gold_keys
from annotation.answers.values import keys_agree
from annotation.codebook import Codebook
from annotation.db import sql
from annotation.models import Answer, Assignment, Gold, Item, Member, Project, Role

Status, Kind = Assignment.Status, Assignment.Kind
# For one item: by question id, whether the answer was right.
Marks = dict[int, bool]


class Score(NamedTuple):
    right: int = 0
    answered: int = 0


class _Tally(NamedTuple):
    """How many of a member's answers to a question were right, or how many were wrong."""

    member_id: int
    question: int
    is_right: bool
    answers: int


def mark_answers(codebook: Codebook, given: Mapping[int, str], gold: Mapping[int, str]) -> Marks:
    """Mark a training item's keys. A skip is all wrong, or skipping would be a way to pass."""
    return {
        one.id: keys_agree(one, given.get(one.id), gold[one.id])
        for one in codebook.in_use
        if one.kind != "text" and one.id in gold and (one.id in given or not given)
    }


def mark_training(project: Project, members: Sequence[Member]) -> dict[int, list[Marks]]:
    """Return, by member id, the marks on each training item that they have finished."""
    done = _of_kind(Kind.TRAINING, members).filter(status__in=[Status.ANSWERED, Status.SKIPPED])
    found: dict[int, list[Marks]] = defaultdict(list)
    for batch in sql.batches(done.values_list("id", "member", "item")):
        given = answer_keys([id for id, _, _ in batch], "measured")
        gold = gold_keys({item for _, _, item in batch})
        for id, member, item in batch:
            if marks := mark_answers(project.codebook, given.get(id, {}), gold.get(item, {})):
                found[member].append(marks)
    return found


def score_marks(items: Sequence[Marks]) -> Score:
    return Score(sum(sum(marks.values()) for marks in items), sum(map(len, items)))


def list_results(project: Project, members: Sequence[Member]) -> list[dict[str, Any]]:
    """Return each member's state and scores. With several questions, each has its own too."""
    training = [
        _Tally(member, question, is_right, 1)
        for member, items in mark_training(project, members).items()
        for marks in items
        for question, is_right in marks.items()
    ]
    columns = {
        "training": _by_member(training),
        "checks": _by_member(_tally_probes(project, Kind.CHECK, members)),
        "repeats": _by_member(_tally_probes(project, Kind.REPEAT, members)),
    }
    return [
        {
            "id": member.pk,
            "name": member.name,
            "state": member.training
            if project.has_training and member.role == Role.ANNOTATOR
            else None,
            **{name: _describe(project.codebook, by[member.pk]) for name, by in columns.items()},
        }
        for member in members
    ]


def _of_kind(kind: str, members: Sequence[Member]) -> QuerySet[Assignment]:
    # Repeating its condition lets SQLite use the small index of the rows that are not work.
    ids = sql.listed([one.pk for one in members] or [0])
    return Assignment.objects.exclude(kind=Kind.WORK).filter(member__in=ids, kind=kind)


def _tally_probes(project: Project, kind: str, members: Sequence[Member]) -> list[_Tally]:
    """Compare checks with gold that is more than one answer, and repeats with the first answers."""
    item, question = OuterRef("assignment__item"), OuterRef("question")
    if kind == Kind.REPEAT:
        standard = Answer.objects.filter(
            assignment__item=item,
            assignment__member=OuterRef("assignment__member"),
            assignment__round=OuterRef("assignment__round"),
            assignment__kind__in=[Kind.WORK, Kind.ASIDE],
            question=question,
        ).values_list("measured__key")
    else:
        golds = Gold.objects.filter(item=item, question=question).exclude(state=Item.State.SINGLE)
        standard = golds.values_list("value__key")  # type: ignore[assignment]
    scored = {one.id: one for one in project.codebook.in_use if one.kind != "text"}
    pairs = (
        Answer.objects.filter(assignment__in=_of_kind(kind, members), measured__isnull=False)
        .annotate(expected=Subquery(standard))
        .values_list("assignment__member", "question", "measured__key", "expected")
        .annotate(count=Count("id"))
    )
    return [
        _Tally(member, id, keys_agree(scored[id], given, expected), count)
        for member, id, given, expected, count in pairs
        if id in scored and expected is not None
    ]


def _by_member(tallies: Iterable[_Tally]) -> dict[int, dict[int, Score]]:
    found: dict[int, dict[int, Score]] = defaultdict(dict)
    for member, question, is_right, count in tallies:
        right, answered = found[member].get(question, Score())
        found[member][question] = Score(right + is_right * count, answered + count)
    return found


def _describe(codebook: Codebook, scores: dict[int, Score]) -> dict[str, Any]:
    total = Score(*map(sum, zip(*scores.values(), strict=True)))._asdict()
    if codebook.is_plain:
        return total
    named = {one.name: scores[one.id]._asdict() for one in codebook.in_use if one.id in scores}
    return total | {"questions": named}
