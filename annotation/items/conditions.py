"""Each filter of `annotation.items.filters` as a condition on items."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from django.db.models import Case, Exists, F, Func, OuterRef, Q, QuerySet, TextField, When
from django.db.models.functions import Abs
from django.db.models.lookups import Exact, IExact, IsNull

from annotation import label_sets
from annotation.codebook import VALENCES, Label, LabelIds
from annotation.codebook.model import NEUTRAL
from annotation.models import Assignment, Project

MAX_WORDS = 12
Answers = QuerySet[Assignment]
_LOOKUPS = {
    "flagged": "flagged",
    "document": "document",
    "date_from": "date__gte",
    "date_to": "date__lte",
}
BASES = {
    "blind": Q(assisted=False, imported=False, item__blind=True),
    "unassisted": Q(assisted=False, imported=False),
    "assisted": Q(assisted=True),
    "imported": Q(assisted=False, imported=True),
}
_ANSWER_LOOKUPS = {
    "version": "version",
    "answered_from": "answered_at__date__gte",
    "answered_to": "answered_at__date__lte",
}


class MetadataValue(Func):
    """Django's own key lookup would read a column named 2020 as a place in a list."""

    output_field = TextField()

    def __init__(self, key: str) -> None:
        super().__init__(F("metadata"))
        self.key = key

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        column, _ = compiler.compile(self.get_source_expressions()[0])
        return f"CAST(JSON_EXTRACT({column}, %s) AS TEXT)", [f"$.{json.dumps(self.key)}"]

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        column, _ = compiler.compile(self.get_source_expressions()[0])
        return f"({column} ->> %s::text)", [self.key]


def conditions(
    project: Project, wanted: dict[str, Any], labels: dict[str, frozenset[int]]
) -> Iterator[Q]:
    """`labels` gives the label ids behind each name in `wanted`; none for "none applies"."""
    yield Q(**{lookup: wanted[name] for name, lookup in _LOOKUPS.items() if name in wanted})
    if state := wanted.get("state"):
        special = {"gold": Q(gold__isnull=False), "doubted": Q(doubted=True)}
        yield special.get(state, Q(state=state))
    if "meta_key" in wanted:
        value = MetadataValue(wanted["meta_key"])
        given = wanted.get("meta_value")
        yield Q(IExact(value, given) if given else IsNull(value, False))
    if "q" in wanted:
        yield _search(wanted["q"])
    if wanted.keys() & {"annotator", "label", "pair", "type", "round", "basis", *_ANSWER_LOOKUPS}:
        yield from _by_answers(project, wanted, labels)


def sets_holding(stored: dict[int, LabelIds], ids: frozenset[int]) -> set[int]:
    """The label sets with any of these labels; without labels, the set "none applies"."""
    return {id for id, answer in stored.items() if ids.intersection(answer) or not (ids or answer)}


def containing(term: str, *fields: str) -> Q:
    """One of the fields holds the term, in any usual case. SQLite ignores case in ASCII only."""
    cases = {term}
    if not term.isascii():
        cases |= {term.lower(), term.upper(), term.capitalize(), term.title()}
    return Q(*((f"{name}__icontains", case) for name in fields for case in cases), _connector=Q.OR)


def _search(query: str) -> Q:
    """Every word, or "phrase in quotes", is in the text or target; or the query is the id."""
    every = Q()
    for phrase, word in re.findall(r'"([^"]+)"|(\S+)', query)[:MAX_WORDS]:
        every &= containing(phrase or word, "text", "target")
    return every | Q(key=query)


def _by_answers(
    project: Project, wanted: dict[str, Any], labels: dict[str, frozenset[int]]
) -> Iterator[Q]:
    counted = Assignment.objects.filter(
        status=Assignment.Status.ANSWERED, kind__in=Assignment.KINDS_FOR_GOLD
    )
    if "annotator" in wanted:
        counted = counted.filter(member__in=wanted["annotator"])
    counted = counted.filter(
        BASES.get(wanted.get("basis", ""), Q()),
        **{lookup: wanted[name] for name, lookup in _ANSWER_LOOKUPS.items() if name in wanted},
    )
    answers = counted.filter(item=OuterRef("pk"), round=wanted.get("round", OuterRef("round")))
    others = counted.filter(item=OuterRef("item"), round=OuterRef("round"))
    others = others.exclude(pk=OuterRef("pk"))

    def having(found: Answers) -> Q:
        # The first test is on the item's own row, and spares most items the second.
        return Q(labelled_at__isnull=False) & Q(Exists(found))

    for member_id in wanted.get("annotator", ()):
        yield having(answers.filter(member=member_id))
    if wanted.keys() & {"basis", *_ANSWER_LOOKUPS}:
        yield having(answers)
    if "round" in wanted:
        yield Q(round=wanted["round"]) | having(answers)
    stored = label_sets.answers(project) if labels or "type" in wanted else {}
    if "label" in wanted:
        sets = sets_holding(stored, labels[wanted["label"]])
        of_people = wanted.keys() & {"annotator", "round", "basis", *_ANSWER_LOOKUPS}
        answered = having(answers.filter(_gave(sets)))
        yield answered if of_people else Q(gold__in=sets) | answered
    if "pair" in wanted:
        a, b = (sets_holding(stored, labels[name]) for name in wanted["pair"])
        if a != b:
            a, b = a - b or a, b - a or b
        yield having(answers.filter(_gave(a), Exists(others.filter(_gave(b)))))
    if "type" in wanted:
        yield having(_of_type(project, stored, wanted["type"], answers, others))


def _gave(sets: set[int]) -> Q:
    """Reliability links here from the answer that it measured, which may have been revised."""
    return Q(label_set__in=sets) | Q(measured__in=sets)


def _of_type(
    project: Project, stored: dict[int, LabelIds], type: int, answers: Answers, others: Answers
) -> Answers:
    """The answers that differ from another in this one of the nine ways."""
    single = {id: project.codebook.label(one[0]) for id, one in stored.items() if len(one) == 1}
    factors = {label.factor: label.id for label in single.values()}

    def code(of: Callable[[Label], int]) -> Case:
        sets = defaultdict(list)
        for id, label in single.items():
            sets[of(label)].append(id)
        return Case(*(When(label_set__in=ids, then=value) for value, ids in sets.items()))

    if not single:
        return answers.none()
    codes = {
        "category": code(lambda label: label.node.id),
        "factor": code(lambda label: factors[label.factor]),
        "valence": code(lambda label: VALENCES.index(label.valence or NEUTRAL)),
    }
    kinship, closeness = divmod(type - 1, 3)
    same_category, same_factor = Q(category=OuterRef("category")), Q(factor=OuterRef("factor"))
    differing = others.alias(**codes).filter(
        (same_category, same_factor & ~same_category, ~same_factor)[kinship],
        Exact(Abs(F("valence") - OuterRef("valence")), 2 - closeness),
    )
    return answers.alias(**codes).filter(Exists(differing))
