"""Which passages to read, from the page or the API."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from annotation.codebook import CANNOT_TELL, Question
from annotation.codebook.groups import labels_under
from annotation.errors import InputError
from annotation.items.conditions import conditions
from annotation.items.filters import ItemFilters, document_named
from annotation.models import Item, Member
from annotation.web.forms import errors_into
from annotation.web.parameters import refuse_unknown

_OF_ITEMS = ("q", "document", "date_from", "date_to", "meta_key", "meta_value")
# The page and the call say with these where in the list they are.
_PLACES = ("page", "after", "offset", "limit", "none_yet")
_SHARED = ItemFilters.base_fields


class PassageFilters(forms.Form):
    question = forms.CharField(
        required=False, help_text="A question that takes passages. By default, the first."
    )
    label = forms.CharField(
        required=False, max_length=300, help_text="A label or a group of labels. By default, all."
    )
    annotator = forms.TypedChoiceField(
        label="Whose",
        coerce=int,
        empty_value=None,
        required=False,
        help_text="A member's id, for their latest answers. By default, gold.",
    )
    q = forms.CharField(
        label="In items with",
        required=False,
        max_length=300,
        widget=forms.TextInput({"type": "search", "placeholder": "Whole words, or an id"}),
        help_text="Words that the item's text holds, or its id.",
    )
    document = forms.CharField(
        required=False,
        widget=forms.TextInput({"list": "documents", "placeholder": "Any", "autocomplete": "off"}),
        help_text="A document's name.",
    )
    date_from = _SHARED["date_from"]
    date_to = _SHARED["date_to"]
    meta_key = _SHARED["meta_key"]
    meta_value = _SHARED["meta_value"]

    def __init__(self, data: Any, member: Member) -> None:
        super().__init__(data, auto_id="filter_%s")
        self.member, self.project = member, member.project
        fields: Any = self.fields
        people = self.project.members.order_by("name").values_list("id", "name")
        fields["annotator"].choices = [("", "Gold"), *people]
        fields["meta_key"].widget.attrs |= {"list": "metadata-keys", "autocomplete": "off"}

    def clean_question(self) -> Question | None:
        codebook, name = self.project.codebook, self.cleaned_data["question"]
        with errors_into(self):
            if not (name or codebook.with_passages):
                raise InputError("No question of this project takes passages.", field="question")
            question = codebook.question(name) if name else codebook.with_passages[0]
            if question.kind != "passages":
                raise InputError(f'"{question.name}" takes no passages.', field="question")
            return question
        return None

    def clean_document(self) -> int | None:
        return document_named(self.project, self.cleaned_data["document"])

    def clean(self) -> None:
        wanted = self.cleaned_data
        with errors_into(self):
            refuse_unknown(self.data, [*self.fields, *_PLACES])
            if wanted.get("meta_value") and not wanted.get("meta_key"):
                raise InputError("Name the metadata column that has this value.", field="meta_key")
            if question := wanted.get("question"):
                wanted["labels"] = _label_ids(question, wanted.get("label", ""))

    @property
    def narrows_items(self) -> bool:
        return any(self.data.get(name) for name in _OF_ITEMS)

    def items(self) -> QuerySet[Item]:
        """Return the items that pass. Call it once the filters are known to be valid."""
        wanted = {name: value for name in _OF_ITEMS if (value := self.cleaned_data[name])}
        return self.project.items.filter(*conditions(self.project, None, wanted, {}))


def _label_ids(question: Question, name: str) -> frozenset[int]:
    if not name:
        return frozenset(question.position)
    try:
        found = labels_under(question, name)
    except InputError as error:
        raise InputError(str(error), field="label") from error
    if found == frozenset(CANNOT_TELL):
        raise InputError(f'"{name}" is a whole answer, and has no passages.', field="label")
    return found
