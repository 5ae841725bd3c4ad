"""`intercoder.agreement`: the report of a frame or a file, for a notebook."""

import os
from collections.abc import Mapping
from dataclasses import fields
from html import escape
from typing import Any

import django
import numpy as np

from annotation import formats
from annotation.formats import headers
from annotation.formats.files.records import label_cell
from annotation.formats.files.table import Table, tidy
from annotation.formats.files.workbooks import cell_text
from annotation.formats.reader import ways_to_read
from annotation.formats.tools import from_table
from reliability.dashboard.html import as_html
from reliability.report.from_file import file_report
from reliability.report.sections import section, sections
from reliability.report.text import as_text
from reliability.stats.alt_test import DEFAULT_EPSILON

_FRAME = "The frame"


class Report(dict[str, Any]):
    """The report's JSON as a dict. A notebook shows it, and `table` gives a part as a frame."""

    # The library whose frames `table` gives.
    library = "pandas"

    @property
    def questions(self) -> dict[str, "Report"]:
        """The report of each variable, if there are several."""
        return {name: _report(one, self.library) for name, one in self.get("questions", {}).items()}

    @property
    def tables(self) -> dict[str, Any]:
        """Every table as a frame, by its key."""
        keys = [] if "questions" in self else [one.key for one in sections(self)]
        return {key: self.table(key) for key in ("questions", *keys)}

    def table(self, key: str = "questions") -> Any:
        """One table, such as "labels" or "pairs", as a frame of the library that was given."""
        header, *rows = section(self, key).lines()
        columns = {name: [row[n] for row in rows] for n, name in enumerate(header)}
        if self.library == "polars":
            import polars

            return polars.DataFrame(columns, strict=False)
        import pandas

        return pandas.DataFrame(columns)

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        """Return the page in a frame of its own, so that its styles leave the notebook alone."""
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "intercoder.settings")
        django.setup()
        style = "width: 100%; height: 40rem; border: 0"
        page = escape(as_html(self))
        return f'<iframe title="Reliability" style="{style}" srcdoc="{page}"></iframe>'


def agreement(
    answers: Any,
    *,
    codebook: str = "",
    scale: str | Mapping[str, str] = "",
    epsilon: float = DEFAULT_EPSILON,
    **options: Any,
) -> Report:
    """Measure how far annotators agree.

    Parameters
    ----------
    answers : pandas or polars frame, path, or list of either
        In any layout that the `agreement` command reads, such as `[texts, passages]`.
    codebook : str, optional
        "values", "headlines" or a file. Without it, the labels are those in the answers.
    scale : str or mapping, optional
        "nominal", "ordinal", "interval" or "ratio": one for all variables, or for each by name.
    epsilon : float, default=0.15
        The margin of the alternative annotator test, for rows that name a `model`.
    **options
        The `agreement` command's options, with underscores.

    Returns
    -------
    Report
        The report's JSON as a dict, which a notebook shows and which gives its tables as frames.

    Raises
    ------
    ChoiceError
        If the answers can be read in two ways. It has the `field` to give and its `choices`.

    References
    ----------
    Krippendorff, K. (2011). Computing Krippendorff's alpha-reliability.

    Examples
    --------
    >>> import pandas
    >>> frame = pandas.DataFrame({"coder1": [1, 2, 2, 3], "coder2": [1, 2, 3, 3]})
    >>> round(agreement(frame)["alpha"]["value"], 3)
    0.667
    """
    if unknown := options.keys() - {option.name for option in fields(formats.ReadOptions)}:
        raise TypeError(f"agreement() has no option {headers.listing(sorted(unknown))}.")
    reading = formats.ReadOptions.from_arguments(options)
    book = formats.read_codebook(os.fspath(codebook)) if codebook else None
    given = answers if isinstance(answers, list | tuple) else [answers]
    files = [
        from_table(_table_of(one, name), reading, ways_to_read(book, reading)[0])
        if hasattr(one, "columns")
        else one
        for number, one in enumerate(given, start=1)
        for name in [f"Frame {number}" if given[1:] else _FRAME]
    ]
    scales = [scale] if isinstance(scale, str) else [f"{n}={s}" for n, s in scale.items()]
    library = "polars" if type(answers).__module__.startswith("polars") else "pandas"
    return _report(file_report(files, reading, book, scales, epsilon), library)


def _report(figures: dict[str, Any], library: str) -> Report:
    report = Report(figures)
    report.library = library
    return report


def _table_of(frame: Any, title: str) -> Table:
    if hasattr(frame, "reset_index"):  # pandas, whose index may name the items or annotators
        is_named = any(frame.index.names) or frame.index.dtype.kind not in "iu"
        frame = frame.reset_index(drop=not is_named)
        frame = frame.astype(object).where(frame.notna(), None)
        frame = frame.rename(columns={"index": "column 1"} if is_named else {})
        named = [(name, column.tolist()) for name, column in frame.items()]
    else:
        named = [(name, frame[name].to_list()) for name in frame.columns]
    columns: dict[str, formats.Column] = {}
    for number, (name, cells) in enumerate(named, start=1):
        header = " ".join(map(str, name if isinstance(name, tuple) else [name])).strip()
        header += f" column {number}" * (header in columns)
        columns[header] = formats.Column.of(map(_cell, cells))
        if any(isinstance(cell, str) and cell != cell.strip() for cell in cells):
            # The offsets of passages count the spaces around a text.
            written = (cell if isinstance(cell, str) else _cell(cell) for cell in cells)
            columns[header] = columns[header].written_as(formats.Column.of(written))
    return tidy(Table(title, columns, np.arange(len(frame)) + 1))


def _cell(value: Any) -> str:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(value, list | tuple | set | frozenset):
        return label_cell(list(value))
    return cell_text(_FRAME, value).strip()
