"""Superseded by `annotation.answers.values`, and deleted once its last caller has moved."""

from annotation.answers import values
from annotation.codebook.values import from_key


def store(project, answer):  # noqa
    return values.store_value(project, project.codebook.question(), answer)


def read(project, key):  # noqa
    return from_key(project.codebook.question(), key)


def answers(project):  # noqa
    return values.stored_labels(project, project.codebook.question())


def names(project, key):  # noqa
    return values.key_to_json(project.codebook.question(), key)


def match(project, given, expected):  # noqa
    return values.keys_agree(project.codebook.question(), given, expected)


def lacking_valence(project):  # noqa
    return values.uncertain_value_ids(project, project.codebook.question())
