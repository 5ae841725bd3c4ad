"""SPSS and Stata files, with their value labels and without their declared missing values."""

import io
from dataclasses import replace

import numpy as np

from annotation.errors import InputError
from annotation.formats import limits
from annotation.formats.files.column import Column
from annotation.formats.files.isolation import isolated
from annotation.formats.files.source import Source
from annotation.formats.files.table import Table, tidy
from annotation.formats.files.workbooks import cell_text

SUFFIXES = (".sav", ".zsav", ".dta")


def read_statistics(source: Source) -> Table:
    return isolated(source.name, source.size, _read, source)


def _read(source: Source) -> Table:
    import pyreadstat

    read = pyreadstat.read_dta if source.suffix == ".dta" else pyreadstat.read_sav
    try:
        cells, about = read(io.BytesIO(source.data), output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        raise InputError(f"{source.name} is damaged, or is no {source.suffix} file.") from error
    columns = {
        name: Column.of(cell_text(source.name, value).strip() for value in values)
        for name, values in cells.items()
    }
    length = max(map(len, columns.values()), default=0)
    limits.check_shape(source.name, length, len(columns))
    value_labels = {
        name: {cell_text(source.name, code): label.strip() for code, label in labels.items()}
        for name, labels in about.variable_value_labels.items()
    }
    return replace(
        tidy(Table(source.name, columns, np.arange(length) + 1)), value_labels=value_labels
    )
