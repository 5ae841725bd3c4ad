"""Labels of a model that stand in for people's answers: storing, removing and reading them.

The gold rules say which of them stand. Those that people have overruled stay stored, and stand
again if that decision or load is undone.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db.models import Exists, Max, OuterRef, QuerySet

from annotation.answers.gold import batch_size, settle
from annotation.codebook import Question
from annotation.db import sql
from annotation.db.locks import locked
from annotation.models import Gold, Item, Load, Project
from annotation.models.answers import ModelLabel


class StandingLabel(NamedTuple):
    key: str
    # Empty if it was loaded from an export.
    model: str


def store_model_labels(
    project: Project,
    question_id: int,
    value_ids: Mapping[int, int],
    *,
    model: str = "",
    load: Load | None = None,
) -> None:
    """Give a batch of items these values, by item id. An item keeps a label that it has.

    The caller holds the project's lock.
    """
    sql.insert_rows(
        "annotation_modellabel (item_id, question, value_id, model, load_id)",
        [(item, question_id, value, model, load and load.pk) for item, value in value_ids.items()],
        "ON CONFLICT DO NOTHING",
    )
    settle(project, list(value_ids))
    # People are left with the hard items, so only blind ones can speak for reliability.
    if value_ids:
        project.mark_influenced()


def remove_model_labels(project: Project, labels: QuerySet[ModelLabel]) -> None:
    """Hand these labels' items back to people, taking the lock for a batch at a time."""
    for batch in sql.batches(list(labels.values_list("id", "item")), batch_size(project)):
        item_ids = list({item for _, item in batch})
        with locked(project):
            ModelLabel.objects.filter(id__in=sql.listed([id for id, _ in batch])).delete()
            settle(project, item_ids)
            _forget_labelling(project, item_ids)


def _forget_labelling(project: Project, item_ids: list[int]) -> None:
    """Keep a later export from counting as a sight of items that have no label any more."""
    bare = Item.objects.filter(
        ~Exists(Gold.objects.filter(item=OuterRef("pk"))),
        id__in=sql.listed(item_ids),
        answer_count=0,
        round=0,
    )
    if exported := project.members.aggregate(last=Max("saw_labels_at"))["last"]:
        bare = bare.filter(labelled_at__gt=exported)
    bare.update(labelled_at=None)


def model_labels_of(project: Project, question: Question | None = None) -> QuerySet[ModelLabel]:
    """Select all that are stored, for this question or for any, whether or not they stand."""
    labels = ModelLabel.objects.filter(item__project=project)
    return labels.filter(question=question.id) if question else labels


def count_standing(project: Project, question: Question) -> int:
    own = project.golds.filter(question=question.id, item__lte=project.last_item_id)
    return own.filter(state=Item.State.MODEL).count()


def stands() -> Exists:
    """Return a condition on model labels: nothing has overruled it."""
    own = Gold.objects.filter(item=OuterRef("item"), question=OuterRef("question"))
    return Exists(own.filter(state=Item.State.MODEL))


def standing_labels(item_ids: Collection[int]) -> dict[int, dict[int, StandingLabel]]:
    """Return, by item and question id, the model labels that stand on a batch of items."""
    labels = ModelLabel.objects.filter(stands(), item__in=sql.listed([*item_ids] or [0]))
    found: dict[int, dict[int, StandingLabel]] = defaultdict(dict)
    for item, question, key, model in labels.values_list("item", "question", "value__key", "model"):
        found[item][question] = StandingLabel(key, model)
    return dict(found)
