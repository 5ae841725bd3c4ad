"""Filling the table of suggestions from the predictions of the project's chosen model."""

import json
from collections.abc import Iterable
from typing import Any

from annotation.db import sql
from annotation.db.locks import locked
from annotation.models import Job, Project, Suggestion
from classifier.models import ModelOptions, Predictor
from classifier.training.examples import BATCH, every_item

_COLUMNS = ("item_id", "label_set_id", "partial", "confidence", "source", "examples")


class Publisher:
    """Turns one model's predictions into suggestions, while it is their source and is trusted."""

    def __init__(self, project: Project, source: Predictor | None) -> None:
        self.project, self.source = project, source
        self.example_ids = dict(source.examples.values_list("position", "item")) if source else {}

    def publish(self, item_ids: Iterable[int]) -> None:
        for ids in sql.batches(item_ids, BATCH):
            values = self._suggestions(ids)
            with locked(self.project):
                options = ModelOptions.of(self.project)
                if options.source != self.source:
                    return
                sql.execute(
                    f"DELETE FROM annotation_suggestion WHERE item_id IN ({sql.marks(ids)})", ids
                )
                if self.source is None or not options.trusts(self.source):
                    continue
                alive = set(self.project.items.filter(id__in=ids).values_list("id", flat=True))
                sql.insert_many(Suggestion, _COLUMNS, [row for row in values if row[0] in alive])

    def _suggestions(self, item_ids: list[int]) -> list[tuple[Any, ...]]:
        if self.source is None:
            return []
        values = []
        for item_id, label_set_id, confidence, sure, partial, neighbours in sql.rows(
            "SELECT item_id, label_set_id, confidence, sure, partial, neighbours "
            "FROM classifier_prediction WHERE predictor_id = %s "
            f"AND item_id IN ({sql.marks(item_ids)}) AND (sure OR partial IS NOT NULL)",
            [self.source.pk, *item_ids],
        ):
            if not sure:
                coarser = json.loads(partial)
                label_set_id, confidence = None, round(coarser.pop("confidence"), 4)
                partial = json.dumps(coarser)
            behind = (self.example_ids.get(int(at)) for at in neighbours.split(",") if at)
            examples = json.dumps([id for id in behind if id])
            values.append((item_id, label_set_id, partial, confidence, self.source.name, examples))
        return values


def refill_job(job: Job) -> None:
    """After a change of source. The items that are served first come first."""
    project = job.project
    assert project
    publisher = Publisher(project, ModelOptions.of(project).source)
    ids = list(every_item(project).order_by("rank").values_list("id", flat=True))
    for number, batch in enumerate(sql.batches(ids, 20 * BATCH)):
        publisher.publish(batch)
        job.show_progress("Replacing the suggestions", number * 20 * BATCH / len(ids))
