"""Filling the table of suggestions from the predictions of each question's chosen model."""

import json
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from django.db.models import Q

from annotation.answers.values import uncertain_value_ids
from annotation.codebook import Question
from annotation.db import sql
from annotation.db.locks import locked
from annotation.models import Job, Project, Suggestion
from classifier.models import ModelOptions, Predictor
from classifier.predictions.reader import not_ruled_out, on_items
from classifier.raters.questions import filters_of
from classifier.training.examples import BATCH, every_item

_COLUMNS = ("item_id", "question", "value_id", "partial", "confidence", "source", "examples")


class Publisher:
    """Turns one model's predictions into suggestions, while it is their source and is trusted."""

    def __init__(self, project: Project, question: Question, source: Predictor | None) -> None:
        self.project, self.question, self.source = project, question, source

    def publish(self, item_ids: Iterable[int]) -> None:
        """Replace these items' suggestions for the question, and for those that depend on it."""
        for ids in sql.batches(item_ids, BATCH):
            for publisher in (self, *self._dependants):
                publisher.replace_batch(ids)

    def replace_batch(self, item_ids: list[int]) -> None:
        project, source = self.project, self.source
        rows = self._suggestions(source, item_ids) if source else []
        with locked(project):
            options = ModelOptions.of(project, self.question)
            if options.source != source:
                return
            sql.execute(
                "DELETE FROM annotation_suggestion "
                f"WHERE question = %s AND item_id IN ({sql.marks(item_ids)})",
                [self.question.id, *item_ids],
            )
            if source and options.trusts(source):
                alive = set(project.items.filter(id__in=item_ids).values_list("id", flat=True))
                sql.insert_many(Suggestion, _COLUMNS, [row for row in rows if row[0] in alive])

    @cached_property
    def _dependants(self) -> list["Publisher"]:
        return [
            Publisher(self.project, options.asked, options.source)
            for options in ModelOptions.of_each(self.project)
            if options.source and options.trusts(options.source)
            if self.question.id
            in {one.id for one in filters_of(self.project.codebook, options.asked)}
        ]

    @cached_property
    def _example_ids(self) -> dict[int, int]:
        return dict(self.source.examples.values_list("position", "item")) if self.source else {}

    def _suggestions(self, source: Predictor, item_ids: list[int]) -> list[tuple[Any, ...]]:
        project, question, rows = self.project, self.question, []
        made = on_items(source, item_ids).filter(Q(sure=True) | Q(partial__isnull=False))
        # A version knows only whole labels, and sets of them can make very many values to read.
        if source.is_outside or source.codebook_version != project.version:
            made = made.exclude(value__in=uncertain_value_ids(project, question))
        if question.ask_if:
            made = made.filter(not_ruled_out(project, question, _speakers(project), item="item"))
        columns = ("item", "value", "confidence", "partial", "sure", "neighbours")
        for item_id, value_id, confidence, partial, sure, neighbours in made.values_list(*columns):
            if not sure:
                value_id, confidence = None, round(partial.pop("confidence"), 4)
            behind = (self._example_ids.get(int(at)) for at in neighbours.split(",") if at)
            examples = json.dumps([id for id in behind if id])
            coarser = None if sure else json.dumps(partial)
            rows.append(
                (item_id, question.id, value_id, coarser, confidence, source.name, examples)
            )
        return rows


def _speakers(project: Project) -> dict[int, list[Predictor]]:
    """Return, by question id, the models whose prediction for a filter counts for suggestions."""
    return {
        options.question: [options.outside_source]
        if options.outside_source
        else options.versions_in_use
        for options in ModelOptions.of_each(project)
    }


def refill_job(job: Job) -> None:
    """Replace all suggestions after a change of source. The items served first come first."""
    project = job.project
    assert project
    publishers = [
        Publisher(project, options.asked, options.source)
        for options in ModelOptions.of_each(project)
    ]
    ids = list(every_item(project).order_by("rank").values_list("id", flat=True))
    for number, batch in enumerate(sql.batches(ids, BATCH), 1):
        for publisher in publishers:
            publisher.replace_batch(batch)
        job.show_progress("Replacing the suggestions", min(1, number * BATCH / len(ids)))
