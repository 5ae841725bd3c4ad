"""Each filter of `annotation.items.filters` as a condition on items."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from django.db.models import (
    BigIntegerField,
    Case,
    ExpressionWrapper,
    F,
    FloatField,
    Func,
    OuterRef,
    Q,
    QuerySet,
    TextField,
    When,
)
from django.db.models.functions import Abs, Cast
from django.db.models.lookups import Exact, GreaterThan, In

from annotation.answers.reader import MEASURED_IN_ROUND, ON_BASIS, with_answer, with_gold
from annotation.answers.selection import (
    ANSWERED,
    ANSWERED_IN_ROUND,
    COMPARISONS,
    exists,
    of_same_item,
    selected,
    with_own_answer,
)
from annotation.answers.values import stored_labels
from annotation.codebook import CANNOT_TELL, VALENCES, Label, LabelIds, Question
from annotation.codebook.distance import SERIOUS_TYPES
from annotation.codebook.question import NEUTRAL
from annotation.codebook.values import to_key
from annotation.items.search import HasMetadata, with_words
from annotation.items.states import in_state
from annotation.models import Assignment, Gold, Project, Value
from annotation.passages.stored_keys import holds_label
from reliability.stats.distances import just_over

SERIOUS = "serious"
_AGREEING_TYPE = 3
_LOOKUPS = {
    "flagged": "flagged",
    "document": "document",
    "date_from": "date__gte",
    "date_to": "date__lte",
}
_DAY_LOOKUPS = {"answered_from": "answered_at__date__gte", "answered_to": "answered_at__date__lte"}
_NUMBER_LOOKUPS = {"number_from": "number__gte", "number_below": "number__lt"}
# The filters that say which answers are meant, and so make `label` leave gold aside.
_CHOOSE_ANSWERS = {
    *("annotator", "among", "answered_by", "basis", "compared", "version"),
    *_DAY_LOOKUPS,
}
OF_NUMBERS = {"apart", *_NUMBER_LOOKUPS}
# The filters that look at what was answered.
OF_VALUES = {"label", "pair", "type", *OF_NUMBERS}


class MetadataValue(Func):
    """A metadata column as text. Django's own lookup would read 2020 as a place in a list."""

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
    project: Project,
    question: Question | None,
    wanted: dict[str, Any],
    labels: dict[str, frozenset[int]],
) -> Iterator[Q]:
    """Yield the conditions that an item must meet to pass the `wanted` filters.

    `labels` gives the label ids behind each name in `wanted`, and none for "none applies".
    Filters on values, `basis` and `compared` need the `question`.
    """
    yield Q(**{lookup: wanted[name] for name, lookup in _LOOKUPS.items() if name in wanted})
    if state := wanted.get("state"):
        yield in_state(project, question, state)
    if "meta_key" in wanted:
        yield Q(HasMetadata(wanted["meta_key"], wanted.get("meta_value", "")))
    if "q" in wanted:
        yield with_words(wanted["q"], "text", "target") | Q(key=wanted["q"])
    if wanted.keys() & {"round", "paired", *OF_VALUES, *_CHOOSE_ANSWERS}:
        yield from _ByAnswers(project, question, wanted, labels).conditions()


def sets_holding(stored: dict[int, LabelIds], ids: frozenset[int]) -> set[int]:
    """Return the ids of the values with any of these labels; without labels, of "none applies"."""
    return {id for id, answer in stored.items() if ids.intersection(answer) or not (ids or answer)}


def _given_by(member_ids: Sequence[int]) -> Q:
    """Select these people's assignments, or everyone's, among those of one item."""
    # "+ 0" keeps SQLite from reading all of a person's work for each item.
    return (
        Q(In(ExpressionWrapper(F("member") + 0, BigIntegerField()), list(member_ids)))
        if member_ids
        else Q()
    )


class _ByAnswers:
    """The conditions that look at an item's answers.

    They read each person's current answer, from whichever round. With `basis` or `compared` they
    read the answers that the reliability report measures, as its cells count them.
    """

    def __init__(
        self,
        project: Project,
        question: Question | None,
        wanted: dict[str, Any],
        labels: dict[str, frozenset[int]],
    ) -> None:
        self.project, self.question, self.wanted, self.labels = project, question, wanted, labels
        self.people = wanted.get("annotator", ())
        self.is_measured = bool(wanted.keys() & {"basis", "compared"})
        self.column = "answer__measured" if self.is_measured else "answer__value"
        compared = Q()
        if "compared" in wanted and question:
            compared = COMPARISONS[wanted["compared"]](project, question)
        own = self._counted(compared & _given_by(self.people), OuterRef("round"))
        self.answers = own.filter(item=OuterRef("pk"))

    @cached_property
    def others(self) -> QuerySet[Any]:
        """An answer's partners. Where two annotators are named, the pairs are theirs."""
        named = _given_by(self.people) if len(self.people) > 1 else Q()
        partners = self._counted(named, OuterRef(OuterRef("round")))
        return of_same_item(partners).exclude(pk=OuterRef("pk"))

    def conditions(self) -> Iterator[Q]:
        wanted, answers = self.wanted, self.answers
        for member_id in self.people:
            yield _having(answers.filter(_given_by([member_id])))
        if "paired" in wanted:
            yield _having(answers.filter(exists(self.others)))
        elif wanted.keys() & _CHOOSE_ANSWERS and not self.people:
            yield _having(answers)
        if "round" in wanted and not self.is_measured:
            yield Q(round=wanted["round"]) | _having(answers)
        if self.question and self.question.kind == "passages":
            yield from self._with_passages(self.question)
            return
        if "label" in wanted:
            yield self._with_sets(self._sets(wanted["label"]))
        if "pair" in wanted:
            a, b = map(self._sets, wanted["pair"])
            if a != b:
                a, b = a - b or a, b - a or b
            yield self._with_pair(self._gave(a), self._gave(b))
        if "type" in wanted:
            types = SERIOUS_TYPES if wanted["type"] == SERIOUS else [int(wanted["type"])]
            yield Q(*map(self._with_type, types), _connector=Q.OR)
        if limits := {
            _NUMBER_LOOKUPS[n]: wanted[n] for n in wanted.keys() & _NUMBER_LOOKUPS.keys()
        }:
            yield _having(self._with_number(answers).filter(**limits))
        if "apart" in wanted:
            apart = GreaterThan(Abs(F("number") - OuterRef("number")), just_over(wanted["apart"]))
            far = exists(self._with_number(self.others).filter(apart))
            yield _having(self._with_number(answers).filter(far))

    def _counted(self, also: Q, item_round: OuterRef) -> QuerySet[Any]:
        """Return the assignments that the filters read, with their value's id as `given`."""
        assignments = Assignment.objects.all()
        if self.question is None:
            return assignments.filter(self._current(item_round), also)
        joined = with_gold(with_answer(assignments, self.question), self.question, item="item")
        # In one call, since each further one would join the answer again.
        counted = joined.filter(
            self._measured if self.is_measured else self._current(item_round),
            also,
            Q((f"{self.column}__isnull", False)),
        ).alias(given=F(self.column))
        return counted.exclude(given__in=self._missing) if self._missing else counted

    @cached_property
    def _measured(self) -> Q:
        wanted = self.wanted
        counted = selected(self.project, self.question, wanted) & Q(round=wanted.get("round", 0))
        basis = wanted.get("basis")
        return counted & MEASURED_IN_ROUND & ON_BASIS[basis] if basis else counted

    def _current(self, item_round: OuterRef) -> Q:
        """Select the answers that stand. One does until its author gives one in a later round."""
        wanted = self.wanted
        later = Assignment.objects.filter(
            ANSWERED, item=OuterRef("item"), member=OuterRef("member"), round__gt=OuterRef("round")
        )
        people = {name: wanted[name] for name in wanted.keys() & {"among", "answered_by"}}
        days = {lookup: wanted[name] for name, lookup in _DAY_LOOKUPS.items() if name in wanted}
        found = selected(self.project, None, people) & Q(**days)
        if "version" in wanted:
            found &= with_own_answer(self.question, version=wanted["version"])
        if "round" in wanted:
            return found & ANSWERED_IN_ROUND & Q(round=wanted["round"])
        # None is later than the item's own round, which spares most answers the search.
        return found & ANSWERED & (Q(round=item_round) | ~exists(later))

    @cached_property
    def _stored(self) -> dict[int, LabelIds]:
        return stored_labels(self.project, self.question) if self.question else {}

    @cached_property
    def _missing(self) -> set[int]:
        """The ids of the values that a report treats as missing, unless they are asked for."""
        if not self.is_measured or self.question is None:
            return set()
        needs_valence = self.wanted.get("level") not in ("category", "factor")
        is_asked_for = frozenset(CANNOT_TELL) in self.labels.values()
        return {
            id
            for id, labels in self._stored.items()
            if (labels == CANNOT_TELL and not is_asked_for)
            or (needs_valence and self.question.lacks_valence(labels))
        }

    def _with_number(self, answers: QuerySet[Any]) -> QuerySet[Any]:
        key = f"{self.column}__key"
        # PostgreSQL may otherwise cast the keys of other questions before it has left them out.
        is_number = Q((f"{self.column}__question", self.question and self.question.id))
        number = Case(
            When(Exact(F(key), to_key(CANNOT_TELL)), then=None),
            When(is_number, then=Cast(key, FloatField())),
        )
        return answers.alias(number=number)

    def _sets(self, name: str) -> set[int]:
        return sets_holding(self._stored, self.labels[name])

    def _gave(self, sets: set[int]) -> Q:
        return Q(given__in=sets)

    def _with_passages(self, question: Question) -> Iterator[Q]:
        """Nearly every answer of passages is a value of its own, so their ids cannot be listed."""

        def holding(name: str, column: str = "given") -> Q:
            found = holds_label(question, self.labels[name])
            return exists(Value.objects.filter(found, pk=OuterRef(column)))

        if name := self.wanted.get("label"):
            gold = exists(
                Gold.objects.filter(
                    holding(name, "value"), item=OuterRef("pk"), question=question.id
                )
            )
            yield self._with_label(holding(name), ~holding(name), gold)
        if "pair" in self.wanted:
            yield self._with_pair(*map(holding, self.wanted["pair"]))

    def _with_sets(self, sets: set[int]) -> Q:
        in_gold = sets - self._missing if self.wanted.get("label_is") == "gold" else sets
        lacked = self._gave(self._stored.keys() - sets)
        return self._with_label(self._gave(sets), lacked, _with_gold_among(in_gold))

    def _with_label(self, gave: Q, lacked: Q, in_gold: Q) -> Q:
        how = self.wanted.get("label_is")
        if how == "disputed":
            return self._with_pair(gave, lacked)
        if how == "gold":
            return in_gold
        answered = _having(self.answers.filter(gave))
        if self.wanted.keys() & {"round", *_CHOOSE_ANSWERS}:
            return answered
        return in_gold | answered

    def _with_pair(self, one: Q, other: Q) -> Q:
        """One answer meets the first condition, and another's the second."""
        meeting = one & exists(self.others.filter(other))
        if len(self.people) == 1:
            meeting |= other & exists(self.others.filter(one))
        return _having(self.answers.filter(meeting))

    def _with_type(self, type: int) -> Q:
        """Two answers differ in this one of the nine ways."""
        question = self.question
        assert question
        single = {
            id: question.label(answer[0])
            for id, answer in self._stored.items()
            if len(answer) == 1 and answer != CANNOT_TELL and not question.lacks_valence(answer)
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
        answers = self.answers.alias(**codes)
        if len(self.people) != 1 and "compared" not in self.wanted:
            # Either answer would find the pair, so only one looks: the positive, neutral or first.
            if closeness < 2:
                answers = answers.filter(valence=closeness)
            else:
                differing = differing.filter(pk__gt=OuterRef("pk"))
        return _having(answers.filter(exists(differing))) | agree_on_none


def _with_gold_among(value_ids: set[int]) -> Q:
    return exists(Gold.objects.filter(item=OuterRef("pk"), value__in=value_ids))


def _having(answers: QuerySet[Assignment]) -> Q:
    # The first test is on the item's own row, and spares most items the second.
    return Q(labelled_at__isnull=False) & exists(answers)
