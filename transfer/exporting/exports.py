"""One export, the same for the command, the page and the API."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from django.core.exceptions import PermissionDenied
from django.utils.text import slugify

from annotation import audit
from annotation.answers.exposure import reveal_all
from annotation.answers.reader import ON_BASIS
from annotation.answers.revised_codebooks import parse_version
from annotation.codebook import Codebook
from annotation.errors import InputError
from annotation.models import Assignment, Member, Project
from annotation.rounds.answers import codebook_of
from classifier.learn import model_file
from classifier.llm.other_answers import OtherAnswers
from classifier.predictions import sources
from classifier.prevalence.corrected import CorrectedLabel, correct_label
from classifier.prevalence.model_choice import model_to_correct
from classifier.production import downloads
from classifier.raters.questions import require_question
from goldstandard.releases.gold_rows import find_release
from transfer.archive import archive_writer, dump
from transfer.exporting import refi, writers
from transfer.exporting.analysis import Analysis, as_sheet, build_analysis
from transfer.exporting.answers import LATEST, AnswerCells, long_sheet, naming_pilot, wide_sheet
from transfer.exporting.columns import Columns
from transfer.exporting.corrected import corrected_table
from transfer.exporting.history import history_sheet
from transfer.exporting.labels import Predictions, gold_sheet, passage_models, prediction_sheet
from transfer.exporting.passages import row_per_passage, with_spans
from transfer.exporting.scope import Scope
from transfer.exporting.sheets import Sheet
from transfer.exporting.spss_stata import labelled_file
from transfer.snapshot import snapshot

TABLES = ("analysis", "answers", "gold", "predictions", "corrected", "history")
# The tables for a statistics program, whose columns say what they hold.
_FOR_STATISTICS = ("analysis", "corrected")
# For a question that takes passages, these have a row for each passage.
_BY_PASSAGE = ("answers", "gold", "predictions")
# These have a format of their own, with this ending.
_OWN_FORMATS = {"archive": dump.SUFFIX, "model": model_file.SUFFIX}
KINDS = (*TABLES, *_OWN_FORMATS, "project")
# Every table can be written in these. Those with value labels are for statistics programs.
TABLE_FORMATS = ("csv", "xlsx", "jsonl")
LABELLED_FORMATS = ("sav", "dta")
FORMATS = (*TABLE_FORMATS, *LABELLED_FORMATS, refi.FORMAT)
WIDE_BASES = (*ON_BASIS, LATEST)
CONTENT_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
    "sav": "application/x-spss-sav",
    "dta": "application/x-stata-dta",
    "qdpx": "application/zip",
    "archive": "application/octet-stream",
}
_GOES_WITH = {
    "question": (*TABLES, "project", "model"),
    **dict.fromkeys(("wide", "skips", "round", "basis", "version"), ("answers",)),
    **dict.fromkeys(("release", "splits"), ("gold",)),
    **dict.fromkeys(("codes", "predictions"), ("analysis",)),
    "model": ("predictions", "analysis", "corrected", "model"),
    "label": ("corrected",),
}


@dataclass(frozen=True)
class Choice:
    """What to export, and how."""

    what: str
    format: str = "csv"
    question: str = ""
    pseudonyms: bool = False
    wide: bool = False
    skips: bool = False
    round: int | None = None
    basis: str = ""
    version: str = ""
    release: str = ""
    splits: bool = False
    codes: bool = False
    predictions: bool = False
    model: str = ""
    label: str = ""
    offsets: str = ""
    whole_documents: bool = False
    bom: bool = False

    @property
    def shows_predictions(self) -> bool:
        kinds = ("predictions", "corrected", *_OWN_FORMATS)
        return self.what in kinds or self.predictions or bool(self.model)


class Export:
    """A file to hand out. The choice is checked at once. `by` is None for the command line."""

    def __init__(self, project: Project, choice: Choice, *, by: Member | None) -> None:
        if choice.what == "project":
            choice = replace(choice, format=refi.FORMAT)
        self.project, self.choice, self.by = project, choice, by
        self.is_archive = choice.what == "archive"
        self._is_packed = choice.what in _OWN_FORMATS
        self._check()
        self._corrected = self._correct() if choice.what == "corrected" else None

    @property
    def file_name(self) -> str:
        choice = self.choice
        if self._is_packed:
            number = f"-v{self._versions[0].number}" if choice.model else ""
            return self.project.slug + number + _OWN_FORMATS[choice.what]
        named = (choice.question, choice.label, choice.release)
        parts = [self.project.slug, choice.what, *map(slugify, named)]
        parts += ["wide" * choice.wide, "" if choice.round is None else f"round-{choice.round}"]
        return f"{'-'.join(filter(None, parts))}.{choice.format}"

    @property
    def content_type(self) -> str:
        return CONTENT_TYPES["archive" if self._is_packed else self.choice.format]

    @property
    def is_text(self) -> bool:
        return not self._is_packed and self.choice.format in ("csv", "jsonl")

    @property
    def remark(self) -> str | None:
        """What the file cannot say: which answers a wide one holds, or whose labels it corrects."""
        if self.choice.what == "model":
            return model_file.HOLDS_TEXTS
        if found := self._corrected:
            whose = (
                [f'"{found.label}" was model-labelled by {found.model.name}.']
                if found.model
                else []
            )
            return " ".join([*whose, *found.cautions()])
        if not self.choice.wide or self.choice.basis == LATEST:
            return None
        held: dict[str, list[str]] = {}
        for scope in self._answer_cells(self.project).scopes:
            where = f" to items first answered under codebook version {scope.version}"
            answers = f"the {scope.basis} answers{where if scope.version else ''}"
            held.setdefault(answers, []).append(scope.question.name)
        parts = (f"{answers} for {', '.join(names)}" for answers, names in held.items())
        return (
            f"The file holds {', and '.join(parts if len(held) > 1 else held)}, as the report "
            f"measures them; --basis {LATEST} gives everyone's latest answer instead."
        )

    def start(self) -> Iterator[bytes]:
        """Record the export, and give its bytes. Whatever can be refused is refused first."""
        pieces = self._streamed() if self.is_text or self._is_packed else self._made_whole()
        if self.by and self.choice.what != "predictions":
            reveal_all(self.by)
        has_models = self.project.predictors.exists() or self.project.prompts.exists()
        if self.by and self.choice.shows_predictions and has_models:
            reveal_all(self.by, predictions=True)
        how = " with pseudonyms" if self.choice.pseudonyms else ""
        audit.record(self.project, "export", f"Exported {self.file_name}{how}", by=self.by)
        return pieces

    def _check(self) -> None:
        project, choice = self.project, self.choice
        for option, kinds in _GOES_WITH.items():
            if getattr(choice, option) != getattr(Choice, option) and choice.what not in kinds:
                listed = " or ".join(kinds)
                raise InputError(f'"{option}" goes only with an export of {listed}.', field=option)
        if choice.format in LABELLED_FORMATS and choice.what not in (
            *_FOR_STATISTICS,
            *_OWN_FORMATS,
        ):
            raise InputError(
                f"Only the analysis file and corrected labels are written as .{choice.format}: "
                "export those, or choose csv, xlsx or jsonl.",
                field="format",
            )
        refi.check_choice(choice)
        if choice.round and choice.round not in project.rounds.values_list("number", flat=True):
            raise InputError(f"The project has no round {choice.round}.", field="round")
        if choice.basis and not choice.wide:
            raise InputError('"basis" goes only with a wide export.', field="basis")
        if choice.version:
            parse_version(project, choice.version)
        if self._question:
            self._codebook.question(self._question)
        if choice.what == "model":
            self._versions = downloads.versions_to_export(project, choice.question, choice.model)
            return
        others = choice.what == "predictions" and OtherAnswers(project, choice.model).questions
        if choice.model and not others and not passage_models(project, choice.model):
            sources.find_models(project, choice.model)
        if self.is_archive:
            self._check_archive()

    def _check_archive(self) -> None:
        if self.by and not self.by.is_admin:
            raise PermissionDenied("Only a project's admins can export its archive.")
        if self.choice.pseudonyms:
            raise InputError(
                "An archive keeps people's names: pseudonymise them on the Team page first.",
                field="pseudonyms",
            )
        archive_writer.check_can_pack(self.project)

    def _correct(self) -> CorrectedLabel:
        with snapshot():
            project, choice = Project.objects.get(pk=self.project.pk), self.choice
            question = require_question(project.codebook, choice.question)
            model = model_to_correct(project, question, choice.model)
            return correct_label(project, question, choice.label, model)

    def _streamed(self) -> Iterator[bytes]:
        with snapshot():
            project = Project.objects.get(pk=self.project.pk)
            if self.is_archive:
                yield from archive_writer.pack(project)
            elif self.choice.what == "model":
                yield from downloads.file_pieces(project, self._versions)
            elif self.choice.format == "csv":
                yield from writers.csv_pieces(self._sheet(project), bom=self.choice.bom)
            else:
                yield from writers.jsonl_pieces(self._sheet(project))

    def _made_whole(self) -> Iterator[bytes]:
        with snapshot():
            project, choice = Project.objects.get(pk=self.project.pk), self.choice
            if choice.format == refi.FORMAT:
                return writers.file_pieces(refi.project_file(project, choice))
            if choice.format == "xlsx":
                return writers.file_pieces(
                    writers.workbook(self._sheet(project), title=choice.what)
                )
            analysis = self._analysis(project)
            return iter([labelled_file(analysis, format=choice.format, title=project.name)])

    def _sheet(self, project: Project) -> Sheet:
        sheet = self._table(project)
        if not self._is_of_passages:
            return sheet
        return with_spans(sheet) if self.choice.format == "jsonl" else row_per_passage(sheet)

    @cached_property
    def _question(self) -> str:
        """The question that was named, or the only one if it takes passages."""
        choice, questions = self.choice, self._codebook.questions
        is_lone = len(questions) == 1 and questions[0].kind == "passages"
        is_long = choice.what in _BY_PASSAGE and not choice.wide
        return choice.question or (questions[0].name if is_lone and is_long else "")

    @property
    def _is_of_passages(self) -> bool:
        if not self._question or self.choice.what not in _BY_PASSAGE or self.choice.wide:
            return False
        return self._codebook.question(self._question).kind == "passages"

    @cached_property
    def _codebook(self) -> Codebook:
        release = self.choice.release
        return (find_release(self.project, release) if release else self.project).codebook

    def _table(self, project: Project) -> Sheet:
        choice = self.choice
        if choice.what in _FOR_STATISTICS:
            return as_sheet(self._analysis(project), codes=choice.codes)
        if choice.what == "gold":
            return gold_sheet(project, self._question, release=choice.release, splits=choice.splits)
        if choice.what == "predictions":
            return prediction_sheet(project, self._question, model_name=choice.model)
        cells = self._answer_cells(project)
        if choice.what == "history":
            return history_sheet(project, cells, pseudonyms=choice.pseudonyms)
        sheet = (wide_sheet if choice.wide else long_sheet)(
            project, cells, pseudonyms=choice.pseudonyms, skips=choice.skips, round=choice.round
        )
        return naming_pilot(sheet, pilot) if (pilot := cells.scopes[0].pilot) else sheet

    def _analysis(self, project: Project) -> Analysis:
        if self._corrected:
            return corrected_table(project, self._corrected)
        choice = self.choice
        predictions = None
        if choice.shows_predictions:
            predictions = Predictions(project, choice.model, filtered=False)
        return build_analysis(project, choice.question, predictions)

    def _answer_cells(self, project: Project) -> AnswerCells:
        choice = self.choice
        codebook, name = project.codebook, self._question
        if pilot := project.rounds.filter(number=choice.round or 0, is_pilot=True).first():
            then = codebook_of(pilot)
            if not name or (id := codebook.question(name).id) in then.by_id:
                codebook, name = then, name and then.by_id[id].name
        columns = Columns.of(codebook, name)
        asked = (choice.round or 0, choice.basis, choice.version or None)
        return AnswerCells(columns, [Scope(project, one, *asked) for one in columns.questions])


def shortfall(project: Project, what: str, question_name: str = "") -> str | None:
    """Return why an export of this kind would be empty or lack rows, if it would."""
    question = project.codebook.question(question_name) if question_name else None
    if what == "predictions":
        has_outside = (
            sources.find_models(project) or project.prompts.exists() or passage_models(project)
        )
        is_only_loaded = not sources.all_models_in_use(project) and has_outside
        return None if is_only_loaded else sources.shortfall(project, question)
    gold = project.golds.filter(value__isnull=False)
    if question:
        gold = gold.filter(question=question.id)
    if what in ("gold", "analysis") and not gold.exists():
        return "No item has gold yet: it comes from answers that agree, or a curator's decision."
    if what == "gold" and project.golds.filter(state="model").exists():
        return "Model-labelled items have no gold, so only the analysis file has their labels."
    answers = Assignment.objects.filter(member__project=project, status="answered")
    if what in ("answers", "history") and not answers.exists():
        return "Nobody has answered an item yet."
    if what == "answers" and not answers.exclude(kind=Assignment.Kind.PILOT).exists():
        return "Only pilots have answers so far: --round NAME exports those of one."
    return None
