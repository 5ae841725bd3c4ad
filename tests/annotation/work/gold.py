"""Gold and suggestions for tests."""

from annotation.answers.gold import set_by_hand
from annotation.answers.values import store_values
from annotation.db.locks import locked
from annotation.models import Suggestion


def _values(project, labels, answers):
    return project.codebook.parse(answers or {project.codebook.question().name: list(labels)})


def decide(project, items, *labels, **answers):
    """Give the labels of a lone question, or the answers by question name."""
    with locked(project):
        ids = [item.pk for item in items]
        set_by_hand(project, ids, _values(project, labels, answers), state="decided")
    return ids


def without_gold(project):
    return project.items.exclude(id__in=project.golds.exclude(value=None).values("item"))


def suggest(project, *labels, answers=None, **fields):
    """Suggest the labels of a lone question, or answers by name, for the items without gold."""
    given = labels or answers
    ids = store_values(project, _values(project, labels, answers)) if given else {1: None}
    Suggestion.objects.bulk_create(
        Suggestion(item=item, question=question, value_id=id, source="a test", **fields)
        for item in without_gold(project)
        for question, id in ids.items()
    )
