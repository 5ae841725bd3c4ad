"""Reading stored predictions, and keeping those of a dependent question in line with its filter.

A model predicts its question for every item. The prediction counts only where the predictions
for the questions on which it depends do not rule it out.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotation.answers.values import stored_labels
from annotation.codebook import CANNOT_TELL, LabelIds, Question
from annotation.codebook.levels import levels
from annotation.codebook.question import Condition
from annotation.db import sql
from annotation.models import Project
from classifier.models import Prediction, Predictor
from classifier.raters.questions import conditions_of
from classifier.training.examples import BATCH

# By question id, the models that speak for it. A later one fills the gaps of those before it.
Models = Mapping[int, Sequence[Predictor]]


class Predicted(NamedTuple):
    model: Predictor
    value_id: int
    confidence: float | None


def not_ruled_out(project: Project, question: Question, models: Models, *, item: str) -> Q:
    """Return a condition: no prediction of these models says that the question is not asked.

    `item` names the column that holds the item's id. A filter with no prediction rules out nothing,
    and nor does an abstention.
    """
    allowed = Q()
    for condition in conditions_of(project.codebook, question):
        leading_on, spoken_for = values_meeting(project, condition), Q()
        leading_on += abstention_ids(project, project.codebook.by_id[condition.question])
        for model in models.get(condition.question, ()):
            made = Prediction.objects.filter(predictor=model, item=OuterRef(item))
            allowed &= spoken_for | Q(~Exists(made.exclude(value__in=leading_on)))
            spoken_for |= Q(Exists(made))
    return allowed


def values_meeting(project: Project, condition: Condition) -> list[int]:
    """Return the ids of the filter's values that meet this condition."""
    values = stored_labels(project, project.codebook.by_id[condition.question])
    return [id for id, labels in values.items() if condition.is_met(labels)]


def abstention_ids(project: Project, question: Question) -> list[int]:
    """Return the ids of the values that mark a prediction as an abstention."""
    return [id for id, labels in stored_labels(project, question).items() if labels == CANNOT_TELL]


def predictions_of(
    project: Project, models: Models, item_ids: Collection[int], *, filtered: bool = True
) -> dict[int, dict[int, Predicted]]:
    """Return, by item and question id, what these models predicted for a batch of items.

    `filtered` leaves out each prediction that the prediction for a filter rules out.
    """
    found: dict[int, dict[int, Predicted]] = defaultdict(dict)
    for question in (*project.codebook.with_labels, *project.codebook.with_passages):
        allowed = not_ruled_out(project, question, models, item="item") if filtered else Q()
        for model in models.get(question.id, ()):
            made = on_items(model, item_ids).filter(allowed)
            for item_id, value_id, confidence in made.values_list("item", "value", "confidence"):
                found[item_id].setdefault(question.id, Predicted(model, value_id, confidence))
    return dict(found)


def predicted_values(
    model: Predictor, item_ids: Sequence[int], only: Q | None = None
) -> dict[int, int]:
    """Return, by item, the id of the value that the model gave each of any number of items."""
    made: dict[int, int] = {}
    for batch in sql.batches(item_ids, BATCH):
        made.update(on_items(model, batch).filter(only or Q()).values_list("item", "value"))
    return made


def on_items(model: Predictor, item_ids: Collection[int]) -> QuerySet[Prediction]:
    """Select the model's predictions for a batch of items."""
    found = Prediction.objects.filter(item__in=sql.listed([*item_ids] or [0]))
    # "+ 0" keeps the planner from reading all of the model's predictions for each batch.
    return found.alias(model=F("predictor") + 0).filter(model=model.pk)


def names_by_level(question: Question, answer: LabelIds) -> dict[str, list[str] | None]:
    """Return an answer's names at each coarser level of a tree, or None where it has none."""
    return {
        name: level.question.names(level.project(answer))
        if level.coarse_id.keys() >= {*answer}
        else None
        for name, level in levels(question).items()
    }


def reasons_of(model: Predictor, item_ids: Collection[int]) -> dict[int, str]:
    """Return, by item, the reasons that the model gave for a batch of items."""
    return dict(on_items(model, item_ids).exclude(reason="").values_list("item", "reason"))
