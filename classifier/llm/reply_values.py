"""A stored reply's answers, under today's codebook."""

from collections.abc import Mapping
from contextlib import suppress

from annotation.codebook.codebook import Values
from annotation.codebook.values import from_key
from classifier.models import Prompt


def values_today(prompt: Prompt, answers: Mapping[str, str] | None) -> Values:
    """Return a reply's answers as today's codebook reads them, less those that it has deleted."""
    values: Values = {}
    asked = prompt.codebook.by_id
    for question in prompt.project.codebook.in_use:
        then = asked.get(question.id)
        if answers and then and then.kind == question.kind:
            with suppress(KeyError):
                values[question.id] = from_key(question, answers[str(question.id)])
    return values
