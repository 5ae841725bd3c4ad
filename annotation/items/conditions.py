"""Each filter of `annotation.items.filters` as a condition on items."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from django.db.models import Case, F, Func, OuterRef, Q, QuerySet, TextField, When
from django.db.models.functions import Abs
from django.db.models.lookups import Exact

from annotation import label_sets
from annotation.answers.reader import MEASURED, ON_BASIS
from annotation.answers.selection import (
    ANSWERED,
    COMPARISONS,
    ExistsPerRow,
    by_any_of,
    of_same_item,
    selected,
)
from annotation.codebook import VALENCES, Label, LabelIds
from annotation.codebook.distance import SERIOUS_TYPES
from annotation.codebook.question import NEUTRAL
from annotation.items.search import HasMetadata, with_words
from annotation.models import Assignment, Project

Answers = QuerySet[Assignment]
SERIOUS = "serious"
_AGREEING_TYPE = 3
_LOOKUPS = {
    "flagged": "flagged",
    "document": "document",
    "date_from": "date__gte",
    "date_to": "date__lte",
}
_ANSWER_LOOKUPS = {
    "version": "version",
    "answered_from": "answered_at__date__gte",
    "answered_to": "answered_at__date__lte",
}
# The filters that say which answers are meant, and so make `label` leave gold aside.
_CHOOSE_ANSWERS = {"annotator", "among", "answered_by", "basis", "compared", *_ANSWER_LOOKUPS}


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
        yield Q(HasMetadata(wanted["meta_key"], wanted.get("meta_value", "")))
    if "q" in wanted:
        yield with_words(wanted["q"], "text", "target") | Q(key=wanted["q"])
    if wanted.keys() & {"label", "pair", "type", "round", "paired", *_CHOOSE_ANSWERS}:
        yield from _ByAnswers(project, wanted, labels).conditions()


def sets_holding(stored: dict[int, LabelIds], ids: frozenset[int]) -> set[int]:
    """The label sets with any of these labels; without labels, the set "none applies"."""
    return {id for id, answer in stored.items() if ids.intersection(answer) or not (ids or answer)}


class _ByAnswers:
    """The conditions that look at an item's answers.

    They read each person's current answer, from whichever round. With `basis` or `compared` they
    read the answers that the reliability report measures, as its cells count them.
    """

    def __init__(
        self, project: Project, wanted: dict[str, Any], labels: dict[str, frozenset[int]]
    ) -> None:
        self.project, self.wanted, self.labels = project, wanted, labels
        self.people = wanted.get("annotator", ())
        self.is_measured = bool(wanted.keys() & {"basis", "compared"})
        self.column = "measured" if self.is_measured else "label_set"
        counted = self._measured() if self.is_measured else self._current()
        compared = COMPARISONS[wanted["compared"]](project) if "compared" in wanted else Q()
        self.answers = counted.filter(compared, by_any_of(self.people), item=OuterRef("pk"))
        # Where two annotators are named, the pairs are theirs.
        partners = counted.filter(by_any_of(self.people) if len(self.people) > 1 else Q())
        self.others = of_same_item(partners).exclude(pk=OuterRef("pk"))

    def conditions(self) -> Iterator[Q]:
        wanted, answers = self.wanted, self.answers
        for member_id in self.people:
            yield _having(answers.filter(member=member_id))
        if "paired" in wanted:
            yield _having(answers.filter(ExistsPerRow(self.others)))
        elif wanted.keys() & _CHOOSE_ANSWERS and not self.people:
            yield _having(answers)
        if "round" in wanted and not self.is_measured:
            yield Q(round=wanted["round"]) | _having(answers)
        if "label" in wanted:
            yield self._with_label(self._sets(wanted["label"]))
        if "pair" in wanted:
            a, b = map(self._sets, wanted["pair"])
            if a != b:
                a, b = a - b or a, b - a or b
            yield self._with_pair(self._gave(a), self._gave(b))
        if "type" in wanted:
            types = SERIOUS_TYPES if wanted["type"] == SERIOUS else [int(wanted["type"])]
            yield Q(*map(self._with_type, types), _connector=Q.OR)

    def _measured(self) -> Answers:
        project, wanted = self.project, self.wanted
        counted = Assignment.objects.filter(selected(project, wanted), round=wanted.get("round", 0))
        if "basis" in wanted:
            counted = counted.filter(MEASURED, ON_BASIS[wanted["basis"]])
        if wanted.get("level") not in ("category", "factor"):
            counted = counted.exclude(measured__in=label_sets.lacking_valence(project))
        return counted

    def _current(self) -> Answers:
        """An answer stands until its author gives one in a later round."""
        wanted, given = self.wanted, Assignment.objects.filter(ANSWERED)
        later = given.filter(
            item=OuterRef("item"), member=OuterRef("member"), round__gt=OuterRef("round")
        )
        people = {name: wanted[name] for name in wanted.keys() & {"among", "answered_by"}}
        return given.filter(
            selected(self.project, people),
            Q(round=wanted["round"]) if "round" in wanted else ~ExistsPerRow(later),
            **{lookup: wanted[name] for name, lookup in _ANSWER_LOOKUPS.items() if name in wanted},
        )

    @cached_property
    def _stored(self) -> dict[int, LabelIds]:
        return label_sets.answers(self.project)

    def _sets(self, name: str) -> set[int]:
        return sets_holding(self._stored, self.labels[name])

    def _gave(self, sets: set[int]) -> Q:
        return Q((f"{self.column}__in", sets))

    def _with_label(self, sets: set[int]) -> Q:
        how, gave = self.wanted.get("label_is"), self._gave(sets)
        if how == "disputed":
            return self._with_pair(gave, self._gave(self._stored.keys() - sets))
        if how == "gold":
            unknown = label_sets.lacking_valence(self.project) if self.is_measured else ()
            return Q(gold__in=sets.difference(unknown))
        answered = _having(self.answers.filter(gave))
        if self.wanted.keys() & {"round", *_CHOOSE_ANSWERS}:
            return answered
        return Q(gold__in=sets) | answered

    def _with_pair(self, one: Q, other: Q) -> Q:
        """One answer meets the first condition, and another's the second."""
        meeting = one & ExistsPerRow(self.others.filter(other))
        if len(self.people) == 1:
            meeting |= other & ExistsPerRow(self.others.filter(one))
        return _having(self.answers.filter(meeting))

    def _with_type(self, type: int) -> Q:
        """Two answers differ in this one of the nine ways."""
        question = self.project.codebook.question()
        single = {
            id: question.label(answer[0])
            for id, answer in self._stored.items()
            if len(answer) == 1 and not question.lacks_valence(answer)
        }
        none = self._gave(sets_holding(self._stored, frozenset()))
        agree_on_none = self._with_pair(none, none) if type == _AGREEING_TYPE else Q(pk__in=[])
        if not single:
            return agree_on_none
        factors = {label.factor: label.id for label in single.values()}

        def code(of: Callable[[Label], int]) -> Case:
            sets = defaultdict(set)
            for id, label in single.items():
                sets[of(label)].add(id)
            return Case(*(When(self._gave(ids), then=value) for value, ids in sets.items()))

        codes = {
            "category": code(lambda label: label.node.id),
            "factor": code(lambda label: factors[label.factor]),
            "valence": code(lambda label: VALENCES.index(label.valence or NEUTRAL)),
        }
        kinship, closeness = divmod(type - 1, 3)
        same_category, same_factor = Q(category=OuterRef("category")), Q(factor=OuterRef("factor"))
        differing = self.others.alias(**codes).filter(
            (same_category, same_factor & ~same_category, ~same_factor)[kinship],
            Exact(Abs(F("valence") - OuterRef("valence")), 2 - closeness),
        )
        return _having(self.answers.alias(**codes).filter(ExistsPerRow(differing))) | agree_on_none


def _having(answers: Answers) -> Q:
    # The first test is on the item's own row, and spares most items the second.
    return Q(labelled_at__isnull=False) & ExistsPerRow(answers)
