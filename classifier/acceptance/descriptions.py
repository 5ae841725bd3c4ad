"""A curve and an acceptance as the page, the calls and the command all give them."""

from typing import Any

from annotation.answers.model_labels import count_standing
from annotation.codebook import Question
from annotation.models import Project
from annotation.words import counted
from classifier.acceptance.curves import Curve
from classifier.acceptance.steps import acceptance_of


def describe_curve(curve: Curve) -> dict[str, Any]:
    return {
        "model": curve.model.pk,
        "name": curve.model.name,
        "agreement_with": curve.other and curve.other.name,
        "items": curve.items,
        "open": curve.open,
        "checked": curve.checked,
        "people_differ": curve.people_differ,
        "unreached": curve.unreached,
        "reason": curve.reason,
        "cuts": [curve.describe(cut) for cut in curve.cuts],
    }


def describe_standing(project: Project, question: Question) -> dict[str, Any]:
    """Return how many items are model-labelled, and the acceptance behind them if there is one."""
    found = acceptance_of(project, question)
    return {
        "model_labelled": count_standing(project, question),
        "acceptance": found
        and {
            "id": found.pk,
            "status": found.status,
            "model": found.model,
            "author": found.author and found.author.name,
            "created_at": found.created_at,
            "imported": found.on_imported,
            "cut": found.cut,
        },
    }


def now_labelled(project: Project, question: Question) -> str:
    count = count_standing(project, question)
    of = "" if project.codebook.is_plain else f" for {question.name}"
    return f"{counted(count, 'item')} {'is' if count == 1 else 'are'} now model-labelled{of}."
