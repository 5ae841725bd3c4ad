"""The report for a file that someone uploads. Nothing of it is stored."""

from dataclasses import fields
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import capfirst

from annotation import formats
from annotation.codebook import SCALES, spec
from annotation.errors import InputError
from annotation.formats.codebooks import read_upload
from annotation.formats.isolation import isolated
from annotation.formats.limits import MEGABYTE
from annotation.formats.options import in_page_words
from annotation.web.forms import checked
from reliability.report import Json

# It is measured within the request. The command takes larger files.
MAX_BYTES = 25 * MEGABYTE
_TITLES = {
    "label": "Label column",
    "annotator": "Annotator column",
    "item": "Item column",
    "wide": "Annotators' columns",
    "label_columns": "0/1 columns",
    "missing": "Not coded",
    "text": "Text column",
    "valence": "Valence column",
    "document": "Document column",
    "target": "Target column",
    "date": "Date column",
    "metadata": "Other columns",
    "sheet": "Sheet",
    "encoding": "Encoding",
    "date_order": "Date order",
    "annotators_in_rows": "Annotators in rows",
    "no_header": "No header",
    "empty_is_none": "Empty is none",
    "count_drafts": "Count drafts too",
}
OPTIONS = [option for option in fields(formats.ReadOptions) if option.name in _TITLES]
_HINTS = {"missing": "A label that stands for no answer, such as 99"}


class FileForm(forms.Form):
    file = forms.FileField(
        label="File of answers",
        help_text="CSV, Excel or a tool's export: a row per answer, or a column per annotator.",
    )
    codebook = forms.ChoiceField(
        choices=[("", "The labels in the file"), *((name, name.title()) for name in spec.BUILTIN)],
        required=False,
    )
    codebook_file = forms.FileField(label="Or a codebook file", required=False)
    scale = forms.ChoiceField(
        choices=[("", "The codebook's"), *((name, name.title()) for name in SCALES)], required=False
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        for option in OPTIONS:
            field = forms.BooleanField if option.default is False else forms.CharField
            self.fields[option.name] = field(
                label=_TITLES[option.name],
                help_text=_HINTS.get(option.name) or capfirst(option.metadata["help"]),
                required=False,
            )
        # A space there stands for the empty label.
        self.fields["missing"].strip = False  # type: ignore[attr-defined]

    def options(self) -> list[forms.BoundField]:
        return [self[name] for name in _TITLES]

    def report(self) -> Json:
        from reliability.report.from_file import file_report

        given = checked(self)
        codebook = spec.builtin(given["codebook"]) if given["codebook"] else None
        if given["codebook_file"]:
            codebook = read_upload(given["codebook_file"])
        options = formats.ReadOptions.from_arguments(given | {"missing": given["missing"] or None})
        source = _source(given["file"])
        arguments = (source, options, codebook, given["scale"])
        return isolated(source.name, len(source.data), file_report, *arguments)


def worded(message: str) -> str:
    return in_page_words(message.replace('give --missing ""', "type a space in --missing"), _TITLES)


def _source(file: UploadedFile) -> formats.Source:
    if (file.size or 0) > MAX_BYTES:
        raise InputError(
            f"{file.name} is over the limit of {MAX_BYTES // MEGABYTE} MB for an upload: "
            "use the agreement command.",
            field="file",
        )
    return formats.Source(str(file.name), file.read())
