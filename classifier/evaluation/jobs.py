"""Scoring the models that have predictions. A version's last scores outlive its predictions."""

from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.answers.values import stored_labels, uncertain_value_ids
from annotation.codebook import Question
from annotation.models import Job, Project
from classifier.evaluation import against_people, trust_evidence
from classifier.evaluation.against_people import Json, Meanings
from classifier.evaluation.independent import Independent, ceiling_answers, for_each
from classifier.evaluation.language_models import shaped_prompt
from classifier.evaluation.revisions import find_revision
from classifier.learn.scores import score
from classifier.llm.provenance import sum_up_replies
from classifier.models import AnnotatorComparison, Predictor
from classifier.predictions import prediction_rows
from classifier.predictions.reader import predicted_values
from classifier.production import drift, pins
from classifier.raters import versions
from classifier.training.examples import learnable_gold, saw_a_prediction
from reliability.stats.arrays import Ints, Mask

_NO_DATE = 0


class FairGold(NamedTuple):
    """The gold that no prediction can have swayed."""

    item: Ints
    value: Ints
    document: Ints
    text: Ints
    day: Ints

    def where(self, keep: Mask) -> "FairGold":
        return FairGold(*(column[keep] for column in self))


def compare_job(job: Job) -> None:
    assert job.project
    compare_all(job.project)


def compare_all(project: Project) -> None:
    stamp = versions.change_count(project)
    for question in project.codebook.with_labels:
        _compare_models(project, question, stamp)
    versions.drop_unused(project)
    pins.want_scoring(project)


def _compare_models(project: Project, question: Question, stamp: int) -> None:
    live = Q(number=None) | Q(pk__in=versions.ids_in_use(project)) | Q(comparison__isnull=True)
    models = versions.listed(project, question).filter(live).defer("comparison")
    if not models:
        return
    all_gold, (basis, given) = _fair_gold(project, question), ceiling_answers(project, question)
    revision = basis != "imported" and find_revision(project, question)
    about = {
        "shortfall": trust_evidence.shortfall(project, basis, given),
        "revised_in": revision.version if revision else None,
    }
    for model in models:
        gold = all_gold.where(~shaped_prompt(model, all_gold.item))
        answers = given.where(~shaped_prompt(model, given.item))
        made = predicted_values(model, np.union1d(gold.item, answers.item).tolist())
        if gold.item.size and not made and not model.is_outside and model.comparison:
            # An old version that is taken up again keeps its scores until it has labelled anew.
            prediction_rows.update(model, comparison=model.comparison | {"stamp": stamp})
            continue
        # Read last, so that it knows every value that was read above.
        meanings = stored_labels(project, question)
        unknown = set(uncertain_value_ids(project, question))
        made = {item: answer for item, answer in made.items() if answer not in unknown}
        ceiling, annotators = _against_people(question, meanings, answers, made)
        evidence, duels = trust_evidence.weigh(model, meanings, answers, made)
        for id, duel in duels.items():
            annotators[id]["duels"] = duel
        later = gold.day > (model.trained_until.toordinal() if model.trained_until else np.inf)
        comparison = {
            "stamp": stamp,
            "computed_at": timezone.now().isoformat(),
            "gold": gold_scores(question, meanings, gold, made),
            "later": gold_scores(question, meanings, gold.where(later), made),
            "drift": _over_time(model, meanings, gold, made),
            "basis": basis,
            "replies": sum_up_replies(model),
            "ceiling": ceiling,
            "trust": evidence | about,
        }
        with transaction.atomic():
            prediction_rows.update(model, comparison=comparison)
            model.annotator_comparisons.all().delete()
            AnnotatorComparison.objects.bulk_create(
                AnnotatorComparison(predictor=model, member_id=id, figures=figures)
                for id, figures in annotators.items()
            )


def gold_scores(
    question: Question, meanings: Meanings, gold: FairGold, made: dict[int, int]
) -> Json | None:
    """Score the values that a model `made`, by item. None if it has none for an item with gold."""
    predicted = for_each(gold.item, made)
    known = predicted > 0
    if not known.any():
        return None
    truth, predicted = gold.value[known], predicted[known]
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


def _over_time(
    model: Predictor, meanings: Meanings, gold: FairGold, made: dict[int, int]
) -> Json | None:
    gold = gold.where((gold.day != _NO_DATE) & (for_each(gold.item, made) > 0))
    return drift.over_time(
        *([meanings[id] for id in ids.tolist()] for ids in (gold.value, for_each(gold.item, made))),
        day=gold.day,
        document=gold.document,
        text=gold.text,
        trained_until=model.trained_until,
    )


def _against_people(
    question: Question, meanings: Meanings, answers: Independent, made: dict[int, int]
) -> tuple[Json | None, dict[int, Json]]:
    answers = answers.where(for_each(answers.item, made) > 0)
    ceiling, paired = None, answers.paired()
    if paired.item_count >= against_people.MIN_CEILING_ITEMS:
        answers = paired
        levels = against_people.against_ceiling(
            question, meanings, answers, for_each(answers.item, made)
        )
        ceiling = {"items": answers.item_count, "levels": levels}
    if not answers.item_count:
        return None, {}
    predicted = for_each(answers.item, made)
    return ceiling, against_people.against_annotators(question, meanings, answers, predicted)


def _fair_gold(project: Project, question: Question) -> FairGold:
    found = learnable_gold(project, question).exclude(saw_a_prediction())
    columns = ("item", "value", "item__document", "item__fingerprint", "item__date")
    rows = (
        (id, gold, document or -id, text, date.toordinal() if date else _NO_DATE)
        for id, gold, document, text, date in found.values_list(*columns)
    )
    return FairGold(*np.fromiter(rows, (np.intp, 5)).T)
