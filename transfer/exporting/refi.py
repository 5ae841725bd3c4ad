"""A project as a REFI-QDA file: every text, with its answers, its gold, or both."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby
from typing import IO, Protocol

from django.db.models import Count

from annotation.errors import InputError
from annotation.formats.files.records import cell
from annotation.formats.refi.project_writer import Cells, CodedItem, Form, Study, write_project
from annotation.models import Project
from goldstandard.releases.gold_rows import gold_rows
from transfer.exporting.answers import AnswerCells, long_sheet
from transfer.exporting.columns import ITEM_COLUMNS, Columns
from transfer.exporting.labels import item_pieces
from transfer.exporting.scope import Scope
from transfer.exporting.sheets import Metadata
from transfer.exporting.whole_documents import join_documents

FORMAT = "qdpx"
# "project" has both answers and gold.
KINDS = ("project", "answers", "gold")
OFFSETS = ("code-points", "utf16")
_OPTIONS = ("what", "format", "question", "pseudonyms", "offsets", "whole_documents", "bom")
# An item's key and target, with its forms. They come in the order of the items.
_Forms = Iterator[tuple[tuple[str, str], list[Form]]]


class RefiChoice(Protocol):
    """The part of an export's choice that bears on a .qdpx."""

    @property
    def what(self) -> str: ...
    @property
    def format(self) -> str: ...
    @property
    def question(self) -> str: ...
    @property
    def pseudonyms(self) -> bool: ...
    @property
    def offsets(self) -> str: ...
    @property
    def whole_documents(self) -> bool: ...


def check_choice(choice: RefiChoice) -> None:
    if choice.format != FORMAT or choice.what == "archive":
        for option in ("offsets", "whole_documents"):
            if getattr(choice, option):
                raise InputError(f'"{option}" goes only with the format qdpx.', field=option)
        return
    if choice.what not in KINDS:
        raise InputError(
            "A .qdpx holds the answers, the gold, or as the project, both.", field="format"
        )
    for option, value in vars(choice).items():
        if option not in _OPTIONS and value != getattr(type(choice), option):
            raise InputError(f'"{option}" does not go with the format qdpx.', field=option)


def project_file(project: Project, choice: RefiChoice) -> IO[bytes]:
    """Return a temporary file with the .qdpx. Call it inside a snapshot."""
    columns = replace(Columns.of(project.codebook, choice.question), is_alone=False)
    streams = [_answers(project, columns, choice.pseudonyms)] if choice.what != "gold" else []
    streams += [_gold(project, columns)] if choice.what != "answers" else []
    items = _items(project, streams)
    about = project.slug, project.name, project.codebook, columns.questions
    study = Study(*about, project.model_influenced, items)
    if choice.whole_documents:
        sizes = project.items.exclude(document=None).values_list("document__name")
        study = join_documents(study, dict(sizes.annotate(Count("id")).order_by()))
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        write_project(study, file, utf16=choice.offsets == "utf16")
        on_failure.pop_all()
    file.seek(0)
    return file


def _items(project: Project, streams: list[_Forms]) -> Iterator[CodedItem]:
    metadata, waiting = Metadata.of(project), [next(stream, None) for stream in streams]
    for _, key, text, *others, stored in (row for rows in item_pieces(project) for row in rows):
        fields, forms = _filled(ITEM_COLUMNS[2:], others), []
        for number, head in enumerate(waiting):
            if head and head[0] == (key, fields.get("target", "")):
                forms += head[1]
                waiting[number] = next(streams[number], None)
        yield CodedItem(key, text, fields, _filled(metadata.names, metadata.cells(stored)), forms)


def _filled(names: Iterable[str], cells: Iterable[str | None]) -> dict[str, str]:
    return {name: one for name, one in zip(names, cells, strict=True) if one}


def _answers(project: Project, columns: Columns, pseudonyms: bool) -> _Forms:
    """Yield the answers as their table has them, so that both give the same figures."""
    cells = AnswerCells(columns, [Scope(project, one) for one in columns.questions])
    sheet = long_sheet(project, cells, pseudonyms=pseudonyms, skips=False, round=None)
    values = columns.for_values((*ITEM_COLUMNS, "annotator"), cells.headers_after_values)
    values = values[len(ITEM_COLUMNS) + 1 :]
    headers = list(zip(values, *map(columns.for_each, Cells._fields[1:]), strict=False))
    rows = (dict(zip(sheet.columns, row, strict=True)) for row in sheet.rows)
    for item, own in groupby(rows, lambda row: (row["item"], row["target"] or "")):
        forms = []
        for row in own:
            found = (Cells(*(cell(row.get(header)) for header in three)) for three in headers)
            answers = {q: one for q, one in zip(columns.questions, found, strict=True) if any(one)}
            flags = bool(row["blind"]), bool(row["assisted"])
            forms += [Form(row["annotator"], answers, *flags)] if answers else []
        yield item, forms


def _gold(project: Project, columns: Columns) -> _Forms:
    for row in gold_rows(project):
        answers = {q: Cells(row.gold[q.id].cell) for q in columns.questions if q.id in row.gold}
        yield (row.item, row.target), [Form(None, answers)] if answers else []
