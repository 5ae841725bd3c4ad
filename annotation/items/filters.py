"""The filters that the item browser and the curator's queue share.

filters = ItemFilters(request.GET, member)
items = narrow(project.items, filters)       # none if the filters have errors
{% include "items/filters.html" %}           # needs `filters`; `keep` is {name: value} to carry on
"""

from typing import Any, NamedTuple

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from annotation.answers.bases import BASIS_TITLES
from annotation.answers.exposure import may_still_be_given
from annotation.answers.reader import ON_BASIS
from annotation.answers.revised_codebooks import parse_version
from annotation.codebook import CANNOT_TELL, CANNOT_TELL_NAME, NONE_APPLIES, Question, fold
from annotation.codebook.distance import DISAGREEMENT_TYPES
from annotation.codebook.groups import label_groups, labels_under
from annotation.codebook.levels import LEVEL_TITLES, in_group_word
from annotation.errors import InputError
from annotation.items.conditions import OF_NUMBERS, OF_VALUES, SERIOUS, conditions
from annotation.models import Item, Member, Project
from annotation.web.forms import errors_into

ANY = [("", "Any")]
STATES = [*Item.State.choices, ("gold", "Has gold"), ("doubted", "Gold in doubt")]
# Someone who annotates is given no count over fewer chosen items, since it would tell their labels.
MIN_ITEMS_FOR_ANNOTATORS = 5
_IN_FIRST_ROW = ("q", "question", "label", "state", "annotator", "flagged")
# The report's links set these, and the form shows them only then.
_FROM_REPORT = ("level", "label_is", "answered_from", "answered_to", "basis", "compared")
_NEED_QUESTION = {"basis", "compared", *OF_VALUES}


class _Repeated(forms.Field):
    """A query parameter that may be given more than once."""

    def __init__(self, each: forms.Field, *, most: int = 2, **options: Any) -> None:
        super().__init__(required=False, widget=forms.MultipleHiddenInput, **options)
        self.each, self.most = each, most

    def clean(self, value: Any) -> list[Any]:
        given = [self.each.clean(one) for one in value or () if one]
        if len(given) > self.most:
            raise forms.ValidationError(f"Give {self.most} at most.")
        return given


def _text(label: str, help_text: str = "", **attributes: str) -> forms.CharField:
    widget = forms.TextInput(attributes)
    return forms.CharField(
        label=label, help_text=help_text, max_length=300, required=False, widget=widget
    )


def _number(label: str, help_text: str) -> forms.IntegerField:
    return forms.IntegerField(
        label=label, help_text=help_text, min_value=0, max_value=2**53, required=False
    )


def _amount(label: str, help_text: str) -> forms.FloatField:
    return forms.FloatField(label=label, help_text=help_text, required=False)


def _member_id(**options: Any) -> forms.IntegerField:
    return forms.IntegerField(min_value=1, max_value=2**53, **options)


def _date(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class ItemFilters(forms.Form):
    q = _text("Search", type="search", placeholder="Whole words, or an id")
    question = _text("Question", "The question that the state and the answers are read for.")
    label = _text("Label", list="label-names", placeholder="Any", autocomplete="off")
    state = forms.ChoiceField(choices=ANY + STATES, required=False)
    annotator = _Repeated(_member_id(), help_text="A member's id.")
    flagged = forms.BooleanField(required=False)
    pair = _Repeated(forms.CharField(max_length=300), help_text="Twice: two people's labels.")
    type = forms.ChoiceField(
        label="Disagreement",
        choices=[
            *ANY,
            *((str(key), f"{key}. {name}") for key, name in DISAGREEMENT_TYPES.items()),
            (SERIOUS, "Serious: 1, 4 or 7"),
        ],
        required=False,
    )
    level = forms.ChoiceField(
        choices=[*ANY, ("label", "Label"), *LEVEL_TITLES.items()],
        required=False,
        help_text="At which to read a name that a group and a category share.",
    )
    number_from = _amount("At least", "Has an answer of this number or more.")
    number_below = _amount("Below", "Has an answer of less than this number.")
    apart = _amount("Apart by more than", "Has two numbers that differ by more than this.")
    document = _number("Document", "A document's id.")
    version = _number("Codebook version", "Answered under this codebook version.")
    round = _number("Round", "0 is the first coding.")
    date_from = _date("From")
    date_to = _date("To")
    answered_from = _date("Answered from")
    answered_to = _date("Answered to")
    basis = forms.ChoiceField(
        label="Which answers",
        choices=[*ANY, *((name, BASIS_TITLES[name]) for name in ON_BASIS)],
        required=False,
        help_text="Has an answer on this basis. The other filters then read answers as reports do.",
    )
    compared = forms.ChoiceField(
        label="Compared with",
        choices=[*ANY, ("gold", "Gold"), ("curated_gold", "Curated gold"), ("self", "A repeat")],
        required=False,
        help_text="Has an answer that the report holds against this.",
    )
    label_is = forms.ChoiceField(
        label="The label is",
        choices=[*ANY, ("gold", "In gold"), ("disputed", "Disputed")],
        required=False,
        help_text="With `label`: it is in the gold; or one answer has it and another does not.",
    )
    paired = forms.BooleanField(required=False, help_text="Has two answers or more.")
    among = _Repeated(_member_id(), most=900, help_text="Only these members' answers count.")
    answered_by = _member_id(required=False, help_text="This member answered it too.")
    meta_key = _text("Metadata column")
    meta_value = _text("Its value")

    def __init__(self, data: QueryDict, member: Member) -> None:
        super().__init__(data, auto_id="filter_%s")
        self.member, self.project = member, member.project
        words = {one.group_word for one in self.project.codebook.questions if one.is_nested}
        word = words.pop() if len(words) == 1 else Question.group_word
        menus: list[Any] = [self.fields["type"], self.fields["level"]]
        for menu in menus:
            menu.choices = [(key, in_group_word(title, word)) for key, title in menu.choices]

    def clean(self) -> dict[str, Any]:
        wanted = self.cleaned_data
        with errors_into(self):
            if wanted.get("meta_value") and not wanted.get("meta_key"):
                raise InputError("Name the metadata column that has this value.", field="meta_key")
            if len(wanted.get("pair", ())) == 1:
                raise InputError("A pair takes two labels.", field="pair")
            if wanted.get("label_is") and not wanted.get("label"):
                raise InputError("Name the label.", field="label")
            if (wanted.get("version") or 0) > self.project.version:
                parse_version(self.project, str(wanted["version"]))
            names = list(filter(None, [wanted.get("label"), *wanted.get("pair", ())]))
            question = wanted["about"] = self._find_question(names)
            wanted["labels"] = {
                name: _label_ids(question, name, wanted.get("level", ""))
                for name in names
                if question
            }
        return wanted

    def _find_question(self, labels: list[str]) -> Question | None:
        """Return the question that is named, or else the only one that the filters can mean."""
        codebook, given = self.project.codebook, self._set_filters()
        kind = "number" if given.keys() & OF_NUMBERS else "labels" if "type" in given else ""
        if "question" in given or len(codebook.questions) == 1:
            question = codebook.question(given.get("question"))
            if kind not in ("", question.kind):
                raise InputError(f'"{question.name}" takes no {kind}.', field="question")
            return question
        if not given.keys() & _NEED_QUESTION:
            return None
        fitting = [
            question
            for question in codebook.in_use
            if kind in ("", question.kind)
            and ("type" not in given or question.has_valence)
            and {*map(fold, labels)} <= {*map(fold, _label_names(question))}
        ]
        if len(fitting) == 1:
            return fitting[0]
        names = ", ".join(question.name for question in fitting or codebook.in_use)
        raise InputError(f"Name the question that this is about: {names}.", field="question")

    def _set_filters(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in self.cleaned_data.items()
            if name in self.fields and (value or (name in {"round", *OF_NUMBERS} and value == 0))
        }

    @property
    def chosen_question(self) -> Question | None:
        """The question that the filters are about, or None if they are about whole items."""
        self.is_valid()
        return self.cleaned_data.get("about")

    @property
    def given(self) -> dict[str, Any]:
        """The filters that are set."""
        self.is_valid()
        return self._set_filters()

    @property
    def tells_labels(self) -> bool:
        """Whether being among the results says something about an item's labels."""
        return bool(self.given.keys() & OF_VALUES)

    @property
    def has_more(self) -> bool:
        return bool(self.given.keys() - {*_IN_FIRST_ROW}) or bool(self.second_annotator)

    @property
    def first_annotator(self) -> int | None:
        return [*self.given.get("annotator", ()), None][0]

    @property
    def second_annotator(self) -> int | None:
        return [*self.given.get("annotator", ()), None, None][1]

    def set_by_report(self) -> list[forms.BoundField]:
        return [self[name] for name in _FROM_REPORT if name in self.given]

    def label_names(self) -> list[str]:
        names = (name for question in self._offered() for name in _label_names(question))
        return list(dict.fromkeys(names))

    def offers_types(self) -> bool:
        return "type" in self.given or any(question.has_valence for question in self._offered())

    def number_fields(self) -> list[forms.BoundField]:
        has_numbers = any(question.kind == "number" for question in self._offered())
        return [self[name] for name in self.fields if name in OF_NUMBERS and has_numbers]

    def _offered(self) -> tuple[Question, ...]:
        return (self.chosen_question,) if self.chosen_question else self.project.codebook.in_use

    def annotators(self) -> list[Member]:
        return list(self.project.members.order_by("name"))

    def chosen_document(self) -> Any:
        return self.project.documents.filter(pk=self.given.get("document", 0)).first()

    def metadata_keys(self) -> list[str]:
        """Return the metadata columns to offer, which are those of the first and last item."""
        ends = (
            self.project.items.order_by(order).values("metadata")[:1] for order in ("id", "-id")
        )
        return sorted({key for end in ends for item in end for key in item["metadata"] or ()})


def document_named(project: Project, name: str) -> int | None:
    """Return the id of the document that a form's field names, if it names one."""
    if not name:
        return None
    if document := project.documents.filter(name=name).first():
        return document.pk
    raise forms.ValidationError(f'There is no document "{name[:80]}" in this project.')


def _label_names(question: Question) -> list[str]:
    special = [NONE_APPLIES] * question.allow_none + [CANNOT_TELL_NAME] * question.cannot_tell
    return [*label_groups(question), *special]


def _label_ids(question: Question, name: str, level: str) -> frozenset[int]:
    if fold(name) == CANNOT_TELL_NAME:
        return frozenset(CANNOT_TELL)
    if not question.labels:
        raise InputError(f'"{question.name}" takes no labels.', field="label")
    return frozenset() if name == NONE_APPLIES else labels_under(question, name, level)


def narrow(items: QuerySet[Item], filters: ItemFilters) -> QuerySet[Item]:
    """Return the items that pass. A filter by value leaves out those the member may be given."""
    items = _passing(items, filters, filters.given)
    return items.exclude(may_still_be_given(filters.member)) if filters.tells_labels else items


class LeftOut(NamedTuple):
    """How many items `narrow` leaves out because the member may yet be given them."""

    items: int
    # Otherwise `items` is the most that there can be.
    is_exact: bool


def count_left_out(items: QuerySet[Item], filters: ItemFilters) -> LeftOut:
    """Count the items that `narrow` hides."""
    if not filters.tells_labels:
        return LeftOut(0, is_exact=True)
    return count_still_to_give(items.filter(labelled_at__isnull=False), filters)


def count_still_to_give(items: QuerySet[Item], filters: ItemFilters) -> LeftOut:
    """Count the items that pass and that the member may yet be given, telling no item's labels."""
    hidden = items.filter(may_still_be_given(filters.member))
    others = {name: value for name, value in filters.given.items() if name not in OF_VALUES}
    candidates = _passing(hidden, filters, others)[:MIN_ITEMS_FOR_ANNOTATORS].count()
    if candidates < MIN_ITEMS_FOR_ANNOTATORS:
        return LeftOut(candidates, is_exact=not (candidates and filters.tells_labels))
    return LeftOut(_passing(hidden, filters, filters.given).count(), is_exact=True)


def _passing(items: QuerySet[Item], filters: ItemFilters, wanted: dict[str, Any]) -> QuerySet[Item]:
    if not filters.is_valid():
        return items.none()
    labels = filters.cleaned_data["labels"]
    return items.filter(*conditions(filters.project, filters.chosen_question, wanted, labels))
