"""Which of a project's answers a report is about, from the page, the API or the command."""

from typing import Any

from django import forms
from django.db.models import Q

from annotation.answers.bases import BASIS_TITLES
from annotation.answers.reader import ON_BASIS
from annotation.answers.revised_codebooks import ALL_VERSIONS, parse_version, revising_versions
from annotation.answers.selection import selected
from annotation.codebook import Question
from annotation.errors import InputError
from annotation.items.conditions import conditions
from annotation.items.filters import ItemFilters, document_named
from annotation.models import Project
from annotation.rounds.names import round_named
from annotation.web.forms import checked, errors_into
from annotation.web.parameters import refuse_unknown
from classifier.training.examples import every_item
from reliability.report import Json

# Under these alone, a report is still about the whole corpus.
OF_WHOLE_CORPUS = {"question", "basis", "version"}
_OF_ITEMS = ("document", "date_from", "date_to", "meta_key", "meta_value")
_DATES = ("answered_from", "answered_to", "date_from", "date_to")
_SHARED = ItemFilters.base_fields


class ReportFilters(forms.Form):
    question = forms.CharField(required=False, help_text="One question's name: its report alone.")
    basis = forms.ChoiceField(
        label="Which answers",
        choices=[
            ("", "Those of the verdict"),
            *((one, BASIS_TITLES[one]) for one in ON_BASIS if one != "assisted"),
        ],
        required=False,
        help_text="Which answers count: blind, unassisted (without a suggestion) or imported.",
    )
    annotator = forms.TypedMultipleChoiceField(
        coerce=int,
        required=False,
        help_text="Member ids. One: the items that they answered. More: only their answers.",
    )
    document = forms.CharField(
        required=False,
        widget=forms.TextInput({"list": "documents", "placeholder": "Any", "autocomplete": "off"}),
        help_text="A document's name.",
    )
    round = forms.CharField(
        required=False, widget=forms.Select, help_text="The name or number of a round or pilot."
    )
    version = forms.CharField(
        label="Codebook version",
        required=False,
        help_text=f'Items first answered under this codebook version, or "{ALL_VERSIONS}". '
        "By default, the version in force.",
    )
    answered_from = _SHARED["answered_from"]
    answered_to = _SHARED["answered_to"]
    date_from = _SHARED["date_from"]
    date_to = _SHARED["date_to"]
    meta_key = _SHARED["meta_key"]
    meta_value = _SHARED["meta_value"]

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data, auto_id="filter_%s")
        self.project = project
        fields: Any = self.fields
        self.members = list(project.members.order_by("name").values_list("id", "name"))
        fields["annotator"].choices = self.members
        self.rounds = list(project.rounds.order_by("number").values_list("number", "name"))
        fields["round"].widget.choices = [("", "First coding"), *self.rounds]
        fields["date_from"].label, fields["date_to"].label = "Published from", "Published to"

    def people(self) -> list[tuple[int, str, bool]]:
        ticked = self["annotator"].value() or ()
        return [(id, name, str(id) in ticked) for id, name in self.members]

    def version_choices(self) -> list[tuple[str, str]]:
        """Return the versions to offer. There are none until a question has been revised."""
        own = self.chosen_question()
        questions = [own] if own else self.project.codebook.questions
        numbers = sorted(
            {n for one in questions for n in revising_versions(self.project, one)} - {0}
        )
        each = [(str(number), f"Version {number}") for number in numbers]
        return [("", "In force"), *each, (ALL_VERSIONS, "All, pooled")] if numbers[1:] else []

    def chosen_question(self) -> Question | None:
        self.is_valid()
        return self.project.codebook.by_id.get(self.cleaned_data.get("question") or 0)

    def clean_question(self) -> int | None:
        """Return the question's id, which outlives a rename. A lone question needs none."""
        codebook = self.project.codebook
        if given := self.cleaned_data["question"]:
            with errors_into(self):
                question = codebook.question(given)
                if question.kind == "text":
                    raise InputError(
                        f'"{question.name}" takes free text, so it has no report.', field="question"
                    )
                return None if codebook.is_plain else question.id
        return None

    def clean_round(self) -> int | None:
        if given := self.cleaned_data["round"]:
            with errors_into(self):
                return round_named(self.project, given).number
        return None

    def clean_version(self) -> int | str | None:
        if given := self.cleaned_data["version"]:
            with errors_into(self):
                return parse_version(self.project, given)
        return None

    def clean_document(self) -> int | None:
        return document_named(self.project, self.cleaned_data["document"])

    def clean(self) -> None:
        with errors_into(self):
            refuse_unknown(self.data, self.fields)
        if self.cleaned_data.get("meta_value") and not self.cleaned_data.get("meta_key"):
            self.add_error("meta_key", "Name the metadata column that has this value.")

    def chosen(self) -> Json:
        """Return the filters that are set, as plain data."""
        refuse_unknown(self.data, self.fields)
        found = {name: value for name, value in checked(self).items() if value}
        if "annotator" in found:
            found["annotator"] = sorted(set(found["annotator"]))
        return found | {name: found[name].isoformat() for name in _DATES if name in found}


def as_item_filters(chosen: Json) -> Json:
    """Return the same filters under the names that the item browser has for them."""
    found = {name: value for name, value in chosen.items() if name != "annotator"}
    if people := chosen.get("annotator"):
        found |= {"among": people} if people[1:] else {"answered_by": people[0]}
    return found


def select_answers(project: Project, questions: list[Question], chosen: Json) -> Q:
    """Return the condition for `read_answers`. Every version passes, since the report lists all."""
    shared = as_item_filters(chosen) | {"version": None}
    if chosen.keys() & {"answered_from", "answered_to"}:
        # The day of an item's last answer can differ between its questions.
        each = (Q(answer__question=one.id) & selected(project, one, shared) for one in questions)
        found = Q(*each, _connector=Q.OR)
    else:
        found = selected(project, None, shared)
    if wanted := {name: chosen[name] for name in _OF_ITEMS if name in chosen}:
        items = every_item(project).filter(*conditions(project, None, wanted, {}))
        found &= Q(item__in=items.values("id"))
    return found


def describe(project: Project, chosen: Json) -> str:
    """Return the filters in words, for a report that leaves the page."""
    shown = {name: str(value) for name, value in chosen.items() if name not in OF_WHOLE_CORPUS}
    names = {
        "annotator": project.members.filter(id__in=chosen.get("annotator", ())),
        "document": project.documents.filter(id=chosen.get("document", 0)),
        "round": project.rounds.filter(number=chosen.get("round", 0)),
    }
    for name in names.keys() & shown.keys():
        shown[name] = ", ".join(sorted(names[name].values_list("name", flat=True)))
    return "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in shown.items())
