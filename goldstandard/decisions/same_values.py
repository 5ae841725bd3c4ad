"""Comparing stored values inside a query, where two ids can stand for one value."""

from collections.abc import Hashable, Iterable, Mapping

from django.db.models import Case, F, Q, When
from django.db.models.lookups import Exact, In

from annotation.answers.values import digest
from annotation.codebook import LabelIds, Passage, Passages, Question
from annotation.codebook.levels import levels
from annotation.codebook.question import CANNOT_TELL
from annotation.codebook.values import from_key, to_key
from annotation.db import sql
from annotation.models import Project, Value

Labelled = tuple[Question, LabelIds]


def read_labels(project: Project, questions: Iterable[Question]) -> dict[int, Labelled]:
    """Return, by id, every stored value of these questions that is a choice of labels."""
    by_id = {one.id: one for one in questions if one.kind == "labels"}
    stored = project.values.filter(question__in=by_id).values_list("id", "question", "key")
    return {
        id: (by_id[question], labels)
        for id, question, key in stored
        if isinstance(labels := from_key(by_id[question], key), tuple) and labels != CANNOT_TELL
    }


def find_lacking_valence(project: Project, questions: Iterable[Question]) -> list[int]:
    """Return the ids of these questions' values that have a label of unknown valence."""
    found = read_labels(project, (one for one in questions if one.has_valence)).items()
    return [id for id, (question, labels) in found if question.lacks_valence(labels)]


def is_same_value(project: Project, one: str, other: str) -> Q:
    """Select the rows whose two columns hold the same value, as far as valences are known.

    Two ids can be one value after a merge, once a label no longer takes a valence, or where
    passages differ only in their notes.
    """
    stored = read_labels(project, project.codebook.questions)
    same = _has_same_meaning({**stored, **_read_passages(project)}, one, other)
    if lacking := [id for id, (q, labels) in stored.items() if q.lacks_valence(labels)]:
        level = {q: levels(q)["category"] for q in project.codebook.questions if q.has_valence}
        categories = {
            id: (q, level[q].project(labels)) for id, (q, labels) in stored.items() if q in level
        }
        either = Q(In(F(one), lacking)) | Q(In(F(other), lacking))
        same |= either & _has_same_meaning(categories, one, other)
    return same


def _read_passages(project: Project) -> dict[int, int]:
    """Return, for each value of passages that may equal another, a digest of it without notes."""
    found: dict[int, int] = {}
    for question in project.codebook.with_passages:
        stored = project.values.filter(question=question.id)
        if all(node.merged_into is None for node in question.categories.values()):
            # Only a note puts a quotation mark into a key.
            stored = stored.filter(key__contains='"')
        for id, key in stored.values_list("id", "key").iterator():
            if isinstance(value := from_key(question, key), Passages):
                bare = Passages.of(Passage(*place) for place in value.places)
                found[id] = digest(question.id, to_key(bare))
    if found:
        unnoted = project.values.filter(digest__in=sql.listed([*{*found.values()}]))
        found |= dict(unnoted.values_list("id", "digest"))
    return found


def _has_same_meaning(meanings: Mapping[int, Hashable], one: str, other: str) -> Q:
    first = {meaning: id for id, meaning in meanings.items()}
    moved = {id: first[meaning] for id, meaning in meanings.items() if first[meaning] != id}

    def canonical(column: str) -> Case:
        whens = [When(Exact(F(column), id), then=to) for id, to in moved.items()]
        return Case(*whens, default=F(column), output_field=Value._meta.pk)

    return Q(Exact(canonical(one), canonical(other)))
