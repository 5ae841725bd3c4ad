import re
from typing import Any

from django import forms

from annotation.codebook import Codebook, spec
from annotation.errors import InputError
from annotation.formats.codebooks import read_upload
from annotation.formats.files.languages import LANGUAGES
from annotation.models import Member, Project
from annotation.projects.lifecycle import MAX_ANSWERS_PER_ITEM
from annotation.projects.project_settings import list_metadata

_KINDS: dict[str, tuple[str, dict[str, Any]]] = {
    "one": ("One label", {}),
    "many": ("Any number of labels, or none", {"multiple": True}),
    "scale": ("One point on an ordered scale, lowest first", {"scale": "ordinal"}),
    "passages": ("Marked passages of the text, each with a label", {"kind": "passages"}),
}
_EXAMPLE_QUESTIONS = "relevant: Yes, No\ntopic: Health, Work, Crime\nsources: number\nnote: text"
_SOURCES = ("typed", "questions", "file", *spec.BUILTIN)


class _Percent(forms.FloatField):
    """A share from 0 to 1, shown and typed as a percentage."""

    def clean(self, value: Any) -> float:
        return round(super().clean(value) / 100, 10)

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:.10g}" if isinstance(value, float) else value


class _SamplingForm(forms.Form):
    name = forms.CharField(max_length=200)
    per_item = forms.IntegerField(
        label="Answers per item",
        min_value=1,
        max_value=MAX_ANSWERS_PER_ITEM,
        initial=2,
        help_text="From different people. When they are all the same, that answer is gold.",
    )
    blind_share = _Percent(
        label="Blind share (%)",
        min_value=0,
        max_value=100,
        initial=0.2,
        help_text="A random sample that never shows a suggestion. Reliability is measured on it.",
    )


class NewProjectForm(_SamplingForm):
    source = forms.ChoiceField(choices=[(key, key) for key in _SOURCES])
    labels = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 4, "dir": "auto"}),
        help_text="One to a line. You can add definitions, groups and guidelines later.",
    )
    kind = forms.ChoiceField(
        label="An answer is",
        choices=[(key, title) for key, (title, _) in _KINDS.items()],
        required=False,
    )
    questions = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 5, "dir": "auto", "placeholder": _EXAMPLE_QUESTIONS}),
        help_text="One to a line: a short name, and after a colon its labels, or “number” or "
        "“text”. The editor opens next, for prompts, scales and conditions.",
    )
    file = forms.FileField(
        required=False,
        help_text="YAML, or a spreadsheet with a column “label” and, if you like, “question”, "
        "“code”, “group”, “definition” and “examples”.",
    )
    slug = forms.CharField(
        label="Short name",
        required=False,
        help_text="For addresses and commands. Left empty, it is made from the name.",
    )

    def codebook(self, notices: list[str] | None = None) -> Codebook:
        sent = self.cleaned_data
        if sent["source"] in spec.BUILTIN:
            return spec.builtin_codebook(sent["source"])
        if sent["source"] == "file":
            if not sent["file"]:
                raise InputError("Choose the codebook's file.", field="file")
            return read_upload(sent["file"], notices=notices)
        if sent["source"] == "questions":
            lines = list(filter(str.strip, sent["questions"].splitlines()))
            if not lines:
                raise InputError("Type the questions, one to a line.", field="questions")
            return spec.from_spec(
                {"name": sent["name"], "questions": [*map(_read_question, lines)]}
            )
        names = sent["labels"].splitlines()
        if not (labels := [name for name in names if name.strip()]):
            raise InputError("Type the labels, one to a line.", field="labels")
        lone = {"labels": labels, **_KINDS[sent["kind"] or "one"][1]}
        # Only a question with labels can do without a name.
        return spec.from_spec(
            {"questions": [lone | {"name": "passages"}]} if "kind" in lone else lone
        )


def _read_question(line: str) -> dict[str, Any]:
    """Return the question of a line such as "topic: Health, Work". A bare name is yes or no."""
    name, _, answers = (part.strip() for part in line.partition(":"))
    if (kind := answers.lower()) in ("number", "text"):
        return {"name": name, "kind": kind, "required": kind == "number"}
    labels = list(
        filter(str.strip, re.split(r"[;|]" if re.search(r"[;|]", answers) else ",", answers))
    )
    if len(labels) == 1:
        raise InputError(
            f'"{name[:80]}" needs two labels with a comma between them, or "number" or "text".',
            field="questions",
        )
    return {"name": name, "labels": labels or ["Yes", "No"]}


class SettingsForm(_SamplingForm):
    field_order = ["name", "language"]

    language = forms.ChoiceField(
        label="Language of the texts",
        required=False,
        choices={"": "Automatic", **LANGUAGES, "mul": "Another language, or several"},
        help_text="For any but English, the next model reads with a multilingual embedding model.",
    )
    blind_coders = forms.TypedChoiceField(label="Annotators per blind item", coerce=int)
    blind_first = forms.BooleanField(
        label="Serve the blind sample first",
        required=False,
        help_text="Choose this if a model is to label the rest, since it is checked on that "
        "sample. Otherwise the sample is spread over the whole of the work.",
    )
    principal = forms.ModelChoiceField(
        Member.objects.none(),
        label="Principal annotator",
        required=False,
        empty_label="Nobody: gold needs agreement",
        help_text="Their answers are gold unless a curator decides otherwise.",
    )
    show_names = forms.BooleanField(
        label="Show curators who gave each answer before they decide",
        required=False,
        help_text="Otherwise they are named after the decision, so that it is not swayed.",
    )
    shown_metadata = forms.MultipleChoiceField(
        label="Metadata shown with each item",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Annotators see only what is ticked, above the text. So do curators.",
    )

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data, initial={name: getattr(project, name) for name in self.base_fields})
        fields: Any = self.fields
        if not fields["language"].valid_value(project.language):
            fields["language"].choices += [(project.language, project.language)]
        fields["principal"].queryset = project.members.order_by("name")
        most = min(max(project.members.count(), project.blind_coders, 5), MAX_ANSWERS_PER_ITEM)
        numbers = [(number, number) for number in range(2, most + 1)]
        fields["blind_coders"].choices = [*numbers, (Project.EVERYONE, "Everyone who annotates")]
        fields["shown_metadata"].choices = [(name, name) for name in list_metadata(project)]
        if not fields["shown_metadata"].choices:
            del fields["shown_metadata"]


class DeleteForm(forms.Form):
    name = forms.CharField(
        label="Type the project's name", widget=forms.TextInput({"autocomplete": "off"})
    )

    def __init__(self, data: Any, project: Project, *, has_namesakes: bool) -> None:
        super().__init__(data)
        self.slug = project.slug if has_namesakes else None
        if self.slug:
            self.fields["name"].label = f"Type this project's short name, {self.slug}"

    def clean_name(self) -> str:
        """A name that several projects have does not show which of them is meant."""
        if self.slug and self.cleaned_data["name"] != self.slug:
            raise forms.ValidationError(f'To delete this one, give its short name: "{self.slug}".')
        return self.cleaned_data["name"]
