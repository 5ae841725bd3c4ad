"""Checking and filing the tasks that need a model to be loaded."""

from collections.abc import Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from annotation.answers import exposure
from annotation.codebook import Question
from annotation.errors import InputError
from annotation.formats import limits
from annotation.items import blind
from annotation.models import Member
from classifier.models import ModelOptions, Task
from classifier.raters.questions import or_all
from classifier.tasks import tasks
from classifier.training.examples import learnable_gold

MAX_TEXTS = 1_000
MAX_PAPER_BYTES = 50 * limits.MEGABYTE
MAX_PAPER_ITEMS = 50_000


def submit_texts(
    member: Member, question: Question | None, texts: Sequence[dict[str, str]]
) -> Task:
    """Ask for predictions of one question, or of all. Each has a `text` and a `target` or ""."""
    project = member.project
    if not 0 < len(texts) <= MAX_TEXTS:
        raise InputError(f"Give from 1 to {MAX_TEXTS:,} texts.", field="texts")
    each = ModelOptions.of_each(project, or_all(project.codebook, question))
    if not any(options.active for options in each):
        raise InputError("There is no model yet: train one first.")
    task = tasks.submit(project, Task.Kind.TEXTS, question, {"texts": list(texts)})
    reveal_texts(member, texts)
    return task


def reveal_texts(member: Member, texts: Sequence[dict[str, str]]) -> None:
    """Record that the member has seen the prediction of every item that has one of the texts."""
    project = member.project
    prints = [blind.fingerprint(project, text["text"]) for text in texts]
    copies = project.items.filter(fingerprint__in=prints)
    exposure.reveal(member, list(copies.values_list("id", flat=True)))
    targets = (text["target"] for text in texts)
    exposure.note_seen_texts(member, zip(prints, targets, strict=True))


def submit_paper_tables(
    member: Member, question: Question, *, file: UploadedFile | None = None, **how: Any
) -> Task:
    """Ask for the first paper's tables, of the question's gold or of a file.

    `how` holds `k`, `weighting`, `train`, and for a file, `own_labels` and `principal`.
    """
    project = member.project
    if file is None:
        if not (count := learnable_gold(project, question).count()):
            raise InputError("This project has no gold yet: choose a file instead.", field="file")
        limits.check_limit("The gold standard", count, MAX_PAPER_ITEMS, "items for these tables")
        return tasks.submit(project, Task.Kind.PAPER, question, how | {"file": None})
    limits.check_size(file.name or "The file", file.size or 0, MAX_PAPER_BYTES)
    return tasks.submit(
        project, Task.Kind.PAPER, question, how | {"file": file.name}, upload=file.read()
    )
