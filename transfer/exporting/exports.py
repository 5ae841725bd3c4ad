"""One export, the same for the command, the page and the API."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass

from annotation import audit
from annotation.errors import InputError
from annotation.models import Member, Project
from annotation.work.exposure import reveal_all
from transfer.exporting import writers
from transfer.exporting.answers import long_sheet, wide_sheet
from transfer.exporting.history import history_sheet
from transfer.exporting.sheets import Row, Sheet
from transfer.snapshot import snapshot

KINDS = ("answers", "gold", "predictions", "history", "archive")
CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
}
WHY_EMPTY = {
    "answers": "Nobody has answered an item yet.",
    "history": "Nobody has answered or skipped an item yet.",
    "gold": "No item has gold yet: it comes from answers that agree, or from a curator's decision.",
    "predictions": "There are no predictions yet: a model is trained once there is enough gold.",
}
_GOES_WITH = {"wide": "answers", "skips": "answers", "round": "answers"}


@dataclass(frozen=True)
class Choice:
    what: str
    format: str = "csv"
    pseudonyms: bool = False
    wide: bool = False
    skips: bool = False
    round: int | None = None
    bom: bool = False


class Export:
    """Checks the choice when it is made. `by` is None for the command line."""

    def __init__(self, project: Project, choice: Choice, *, by: Member | None) -> None:
        self.project, self.choice, self.by = project, choice, by
        self.row_count = 0
        for option, what in _GOES_WITH.items():
            value = getattr(choice, option)
            if value is not None and value is not False and choice.what != what:
                raise InputError(f'"{option}" goes only with an export of {what}.', field=option)
        if choice.round and not project.rounds.filter(number=choice.round).exists():
            raise InputError(f"The project has no round {choice.round}.", field="round")

    @property
    def file_name(self) -> str:
        choice = self.choice
        parts = [self.project.slug, choice.what]
        parts += ["wide"] * choice.wide + [f"round-{choice.round}"] * (choice.round is not None)
        return f"{'-'.join(parts)}.{choice.format}"

    @property
    def content_type(self) -> str:
        return CONTENT_TYPES[self.choice.format]

    def start(self) -> Iterator[bytes]:
        """Record the export, and give its bytes. Whatever can be refused is refused first."""
        pieces = self._pieces()
        # A workbook is whole by its first piece, and only then known to fit.
        first = next(pieces) if self.choice.format == "xlsx" else b""
        if self.by:
            reveal_all(self.by, predictions=self.choice.what == "predictions")
        how = " with pseudonyms" if self.choice.pseudonyms else ""
        audit.record(self.project, "export", f"Exported {self.file_name}{how}", by=self.by)
        return _after(first, pieces)

    def _pieces(self) -> Generator[bytes, None, None]:
        choice = self.choice
        sheet_format = choice.format
        if sheet_format == "xlsx":
            with snapshot():
                pieces = writers.xlsx_pieces(self._sheet(), title=choice.what)
                first = next(pieces)
            yield first
            yield from pieces
            return
        with snapshot():
            if sheet_format == "csv":
                yield from writers.csv_pieces(self._sheet(), bom=choice.bom)
            else:
                yield from writers.jsonl_pieces(self._sheet())

    def _sheet(self) -> Sheet:
        project, choice = Project.objects.get(pk=self.project.pk), self.choice
        if choice.what == "history":
            sheet = history_sheet(project, pseudonyms=choice.pseudonyms)
        else:
            sheet = (wide_sheet if choice.wide else long_sheet)(
                project, pseudonyms=choice.pseudonyms, skips=choice.skips, round=choice.round
            )
        return Sheet(sheet.columns, self._counted(sheet.rows))

    def _counted(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self.row_count += 1
            yield row


def _after(first: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    if first:
        yield first
    yield from rest
