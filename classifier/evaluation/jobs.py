"""Scoring the models that have predictions. A version's last scores outlive its predictions."""

from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation import label_sets
from annotation.models import Job, Project
from classifier.evaluation import against_people
from classifier.evaluation.against_people import Json, Meanings
from classifier.evaluation.independent import Independent, ceiling_answers
from classifier.learn.scores import score
from classifier.models import AnnotatorComparison, ModelOptions
from classifier.predictions import prediction_rows
from classifier.raters import versions
from classifier.training.examples import gold_items, saw_a_prediction
from reliability.stats.arrays import Ints

_NO_DATE = 0


class FairGold(NamedTuple):
    """The gold that no prediction can have swayed."""

    item: Ints
    label_set: Ints
    document: Ints
    text: Ints
    day: Ints


def compare_job(job: Job) -> None:
    assert job.project
    compare_all(job.project)


def compare_all(project: Project) -> None:
    stamp, options = versions.change_count(project), ModelOptions.of(project)
    in_use = [id for id in (options.active_id, options.previous_id) if id]
    live = Q(number=None) | Q(pk__in=in_use) | Q(comparison__isnull=True)
    gold, (basis, answers) = _fair_gold(project), ceiling_answers(project)
    for model in project.predictors.filter(live, ready=True).defer("comparison"):
        made = prediction_rows.label_sets_of(model, np.union1d(gold.item, answers.item))
        # Read last, so that it knows every label set that was read above.
        meanings = label_sets.answers(project)
        unknown = set(label_sets.lacking_valence(project))
        made = {item: answer for item, answer in made.items() if answer not in unknown}
        ceiling, annotators = _against_people(project, meanings, answers, made)
        later = gold.day > (model.trained_until.toordinal() if model.trained_until else np.inf)
        comparison = {
            "stamp": stamp,
            "computed_at": timezone.now().isoformat(),
            "gold": gold_scores(project, meanings, gold, made),
            "later": gold_scores(project, meanings, FairGold(*(c[later] for c in gold)), made),
            "basis": basis,
            "ceiling": ceiling,
        }
        with transaction.atomic():
            prediction_rows.update(model, comparison=comparison)
            model.annotator_comparisons.all().delete()
            AnnotatorComparison.objects.bulk_create(
                AnnotatorComparison(predictor=model, member_id=id, figures=figures)
                for id, figures in annotators.items()
            )
    versions.drop_unused(project)


def gold_scores(
    project: Project, meanings: Meanings, gold: FairGold, made: dict[int, int]
) -> Json | None:
    """`made` is the model's label set by item. None if it has none for an item with gold."""
    predicted = _for_each(gold.item, made)
    known = predicted > 0
    if not known.any():
        return None
    truth, predicted, question = (
        gold.label_set[known],
        predicted[known],
        project.codebook.question(),
    )
    scores = score(question, *([meanings[id] for id in ids.tolist()] for ids in (truth, predicted)))
    levels = against_people.against_gold(
        question,
        meanings,
        gold=truth,
        predicted=predicted,
        document=gold.document[known],
        text=gold.text[known],
    )
    return {
        **{key: scores[key] for key in ("items", "f", "macro_f1")},
        "levels": levels,
        # A list, since PostgreSQL does not keep the order of keys.
        "labels": [{"name": name, **figures} for name, figures in scores["labels"].items()],
    }


def _against_people(
    project: Project, meanings: Meanings, answers: Independent, made: dict[int, int]
) -> tuple[Json | None, dict[int, Json]]:
    answers = answers.where(_for_each(answers.item, made) > 0)
    ceiling, paired = None, answers.paired()
    if paired.item_count >= against_people.MIN_CEILING_ITEMS:
        answers = paired
        levels = against_people.against_ceiling(
            project.codebook.question(), meanings, answers, _for_each(answers.item, made)
        )
        ceiling = {"items": answers.item_count, "levels": levels}
    if not answers.item_count:
        return None, {}
    predicted = _for_each(answers.item, made)
    return ceiling, against_people.against_annotators(
        project.codebook.question(), meanings, answers, predicted
    )


def _fair_gold(project: Project) -> FairGold:
    found = gold_items(project).exclude(saw_a_prediction())
    columns = ("id", "gold", "document", "fingerprint", "date")
    rows = (
        (id, gold, document or -id, text, date.toordinal() if date else _NO_DATE)
        for id, gold, document, text, date in found.values_list(*columns)
    )
    return FairGold(*np.fromiter(rows, (np.intp, 5)).T)


def _for_each(item_ids: Ints, made: dict[int, int]) -> Ints:
    """0 where there is no prediction."""
    return np.array([made.get(id, 0) for id in item_ids.tolist()], np.intp)
