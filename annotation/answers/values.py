"""Between the values of answers and the ids under which a project stores them, once each."""

import hashlib
from collections.abc import Collection, Mapping
from typing import Any

from annotation.codebook import CANNOT_TELL, Codebook, LabelIds, Passages, Question, Value
from annotation.codebook.values import Given, from_key, to_json, to_key, values_agree
from annotation.db import sql
from annotation.db.locks import locked
from annotation.db.purge import pointing_at
from annotation.models import Project
from annotation.models import Value as StoredValue

# Hardly anyone marks a long text exactly as gold has it, so this much in common is right.
RIGHT_LIKENESS = 0.7


def store_value(project: Project, question: Question, value: Value) -> int:
    """Return the id of this value, which is added if it is new."""
    return store_values(project, {question.id: value})[question.id]


def store_values(project: Project, values: Mapping[int, Value]) -> dict[int, int]:
    """Return, by question id, the ids of these values. New ones are added."""
    if not values:
        return {}
    keys = {question: to_key(value) for question, value in values.items()}
    digests = {question: digest(question, key) for question, key in keys.items()}
    find = (
        "SELECT question, id FROM annotation_value "
        f"WHERE project_id = %s AND digest IN ({sql.marks([*digests])})"
    )
    parameters = [project.pk, *digests.values()]
    ids = dict(sql.rows(find, parameters))
    if len(ids) < len(keys):
        add_keys(project, {id: key for id, key in keys.items() if id not in ids})
        ids = dict(sql.rows(find, parameters))
    return ids


def add_keys(project: Project, keys: Mapping[int, str]) -> None:
    """Add those of these values, given by their keys, that the project lacks."""
    sql.insert_rows(
        'annotation_value (project_id, question, "key", digest)',
        [(project.pk, id, key, digest(id, key)) for id, key in keys.items()],
        "ON CONFLICT DO NOTHING",
        prepare=True,
    )


def digest(question_id: int, key: str) -> int:
    """Return what a value is looked up by, since a key can be too long for an index."""
    hashed = hashlib.blake2b(f"{question_id}:{key}".encode(), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


def erase_unused_texts(project: Project, *, keep: Collection[int] = ()) -> None:
    """Erase the texts and passages that nothing refers to any more, less the ids in `keep`.

    Their rows stay, emptied: to delete one, the database would read every answer for references.
    """
    for kind, erased in (("text", to_key("")), ("passages", to_key(Passages()))):
        if questions := [one.id for one in project.codebook.questions if one.kind == kind]:
            _erase_unused(project, questions, erased, keep)


def _erase_unused(
    project: Project, questions: list[int], erased: str, keep: Collection[int]
) -> None:
    with locked(project):
        unused = project.values.filter(question__in=questions).exclude(key=erased)
        ids = set(unused.values_list("id", flat=True)) - set(keep)
        for field in pointing_at(StoredValue):
            referring = field.model._base_manager.filter(**{f"{field.name}__in": unused})
            ids.difference_update(referring.values_list(field.attname, flat=True) if ids else ())
        sql.execute_many(
            'UPDATE annotation_value SET "key" = %s, digest = id WHERE id = %s',
            [(erased, id) for id in ids],
        )


def stored_values(project: Project, question: Question) -> dict[int, Value]:
    """Return every value of the question by id. After a merge, several can be the same."""
    stored = project.values.filter(question=question.id).values_list("id", "key")
    return {id: from_key(question, key) for id, key in stored}


def stored_labels(project: Project, question: Question) -> dict[int, LabelIds]:
    """Return `stored_values` for a question with labels."""
    if question.kind == "passages":
        unsure = project.values.filter(digest=digest(question.id, to_key(CANNOT_TELL)))
        return dict.fromkeys(unsure.values_list("id", flat=True), CANNOT_TELL)
    found = stored_values(project, question).items()
    return {id: value for id, value in found if isinstance(value, tuple)}


def uncertain_value_ids(project: Project, question: Question) -> list[int]:
    """Return the ids of values that do not count in full: "cannot tell", or valence unknown."""
    found = stored_labels(project, question).items()
    return [id for id, labels in found if labels == CANNOT_TELL or question.lacks_valence(labels)]


def key_to_json(question: Question, key: str | None) -> Given | None:
    """Return a stored key as the API gives it today, and None for no answer."""
    return None if key is None else to_json(question, from_key(question, key))


def keys_to_json(codebook: Codebook, keys: Mapping[Any, str] | None) -> Any:
    """Return stored keys by question id as the API gives them, and None for no answer.

    That is the labels of a plain codebook's question, and otherwise each value by question name.
    """
    if keys is None:
        return None
    given = {int(id): key for id, key in keys.items()}
    found = {
        one.name: key_to_json(one, given[one.id]) for one in codebook.questions if one.id in given
    }
    return next(iter(found.values()), None) if codebook.is_plain else found


def keys_agree(question: Question, given: str | None, expected: str | None) -> bool:
    """Whether a stored key is right by another: the same answer, or nearly the same passages."""
    if given is None or expected is None:
        return False
    one, other = from_key(question, given), from_key(question, expected)
    if isinstance(one, Passages) and isinstance(other, Passages):
        return one.likeness(other) >= RIGHT_LIKENESS
    return values_agree(question, one, other)
