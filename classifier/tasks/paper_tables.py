"""The first paper's Tables 2, 3 and 4, for a project or an uploaded file. Workers only."""

from collections import defaultdict
from typing import Any

from django.db.models import Exists, OuterRef, Q

from annotation.answers.reader import with_gold
from annotation.answers.values import stored_labels
from annotation.codebook import LabelIds, Question
from annotation.formats import Source, limits, read_rows
from annotation.models import Item, Job, Project
from classifier.evaluation import independent
from classifier.learn.files import Labelled, labelled_in
from classifier.learn.paper import Variant
from classifier.learn.paper_tables import tables
from classifier.models import Task
from classifier.tasks import tasks
from classifier.tasks.requests import MAX_PAPER_ITEMS
from classifier.training.examples import read_gold

State = Item.State


def paper_job(job: Job) -> None:
    def compute(task: Task) -> dict[str, Any]:
        asked, question = task.request, task.project.codebook.by_id[task.question or 0]
        if asked["file"]:
            gold, notices = _read_file(task, question)
        else:
            gold, notices = _read_project(task.project, question), []
        found = tables(
            gold.question,
            gold.examples,
            gold.answers,
            gold.others,
            variant=Variant(asked["k"], asked["weighting"], asked["train"]),
            progress=job.show_progress,
        )
        del found["scores"]
        # PostgreSQL does not keep the order of keys.
        labels = list(found["table4"][0]["counts"])
        return found | {"items": len(gold.answers), "labels": labels, "notices": notices}

    tasks.run_waiting(job, compute)


def _read_project(project: Project, question: Question) -> Labelled:
    """Read the gold, with the answers of annotators where it was not simply made of their own."""
    gold = read_gold(project, question)
    place = {id: n for n, id in enumerate(gold.item_ids)}
    elsewhere = Q(gold__state__in=[State.IMPORTED, State.DECIDED]) | (
        Q(gold__state=State.PRINCIPAL) & ~Q(member=project.principal_id)
    )
    own_decision = project.decisions.filter(item=OuterRef("item"), author=OuterRef("member"))
    fair = with_gold(independent.answers_of(project, question), question, item="item")
    fair = independent.comparable(project, question, fair.filter(elsewhere, ~Exists(own_decision)))
    answers, meanings = independent.read(project, fair), stored_labels(project, question)
    names = dict(project.members.values_list("id", "name"))
    others: dict[str, dict[int, LabelIds]] = defaultdict(dict)
    for item, member, value in zip(
        answers.item.tolist(), answers.member.tolist(), answers.value.tolist(), strict=True
    ):
        if item in place:
            others[names[member]][place[item]] = meanings[value]
    return Labelled(question, gold.examples, gold.answers, others)


def _read_file(task: Task, own: Question) -> tuple[Labelled, list[str]]:
    """Return the file's gold, and what its reader has to say about it."""
    asked = task.request
    question = None if asked["own_labels"] else own
    rows = read_rows(
        Source(asked["file"], bytes(task.upload or b"")), None, question, need="labels"
    )
    gold = labelled_in(rows, question, asked["principal"] or None)
    limits.check_limit(rows.name, len(gold.answers), MAX_PAPER_ITEMS, "items for these tables")
    return gold, rows.notices
