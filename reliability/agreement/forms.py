"""The form that takes a file of answers, and what is said about how to read it."""

from dataclasses import fields
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import capfirst

from annotation import formats
from annotation.codebook import SCALES, spec
from annotation.errors import ChoiceError, InputError
from annotation.formats.codebooks import read_upload
from annotation.formats.files.isolation import isolated
from annotation.formats.limits import MEGABYTE
from annotation.formats.options import CHOICES, choice_titles, in_page_words
from annotation.web.forms import checked
from reliability.report.packed import Packed, pack_result
from reliability.stats.alt_test import DEFAULT_EPSILON
from reliability.trust.verdict import EPSILON_HELP

# It is read within the request.
MAX_BYTES = 25 * MEGABYTE
_TITLES = {
    "question": "Variable",
    "label": "Label column",
    "annotator": "Annotator column",
    "item": "Item column",
    "wide": "Annotators' columns",
    "label_columns": "0/1 columns",
    "missing": "Not coded",
    "odd_codes": "Codes such as 99 or NA",
    "empty": "An empty label",
    "layout": "Layout",
    "skip_rows": "Rows to skip",
    "map": "Read a label as another",
    "annotator_name": "Annotator's name",
    "text": "Text column",
    "valence": "Valence column",
    "document": "Document column",
    "target": "Target column",
    "date": "Date column",
    "metadata": "Other columns",
    "sheet": "Sheet",
    "encoding": "Encoding",
    "date_order": "Date order",
    "offsets": "Offsets count",
    "annotators_in_rows": "Annotators in rows",
    "no_header": "No header",
    "empty_is_none": "Empty is none",
    "count_drafts": "Count drafts too",
}
OPTIONS = [option for option in fields(formats.ReadOptions) if option.name in _TITLES]
_HINTS = {"missing": "A label that stands for no answer, such as 99", "map": "Such as pos=Positive"}


class _Files(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.FileField):
    widget = _Files

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class _Scales(forms.CharField):
    """One for all variables, and any number of `NAME=ordinal`."""

    def to_python(self, value: Any) -> Any:
        return [forms.CharField().to_python(one) for one in value or ()]


class _ScaleMenu(forms.Select):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return forms.SelectMultiple().value_from_datadict(data, files, name)


class FileForm(forms.Form):
    # It takes larger files.
    command = "agreement"

    file = _FilesField(
        label="File of answers",
        help_text="CSV, Excel or a tool's export: a row per answer, or a column, "
        "sheet or file per annotator.",
    )
    codebook = forms.ChoiceField(
        choices=[("", "The labels in the file"), *((name, name.title()) for name in spec.BUILTIN)],
        required=False,
    )
    codebook_file = forms.FileField(label="Or a codebook file", required=False)
    scale = _Scales(
        widget=_ScaleMenu(choices=[("", "The codebook's"), *((s, s.title()) for s in SCALES)]),
        required=False,
    )
    epsilon = forms.FloatField(
        label="Margin ε for models", help_text=capfirst(EPSILON_HELP), required=False
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        for option in OPTIONS:
            if option.name in CHOICES:
                self.fields[option.name] = forms.ChoiceField(
                    label=_TITLES[option.name],
                    choices={"": "Automatic", **CHOICES[option.name]},
                    required=False,
                )
                continue
            field = forms.BooleanField if option.default is False else forms.CharField
            self.fields[option.name] = field(
                label=_TITLES[option.name],
                help_text=_HINTS.get(option.name) or capfirst(option.metadata["help"]),
                required=False,
            )
        # A space there stands for the empty label.
        self.fields["missing"].strip = False  # type: ignore[attr-defined]

    def options(self) -> list[forms.BoundField]:
        return [self[name] for name in (*_TITLES, "epsilon") if name in self.fields]

    def read_options(self) -> formats.ReadOptions:
        given = checked(self)
        return formats.ReadOptions.from_arguments(given | {"missing": given["missing"] or None})

    def sources(self) -> list[formats.Source]:
        files: list[UploadedFile] = checked(self)["file"]
        if sum(file.size or 0 for file in files) > MAX_BYTES:
            raise InputError(
                f"{'This upload' if files[1:] else files[0].name} is over the limit of "
                f"{MAX_BYTES // MEGABYTE} MB for an upload: use the {self.command} command.",
                field="file",
            )
        return [formats.Source(str(file.name), file.read()) for file in files]

    def report(self) -> Packed:
        from reliability.report.from_file import file_report

        given = checked(self)
        codebook = spec.builtin_codebook(given["codebook"]) if given["codebook"] else None
        if given["codebook_file"]:
            codebook = read_upload(given["codebook_file"])
        sources = self.sources()
        size = sum(source.size for source in sources)
        epsilon = DEFAULT_EPSILON if given["epsilon"] is None else given["epsilon"]
        arguments = sources, self.read_options(), codebook, given["scale"], epsilon
        return isolated(sources[0].name, size, pack_result, file_report, *arguments)


def problem_context(error: InputError) -> dict[str, Any]:
    """Return what the page shows of a refusal, or of a question with its buttons."""
    context: dict[str, Any] = {"problem": worded(str(error))}
    if isinstance(error, ChoiceError):
        context |= {"question": error, "choices": choice_titles(error.field, error.choices)}
    return context


def worded(message: str) -> str:
    return in_page_words(message.replace('give --missing ""', "type a space in --missing"), _TITLES)
