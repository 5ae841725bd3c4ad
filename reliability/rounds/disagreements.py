"""What a round's people disagreed on or made notes about, for their meeting."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from math import comb
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from annotation.codebook import CANNOT_TELL, Question, Value
from annotation.codebook.distance import value_distance
from annotation.codebook.passages import Passage, Passages
from annotation.codebook.question import Node
from annotation.codebook.values import Given, from_key, to_json, values_agree
from annotation.models import Answer, Assignment, Member, Round
from annotation.rounds.answers import assignments_of, codebook_of
from annotation.rounds.meetings import show_to_attendees
from annotation.work.payloads import describe_item
from reliability.report import Json

Status = Assignment.Status


class Topic(NamedTuple):
    """An item on the meeting's agenda."""

    item_id: int
    # The ids of the questions on which people differ. Empty if it is here for a note or a skip.
    questions: list[int]
    # The mean distance between two answers, summed over those questions.
    apart: float


def list_topics(round: Round) -> list[Topic]:
    """Return the items that people differ on, the widest first, then those noted or skipped."""
    codebook, work = codebook_of(round), _finished_work(round)
    given: dict[tuple[int, int], list[str]] = defaultdict(list)
    for item_id, id, key in _answers(work).values_list("assignment__item", "question", "given"):
        given[item_id, id].append(key)
    remarked = work.exclude(status=Status.ANSWERED, comment="").values_list("item", flat=True)
    topics = {id: Topic(id, [], 0) for id in remarked}
    for (item_id, id), keys in sorted(given.items()):
        question, topic = codebook.by_id[id], topics.get(item_id) or Topic(item_id, [], 0)
        if question.kind != "text" and (apart := _distance(question, keys)) is not None:
            topics[item_id] = Topic(item_id, [*topic.questions, id], topic.apart + apart)
    return sorted(topics.values(), key=lambda one: (not one.questions, -one.apart, one.item_id))


def describe_topics(round: Round, viewer: Member, topics: Sequence[Topic]) -> list[Json]:
    """Return the items with everyone's answers and notes, which the attendees have then seen."""
    ids = [topic.item_id for topic in topics]
    show_to_attendees(round, viewer, ids)
    codebook, work = codebook_of(round), _finished_work(round).filter(item__in=ids)
    items = round.project.items.select_related("document", "project").in_bulk(ids)
    names: dict[tuple[int, int], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    answers = _answers(work).order_by("assignment__member__name")
    for item_id, id, key, name in answers.values_list(
        "assignment__item", "question", "given", "assignment__member__name"
    ):
        names[item_id, id][key].append(name)
    people = defaultdict(list)
    for one in work.select_related("member").order_by("member__name"):
        people[one.item_id].append(one)
    return [
        {
            "item": describe_item(items[id]),
            "questions": [
                _describe_question(one, names[id, one.id], differs=one.id in differing)
                for one in codebook.questions
                if (id, one.id) in names
            ],
            "notes": [{"name": a.member.name, "note": a.comment} for a in people[id] if a.comment],
            "skipped_by": [one.member.name for one in people[id] if one.status == Status.SKIPPED],
        }
        for id, differing, _ in topics
    ]


def _finished_work(round: Round) -> QuerySet[Assignment]:
    """Return the round's answers and skips, less those on items that still await someone."""
    own = assignments_of(round)
    work = own.filter(status__in=[Status.ANSWERED, Status.SKIPPED], member__set_aside=False)
    if round.is_pilot:
        return work
    held = own.filter(status=Status.HELD).values("item")
    return work.filter(item__vacancies=0).exclude(item__in=held)


def _answers(work: QuerySet[Assignment]) -> QuerySet[Any]:
    """Select the answers with, as `given`, the key that the report measures, or else the latest."""
    answers = Answer.objects.filter(assignment__in=work.filter(status=Status.ANSWERED))
    return answers.annotate(given=Coalesce("measured__key", "value__key")).exclude(given=None)


def _distance(question: Question, keys: list[str]) -> float | None:
    """Return the mean distance between two of the answers, or None if they all agree."""
    counts = Counter(from_key(question, key) for key in keys)
    differing = [pair for pair in combinations(counts, 2) if not values_agree(question, *pair)]
    total = sum(value_distance(question, a, b) * counts[a] * counts[b] for a, b in differing)
    return total / comb(len(keys), 2) if differing else None


def _describe_question(question: Question, names: dict[str, list[str]], *, differs: bool) -> Json:
    by_value: dict[Value, list[str]] = defaultdict(list)
    for key, people in names.items():
        by_value[from_key(question, key)] += people
    ordered = sorted(by_value.items(), key=lambda pair: -len(pair[1]))
    nodes = {node.id: node for value, _ in ordered for node in _nodes(question, value)}
    return {
        "name": question.name,
        "prompt": question.prompt,
        "help": question.help,
        "differs": differs,
        "answers": [{"value": to_json(question, one), "names": who} for one, who in ordered],
        "in_common": _in_common(question, [*by_value]),
        "definitions": [
            {"label": node.name, "definition": node.definition, "examples": list(node.examples)}
            for node in nodes.values()
        ],
    }


def _in_common(question: Question, values: list[Value]) -> Given | None:
    """Return the passages that all of several answers have, which the meeting need not read."""
    marked = [{*value.places} for value in values if isinstance(value, Passages)]
    if len(marked) < 2:
        return None
    return to_json(question, Passages.of(Passage(*one) for one in set.intersection(*marked)))


def _nodes(question: Question, value: Value) -> list[Node]:
    """Return the codebook's entries for the labels in an answer."""
    if isinstance(value, Passages):
        return [question.label(one.label).node for one in value]
    if isinstance(value, tuple) and value != CANNOT_TELL:
        return [question.label(id).node for id in value]
    return []
