"""Finding a label in stored passages, without reading every answer into Python."""

from collections.abc import Collection

from django.db.models import Q

from annotation.codebook import CANNOT_TELL, Passages, Question
from annotation.codebook.question import label_id
from annotation.codebook.values import to_key

# One stored passage. Its note may hold anything, also what looks like another passage.
_PASSAGE = r'\[[0-9]+,[0-9]+,[0-9]+(,"([^"\\]|\\.)*")?\]'


def stored_ids(question: Question, labels: Collection[int]) -> list[int]:
    """Return the ids under which passages with these labels may be stored, before any merge."""
    ids = (label_id(node, None) for node in question.categories)
    return [id for id in ids if question.label(id).id in labels]


def holds_label(question: Question, labels: Collection[int]) -> Q:
    """Select the values with a passage of any of these labels. None means "nothing to mark"."""
    if not labels or tuple(labels) == CANNOT_TELL:
        return Q(key=to_key(CANNOT_TELL if labels else Passages()))
    ids = "|".join(map(str, stored_ids(question, labels)))
    has_note = Q(key__contains='"')
    return (~has_note & Q(key__regex=rf",({ids})\]")) | (
        has_note & Q(key__regex=rf"^\[({_PASSAGE},)*\[[0-9]+,[0-9]+,({ids})(\]|,)")
    )
