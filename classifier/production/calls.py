"""Labelling a few texts while the caller waits."""

from collections.abc import Mapping, Sequence
from typing import Any

from annotation.codebook import Question
from annotation.errors import InputError
from annotation.models import Member
from classifier.production import model_process
from classifier.production.pins import choose_versions, set_pinned
from classifier.tasks.requests import reveal_texts

MAX_TEXTS, MAX_CHARACTERS = 100, 200_000


def classify(
    member: Member,
    question: Question | None,
    texts: Sequence[dict[str, str]],
    numbers: Mapping[str, int],
) -> dict[str, Any]:
    """Label the texts for one question, or for all, with the versions in use.

    `numbers` gives other versions by question name, and those are pinned.
    """
    if sum(len(text["text"]) for text in texts) > MAX_CHARACTERS:
        raise InputError(
            f"One call takes texts of up to {MAX_CHARACTERS:,} characters in all.", field="texts"
        )
    codebook = member.project.codebook
    versions = choose_versions(member.project, question, numbers, field="version")
    named = {codebook.question(name).id for name in numbers}
    for version in versions:
        if version.question in named and not version.pinned:
            set_pinned(member, version, True)
    ids = [version.pk for version in versions]
    found = model_process.PROCESS.label(ids, texts, is_alone=question is not None)
    reveal_texts(member, texts)
    return found
