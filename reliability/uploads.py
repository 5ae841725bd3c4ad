"""The report for a file that someone uploads. Nothing of it is stored."""

from dataclasses import fields
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from annotation import formats
from annotation.codebook import SCALES, spec
from annotation.errors import InputError
from annotation.formats.limits import MEGABYTE
from reliability.report import Json

# It is measured within the request. The command takes larger files.
MAX_BYTES = 25 * MEGABYTE
OPTIONS = [
    option for option in fields(formats.ReadOptions) if option.name not in ("texts_only", "split")
]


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
                label="--" + option.name.replace("_", "-"),
                help_text=option.metadata["help"],
                required=False,
            )

    def options(self) -> list[forms.BoundField]:
        return [self[option.name] for option in OPTIONS]

    def report(self) -> Json:
        from reliability.report.from_file import file_report

        for name, messages in self.errors.items():
            raise InputError(f"{name}: {messages[0]}", field=name)
        given = self.cleaned_data
        named = _source(given["codebook_file"]) if given["codebook_file"] else given["codebook"]
        codebook = formats.read_codebook(named) if named else None
        options = formats.ReadOptions.from_arguments(given | {"missing": given["missing"] or None})
        return file_report(_source(given["file"]), options, codebook, given["scale"])


def _source(file: UploadedFile) -> formats.Source:
    if (file.size or 0) > MAX_BYTES:
        raise InputError(
            f"{file.name} is over the limit of {MAX_BYTES // MEGABYTE} MB for an upload: "
            "use the agreement command.",
            field="file",
        )
    return formats.Source(str(file.name), file.read())
