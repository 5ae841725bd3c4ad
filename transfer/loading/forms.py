"""The upload page's forms. What they say becomes `ReadOptions`."""

from typing import Any

from django import forms
from django.core.files import File
from django.core.files.base import ContentFile
from django.utils import timezone

from annotation.codebook import NONE_APPLIES
from annotation.errors import InputError
from annotation.formats import ReadOptions, limits
from annotation.formats.files.languages import LANGUAGES
from annotation.formats.options import CHOICES, COLUMN_LISTS, COLUMN_OPTIONS, in_page_words
from transfer.loading.load_files import usual_split
from transfer.loading.models import Upload

ROLES = {
    "item": "Item id",
    "text": "Text",
    "document": "Document",
    "target": "Target",
    "date": "Date",
    "annotator": "Annotator's name",
    "label": "Label",
    "valence": "Valence",
    "wide": "Annotator's answers",
    "label_columns": "One label, as 0/1",
    "metadata": "Metadata",
}
_NOT_CODED = "(not coded)"
_ENCODINGS = {
    "": "Automatic",
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows)",
    "mac_roman": "Western (Mac)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1254": "Turkish",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}


class PasteForm(forms.Form):
    text = forms.CharField(
        label="Or paste text",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 4, "dir": "auto"}),
        help_text="A document, one item a line, or cells from a spreadsheet with their header.",
    )
    name = forms.CharField(label="Name of the pasted text", required=False, max_length=150)

    def files_with(self, uploaded: list[Any]) -> list[File]:
        if not (text := self.cleaned_data["text"]).strip():
            return uploaded
        name = self.cleaned_data["name"] or f"Pasted {timezone.localtime():%Y-%m-%d %H.%M.%S}"
        return [*uploaded, ContentFile(text.encode(), name=f"{name}.txt")]


class CorrectionForm(forms.Form):
    """One menu for each column, and the options that are not about a column."""

    missing = forms.CharField(
        label="Labels that mean “not coded”", required=False, help_text="Such as 99, NA"
    )
    empty = forms.ChoiceField(
        label="An empty label means",
        required=False,
        choices={"": "Automatic", **CHOICES["empty"]},
    )
    odd_codes = forms.ChoiceField(
        label="Codes such as 99 or NA are",
        required=False,
        choices={"": "Automatic", **CHOICES["odd_codes"]},
    )
    layout = forms.ChoiceField(required=False, choices={"": "Automatic", **CHOICES["layout"]})
    annotator_name = forms.CharField(
        label="Whose answers these are",
        required=False,
        max_length=limits.MAX_NAME,
        help_text="For one person's own file. Without a name, its labels are gold.",
    )
    skip_rows = forms.CharField(label="Rows to skip", required=False, help_text="Such as 2, 3")
    language = forms.ChoiceField(required=False, choices={"": "Automatic", **LANGUAGES})
    context_speakers = forms.CharField(
        label="Speakers who are only context",
        required=False,
        help_text="Such as Interviewer. Their words are shown with the reply, and are no items.",
    )
    variable = forms.CharField(required=False, help_text="Clear it to choose again.")
    sheet = forms.CharField(required=False)
    split = forms.ChoiceField(
        label="Split documents into",
        required=False,
        choices={
            "sentences": "Sentences",
            "paragraphs": "Paragraphs",
            "lines": "Lines",
            "none": "One item each",
        },
    )
    date_order = forms.ChoiceField(
        required=False, choices={"": "Automatic", **CHOICES["date_order"]}
    )
    offsets = forms.ChoiceField(
        label="Offsets count", required=False, choices={"": "Automatic", **CHOICES["offsets"]}
    )
    encoding = forms.ChoiceField(required=False, choices=_ENCODINGS)
    annotators_in_rows = forms.BooleanField(
        label="Rows are annotators, and columns are items", required=False
    )
    no_header = forms.BooleanField(label="The first row is data, not a header", required=False)
    texts_only = forms.BooleanField(label="Load only the texts, without labels", required=False)
    count_drafts = forms.BooleanField(label="Count drafts too", required=False)
    replace = forms.BooleanField(
        label="Replace curators' decisions and annotators' earlier answers", required=False
    )

    def __init__(self, upload: Upload, data: Any = None) -> None:
        options = ReadOptions.from_arguments(upload.options)
        empty = "none" if options.empty_means_none else "missing" * options.empty_is_missing
        initial = upload.options | {"empty": empty, "replace": upload.replace}
        initial["missing"] = ", ".join(filter(None, options.missing))
        self.usual_split = usual_split(upload.project.codebook)
        initial["split"] = options.split or self.usual_split
        for name in ("skip_rows", "context_speakers"):
            initial[name] = ", ".join(getattr(options, name))
        super().__init__(data, initial=initial)
        self._add_label_menus(upload, options)
        chosen = {getattr(options, role): role for role in COLUMN_OPTIONS}
        chosen |= {header: role for role in COLUMN_LISTS for header in getattr(options, role)}
        # Files of one upload share their options, so a header has one menu however many have it.
        self.columns: dict[str, dict[str, Any]] = {}
        for column in (column for table in upload.preview for column in table["columns"]):
            if (header := column["name"]) not in self.columns:
                name = f"column{len(self.columns)}"
                found = _role_in_words(column["role"])
                automatic = f"{found} (found)" if found and header not in chosen else "Automatic"
                self.fields[name] = forms.ChoiceField(
                    required=False,
                    choices={"": automatic, **ROLES},
                    initial=chosen.get(header),
                    widget=forms.Select({"aria-label": f"Read {header} as"}),
                )
                self.columns[header] = column | {"field": self[name]}
        if options.question or options.label not in self.columns:
            self.initial["variable"] = options.question or options.label

    def _add_label_menus(self, upload: Upload, options: ReadOptions) -> None:
        """Add a menu for each label that the codebook lacks, or that is read as another already."""
        chosen = {
            old: new or _NOT_CODED for old, _, new in (m.rpartition("=") for m in options.map)
        }
        unknown = [*chosen, *(upload.problem or {}).get("unknown_labels", ())]
        questions = [one for one in upload.project.codebook.in_use if one.labels]
        names = [label.name for question in questions for label in question.labels]
        names += [NONE_APPLIES] * any(question.allow_none for question in questions)
        self.unknown_labels: dict[str, forms.BoundField] = {}
        for number, old in enumerate(dict.fromkeys(unknown)):
            offered = dict.fromkeys([*names, _NOT_CODED, chosen.get(old, _NOT_CODED)])
            self.fields[f"label{number}"] = forms.ChoiceField(
                label=f"Read “{old}” as",
                required=False,
                choices={"": "Choose a label"} | {name: name for name in offered},
                initial=chosen.get(old),
            )
            self.unknown_labels[old] = self[f"label{number}"]

    def label_menus(self) -> list[forms.BoundField]:
        return list(self.unknown_labels.values())

    def column_list(self) -> list[tuple[str, dict[str, Any]]]:
        """Return the columns for a template, where `columns.items` could find one of that name."""
        return list(self.columns.items())

    def read_options(self) -> ReadOptions:
        data = self.cleaned_data
        roles = {header: data[column["field"].name] for header, column in self.columns.items()}
        if "no_header" in self.changed_data:
            roles = {}  # the columns are about to get other names
        given: dict[str, Any] = dict(data)
        for role in (*COLUMN_OPTIONS, *COLUMN_LISTS):
            headers = [header for header, chosen in roles.items() if chosen == role]
            if role in COLUMN_OPTIONS and len(headers) > 1:
                raise InputError(f"Only one column can be read as “{ROLES[role]}”.")
            if headers and role in ("wide", "label_columns"):
                # Adding a column to those that were found does not drop them.
                headers = [h for h, c in self.columns.items() if (roles[h] or c["role"]) == role]
            given[role] = headers if role in COLUMN_LISTS else next(iter(headers), "")
        missing = [value for part in data["missing"].split(",") if (value := part.strip())]
        given["missing"] = missing
        renames = {old: data[menu.name] for old, menu in self.unknown_labels.items()}
        given["map"] = {old: new.replace(_NOT_CODED, "") for old, new in renames.items() if new}
        given["question"] = data["variable"]
        given["split"] = "" if data["split"] == self.usual_split else data["split"]
        return ReadOptions.from_arguments(given)


def _role_in_words(role: str) -> str:
    if role.startswith("question "):
        return f"Question “{role.removeprefix('question ')}”"
    return ROLES.get(role, role.replace("_", " ").capitalize())


def worded(message: str) -> str:
    names = ROLES | {
        name: str(f.label or name.replace("_", " ").capitalize())
        for name, f in CorrectionForm.base_fields.items()
    }
    names |= {"replace": "Replace", "empty_is_none": "An empty label means: None applies"}
    message = message.replace("give --map", "choose it in its menu below")
    message = message.replace('give --missing ""', "choose “An empty label means: Not coded”")
    return in_page_words(message, names)
