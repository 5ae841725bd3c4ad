"""The predictions that could stand in for people's answers."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.answers.values import stored_labels
from annotation.codebook import CANNOT_TELL, Question
from annotation.models import Answer, Assignment, Gold, Item, Project
from annotation.models.answers import ModelLabel
from classifier.models import Prediction, Predictor
from classifier.predictions.confidence import confidence_of
from classifier.predictions.reader import values_meeting

State = Item.State


def usable_predictions(model: Predictor, other: Predictor | None) -> QuerySet[Any]:
    """Select the model's predictions, each with its `sureness`, that a person could give today."""
    question = model.asked
    usable = [
        id
        for id, labels in stored_labels(model.project, question).items()
        if labels != CANNOT_TELL and question.can_choose(labels)
    ]
    made = Prediction.objects.filter(predictor=model, value__in=usable)
    return made.annotate(sureness=confidence_of(other))


def is_left_to_anyone(project: Project, question: Question) -> Q:
    """Select the predictions for items that are asked the question, and need no person for it.

    That leaves out the blind sample, and whatever people have begun or have been asked to do.
    """
    golds = Gold.objects.filter(item=OuterRef("item"), question=question.id)
    found = Q(
        ~Exists(golds.exclude(state=State.MODEL)),
        is_asked(project, question, item="item"),
        item__lte=project.last_item_id,
        item__blind=False,
        item__public=False,
        item__round=0,
        item__min_answers=0,
    )
    answers = Answer.objects.filter(
        assignment__item=OuterRef("item"),
        assignment__kind__in=Assignment.KINDS_FOR_GOLD,
        question=question.id,
        changed_at__isnull=False,
    )
    return found & (Q(item__answer_count=0) | Q(~Exists(answers)))


def is_asked(project: Project, question: Question, *, item: str) -> Q:
    """Select the rows whose item is led to the question by gold or by a model's standing label.

    `item` names the column that holds the item's id.
    """
    found = []
    for condition in question.ask_if:
        leading_on = values_meeting(project, condition)
        labels = ModelLabel.objects.filter(
            item=OuterRef("item"), question=condition.question, value__in=leading_on
        )
        leads = Q(value__in=leading_on) | Q(Exists(labels), state=State.MODEL)
        golds = Gold.objects.filter(item=OuterRef(item), question=condition.question)
        found.append(Exists(golds.filter(leads)))
    return Q(*found)
