"""One row for each item: its gold, or a model's predictions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from annotation.answers.values import stored_values
from annotation.codebook import Question, Value
from annotation.db import sql
from annotation.formats.export_columns import GOLD_COLUMNS
from annotation.models import Project
from classifier.llm.other_answers import OtherAnswers
from classifier.llm.provenance import is_sealed
from classifier.models import Predictor
from classifier.predictions.reader import predictions_of, reasons_of
from classifier.predictions.sources import find_models, models_with_predictions
from goldstandard.releases.gold_rows import GoldRow, find_release, gold_rows, release_rows
from transfer.exporting.columns import ITEM_COLUMNS, Columns
from transfer.exporting.sheets import ITEM_SQL, Metadata, Row, Sheet, value_cell
from transfer.snapshot import in_pieces

_NO_GOLD = (None,) * (1 + len(GOLD_COLUMNS))


class ModelValue(NamedTuple):
    value: Value
    model: str
    confidence: float | None
    reason: str | None


class Predictions:
    """The predictions of the model with this name, or else of those in use."""

    def __init__(self, project: Project, model_name: str, *, filtered: bool) -> None:
        """`filtered` leaves out those that a filter question's own prediction rules out."""
        self.project, self.filtered = project, filtered
        self.others = OtherAnswers(project, model_name)
        marking = passage_models(project, model_name)
        has_no_labels = (self.others.questions and not project.codebook.with_labels) or (
            marking and model_name not in ("", *(m.name for m in models_with_predictions(project)))
        )
        self.models = ({} if has_no_labels else find_models(project, model_name)) | marking
        questions = project.codebook.by_id
        self.values = {id: stored_values(project, questions[id]) for id in self.models}

    def has_reasons(self) -> bool:
        outside = [model for models in self.models.values() for model in models if model.is_outside]
        return any(model.predictions.exclude(reason="").exists() for model in outside)

    def of(
        self, item_ids: Sequence[int], *, reasons: bool = False
    ) -> dict[int, dict[int, ModelValue]]:
        """Return those of a few items, by item and question id."""
        found = predictions_of(self.project, self.models, item_ids, filtered=self.filtered)
        why = {
            id: _open_reasons(models[0], item_ids) if reasons else {}
            for id, models in self.models.items()
        }
        return {
            item: {
                id: ModelValue(
                    self.values[id][value_id],
                    model.name,
                    sure and round(sure, 4),
                    why[id].get(item),
                )
                for id, (model, value_id, sure) in by_question.items()
            }
            for item, by_question in found.items()
        }


def passage_models(project: Project, name: str = "") -> dict[int, list[Predictor]]:
    """Return, by question id, the model whose passages were loaded under this name, or last."""
    questions = [one.id for one in project.codebook.with_passages]
    loaded = project.predictors.filter(question__in=questions, ready=True).order_by("id")
    return {model.question: [model] for model in loaded if name in ("", model.name)}


def _open_reasons(model: Predictor, item_ids: Sequence[int]) -> dict[int, str]:
    """Return the model's reasons by item, less those on the sealed part, which nobody may read."""
    sealed = model.project.items.filter(is_sealed(model), id__in=sql.listed(item_ids))
    return reasons_of(model, set(item_ids) - set(sealed.values_list("id", flat=True)))


def gold_sheet(project: Project, question_name: str, *, release: str, splits: bool) -> Sheet:
    """Return the table of gold, as it stands or as the named release froze it."""
    frozen = find_release(project, release) if release else None
    columns = Columns.of((frozen or project).codebook, question_name)
    only = columns.questions[0] if columns.is_alone else None
    if frozen:
        # Its columns, too, must not depend on what has been loaded since.
        metadata = Metadata({name for row in release_rows(frozen) for name in row.metadata})
        found = release_rows(frozen, splits=splits, question=only)
    else:
        metadata, found = Metadata.of(project), gold_rows(project, splits=splits, question=only)
    own = columns.for_values(ITEM_COLUMNS, [*columns.for_each(*GOLD_COLUMNS), *["split"] * splits])
    rows = (
        (
            *(row.item, row.text, row.document, row.target, row.date and str(row.date)),
            *_by_column([_gold_cells(row, question) for question in columns.questions]),
            *[row.split] * splits,
            *metadata.cells(row.metadata),
        )
        for row in found
    )
    return Sheet(metadata.headers_after(own, columns), rows)


def _gold_cells(row: GoldRow, question: Question) -> Row:
    if not (gold := row.gold.get(question.id)):
        return _NO_GOLD
    cell = value_cell(question, gold.value) if isinstance(gold.value, float) else gold.cell
    return cell, gold.origin, gold.reason, gold.note


def prediction_sheet(project: Project, question_name: str, *, model_name: str) -> Sheet:
    """Return the table of predictions, for the questions that can have a model."""
    columns, metadata = Columns.of(project.codebook, question_name), Metadata.of(project)
    predictions = Predictions(project, model_name, filtered=True)
    remarks = ["confidence", *["reason"] * predictions.has_reasons()]
    if columns.is_alone:
        own = columns.for_values((*ITEM_COLUMNS, "model"), remarks)
    else:
        answered = {*project.codebook.with_labels, *predictions.others.questions}
        answered |= {project.codebook.by_id[id] for id in predictions.models}
        columns = replace(
            columns, questions=tuple(filter(answered.__contains__, columns.questions))
        )
        own = columns.for_values(ITEM_COLUMNS, columns.for_each("model", *remarks))

    def rows() -> Iterator[Row]:
        for items in item_pieces(project):
            ids = [id for id, *_ in items]
            found = predictions.of(ids, reasons="reason" in remarks)
            for id, values in predictions.others.of(ids).items():
                for question, value in values.items():
                    found.setdefault(id, {})[question] = ModelValue(value, model_name, None, None)
            for id, *item, stored in items:
                if cells := _predicted_cells(columns, found.get(id, {}), len(remarks)):
                    yield (*item, *cells, *metadata.cells(stored))

    return Sheet(metadata.headers_after(own, columns), rows())


def _predicted_cells(columns: Columns, found: Mapping[int, ModelValue], remarks: int) -> Row | None:
    """Return an item's cells, or None if none of these questions has a prediction."""
    cells = [
        (value_cell(question, one.value), one.model, *(one.confidence, one.reason)[:remarks])
        if (one := found.get(question.id))
        else (None,) * (2 + remarks)
        for question in columns.questions
    ]
    if not any(model for _, model, *_ in cells):
        return None
    label, model, *rest = cells[0]
    return (model, label, *rest) if columns.is_alone else _by_column(cells)


def item_pieces(project: Project, *also: str) -> Iterator[list[tuple[Any, ...]]]:
    """Yield a few items at a time: each one's id, what `also` selects of `i`, and `ITEM_SQL`."""
    return in_pieces(
        f"SELECT {', '.join(['i.id', *also, ITEM_SQL])} FROM annotation_item i "
        "WHERE i.project_id = %s AND i.id <= %s ORDER BY i.id",
        [project.pk, project.last_item_id],
    )


def _by_column(cells: Sequence[Row]) -> Row:
    """Return every question's first cell, then every question's second, and so on."""
    return cells[0] if len(cells) == 1 else [c for same in zip(*cells, strict=True) for c in same]
