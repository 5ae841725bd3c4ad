"""Checking and filing the questions that need a model to be loaded."""

from collections.abc import Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from annotation.answers import exposure
from annotation.errors import InputError
from annotation.formats import limits
from annotation.items import blind
from annotation.models import Member
from classifier.models import ModelOptions, Task
from classifier.tasks import tasks
from classifier.training.examples import gold_items

MAX_TEXTS = 1_000
MAX_PAPER_BYTES = 50 * limits.MEGABYTE
MAX_PAPER_ITEMS = 50_000


def ask_about_texts(member: Member, texts: Sequence[dict[str, str]]) -> Task:
    """Each has a `text` and a `target`, which may be empty."""
    project = member.project
    if not 0 < len(texts) <= MAX_TEXTS:
        raise InputError(f"Give from 1 to {MAX_TEXTS:,} texts.", field="texts")
    if ModelOptions.of(project).active is None:
        raise InputError("There is no model yet: train one first.")
    task = tasks.ask(project, Task.Kind.TEXTS, {"texts": list(texts)})
    reveal_texts(member, task)
    return task


def reveal_texts(member: Member, task: Task) -> None:
    """The prediction for a copy of an item's text is that item's prediction."""
    project = member.project
    prints = [blind.fingerprint(project, text["text"]) for text in task.request["texts"]]
    copies = project.items.filter(fingerprint__in=prints)
    exposure.reveal(member, list(copies.values_list("id", flat=True)))
    targets = (text["target"] for text in task.request["texts"])
    exposure.note_seen_texts(member, zip(prints, targets, strict=True))


def ask_for_paper_tables(member: Member, *, file: UploadedFile | None = None, **how: Any) -> Task:
    """`how` holds `k`, `weighting`, `train`, and for a file, `own_labels` and `principal`."""
    project = member.project
    if file is None:
        if not (count := gold_items(project).count()):
            raise InputError("This project has no gold yet: choose a file instead.", field="file")
        limits.check_limit("The gold standard", count, MAX_PAPER_ITEMS, "items for these tables")
        return tasks.ask(project, Task.Kind.PAPER, how | {"file": None})
    limits.check_size(file.name or "The file", file.size or 0, MAX_PAPER_BYTES)
    return tasks.ask(project, Task.Kind.PAPER, how | {"file": file.name}, upload=file.read())
