"""One export, the same for the command, the page and the API."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.utils.text import slugify

from annotation import audit
from annotation.answers.exposure import reveal_all
from annotation.answers.reader import ON_BASIS
from annotation.answers.revised_codebooks import parse_version
from annotation.errors import InputError
from annotation.models import Assignment, Item, Member, Project
from classifier.predictions.sources import shortfall as predictions_shortfall
from goldstandard.releases.gold_rows import find_release
from transfer.archive import archive_writer, dump
from transfer.exporting import writers
from transfer.exporting.answers import LATEST, long_sheet, wide_sheet
from transfer.exporting.history import history_sheet
from transfer.exporting.labels import find_model, gold_sheet, prediction_sheet
from transfer.exporting.scope import Scope
from transfer.exporting.sheets import Sheet
from transfer.snapshot import snapshot

KINDS = ("answers", "gold", "predictions", "history", "archive")
FORMATS = ("csv", "xlsx", "jsonl")
WIDE_BASES = (*ON_BASIS, LATEST)
CONTENT_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
    "archive": "application/octet-stream",
}
_GOES_WITH = {
    "wide": "answers",
    "skips": "answers",
    "round": "answers",
    "basis": "answers",
    "version": "answers",
    "release": "gold",
    "splits": "gold",
    "model": "predictions",
}


@dataclass(frozen=True)
class Choice:
    what: str
    format: str = "csv"
    pseudonyms: bool = False
    wide: bool = False
    skips: bool = False
    round: int | None = None
    basis: str = ""
    version: str = ""
    release: str = ""
    splits: bool = False
    model: str = ""
    bom: bool = False


class Export:
    """Checks the choice when it is made. `by` is None for the command line."""

    def __init__(self, project: Project, choice: Choice, *, by: Member | None) -> None:
        self.project, self.choice, self.by = project, choice, by
        self.is_archive = choice.what == "archive"
        self._check()

    @property
    def file_name(self) -> str:
        choice = self.choice
        if self.is_archive:
            return self.project.slug + dump.SUFFIX
        parts = [self.project.slug, choice.what, slugify(choice.release), "wide" * choice.wide]
        parts.append("" if choice.round is None else f"round-{choice.round}")
        return f"{'-'.join(filter(None, parts))}.{choice.format}"

    @property
    def content_type(self) -> str:
        return CONTENT_TYPES["archive" if self.is_archive else self.choice.format]

    @property
    def is_text(self) -> bool:
        return not self.is_archive and self.choice.format != "xlsx"

    @property
    def remark(self) -> str | None:
        """Which answers a wide export holds, since the file cannot say."""
        if not self.choice.wide or (scope := self._scope(self.project)).basis == LATEST:
            return None
        where = f" to items first answered under codebook version {scope.version}"
        return (
            f"The file holds the {scope.basis} answers{where if scope.version else ''}, as the "
            f"report measures them; --basis {LATEST} gives everyone's latest answer instead."
        )

    def start(self) -> Iterator[bytes]:
        """Record the export, and give its bytes. Whatever can be refused is refused first."""
        what = self.choice.what
        if self.is_text or self.is_archive:
            pieces = self._streamed()
        else:
            with snapshot():
                pieces = writers.file_pieces(writers.workbook(self._sheet(), title=what))
        if self.by and what != "predictions":
            reveal_all(self.by)
        if self.by and what in ("predictions", "archive") and self.project.predictors.exists():
            reveal_all(self.by, predictions=True)
        how = " with pseudonyms" if self.choice.pseudonyms else ""
        audit.record(self.project, "export", f"Exported {self.file_name}{how}", by=self.by)
        return pieces

    def _check(self) -> None:
        project, choice = self.project, self.choice
        for option, what in _GOES_WITH.items():
            if getattr(choice, option) != getattr(Choice, option) and choice.what != what:
                raise InputError(f'"{option}" goes only with an export of {what}.', field=option)
        if choice.round and choice.round not in project.rounds.values_list("number", flat=True):
            raise InputError(f"The project has no round {choice.round}.", field="round")
        if choice.basis and not choice.wide:
            raise InputError('"basis" goes only with a wide export.', field="basis")
        if choice.version:
            parse_version(project, choice.version)
        if choice.release:
            find_release(project, choice.release)
        if choice.model:
            find_model(project, choice.model)
        if not self.is_archive:
            return
        if self.by and not self.by.is_admin:
            raise PermissionDenied("Only a project's admins can export its archive.")
        if choice.pseudonyms:
            raise InputError(
                "An archive keeps people's names: pseudonymise them on the Team page first.",
                field="pseudonyms",
            )
        archive_writer.check_can_pack(project)

    def _streamed(self) -> Iterator[bytes]:
        with snapshot():
            if self.is_archive:
                yield from archive_writer.pack(Project.objects.get(pk=self.project.pk))
            elif self.choice.format == "csv":
                yield from writers.csv_pieces(self._sheet(), bom=self.choice.bom)
            else:
                yield from writers.jsonl_pieces(self._sheet())

    def _sheet(self) -> Sheet:
        project, choice = Project.objects.get(pk=self.project.pk), self.choice
        if choice.what == "gold":
            return gold_sheet(project, release=choice.release, splits=choice.splits)
        if choice.what == "predictions":
            return prediction_sheet(project, model_name=choice.model)
        if choice.what == "history":
            return history_sheet(project, pseudonyms=choice.pseudonyms)
        return (wide_sheet if choice.wide else long_sheet)(
            self._scope(project),
            pseudonyms=choice.pseudonyms,
            skips=choice.skips,
            round=choice.round,
        )

    def _scope(self, project: Project) -> Scope:
        choice = self.choice
        return Scope(project, choice.round or 0, choice.basis, choice.version or None)


def shortfall(project: Project, what: str) -> str | None:
    """Why an export of this kind would be empty or lack rows, if it would."""
    if what == "predictions":
        return None if find_model(project, "") else predictions_shortfall(project)
    if what == "gold" and not project.items.filter(state__in=Item.STATES_WITH_GOLD).exists():
        return "No item has gold yet: it comes from answers that agree, or a curator's decision."
    answers = Assignment.objects.filter(member__project=project, status="answered")
    if what in ("answers", "history") and not answers.exists():
        return "Nobody has answered an item yet."
    return None
