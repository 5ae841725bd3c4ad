"""Taking deleted items out of other items' replies, which may quote what they were shown."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from annotation.models import Item, Project
from classifier.models import Prediction, Reply


def forget_quotations(project: Project, deleted: QuerySet[Item], beside: Collection[int]) -> None:
    """Drop the words of the replies that had these items as examples, or as their context.

    `beside` are the ids of their neighbours. The answers stay. The caller holds the lock.
    """
    showing = project.prompts.filter(examples__item__in=deleted)
    Reply.objects.filter(
        Q(prompt__in=showing) | Q(item__in=beside), prompt__project=project
    ).exclude(raw="").update(raw="", reason="", detail="")
    Prediction.objects.filter(
        Q(predictor__prompts__in=showing) | Q(item__in=beside),
        predictor__in=project.predictors.filter(is_language_model=True),
    ).exclude(reason="").update(reason="")
