"""Gold and suggestions for tests."""

from annotation import label_sets
from annotation.answers.gold import set_by_hand
from annotation.db.locks import locked
from annotation.models import Suggestion


def decide(project, items, *labels):
    with locked(project):
        ids = [item.pk for item in items]
        set_by_hand(project, ids, state="decided", gold=project.codebook.question().answer(labels))
    return ids


def suggest(project, *labels, **fields):
    if labels:
        fields["label_set_id"] = label_sets.store(
            project, project.codebook.question().answer(labels)
        )
    Suggestion.objects.bulk_create(
        Suggestion(item=item, source="a test", **fields) for item in project.items.filter(gold=None)
    )
