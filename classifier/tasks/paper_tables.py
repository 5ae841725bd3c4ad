"""The first paper's Tables 2, 3 and 4, for a project or an uploaded file. Workers only."""

from collections import defaultdict
from typing import Any

from django.db.models import Exists, OuterRef, Q

from annotation import label_sets
from annotation.codebook import LabelIds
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
    def answer(task: Task) -> dict[str, Any]:
        asked = task.request
        gold, notices = _of_file(task) if asked["file"] else (_of(task.project), [])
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

    tasks.answer_waiting(job, answer)


def _of(project: Project) -> Labelled:
    """Annotators are compared only with gold that was not simply made of their own answers."""
    gold = read_gold(project)
    place = {id: n for n, id in enumerate(gold.item_ids)}
    elsewhere = Q(item__state__in=[State.IMPORTED, State.DECIDED]) | (
        Q(item__state=State.PRINCIPAL) & ~Q(member=project.principal_id)
    )
    own_decision = project.decisions.filter(item=OuterRef("item"), author=OuterRef("member"))
    fair = independent.answers_of(project).filter(elsewhere, ~Exists(own_decision))
    fair = independent.comparable(project, fair)
    answers, meanings = independent.read(project, fair), label_sets.answers(project)
    names = dict(project.members.values_list("id", "name"))
    others: dict[str, dict[int, LabelIds]] = defaultdict(dict)
    for item, member, label_set in zip(
        answers.item.tolist(), answers.member.tolist(), answers.label_set.tolist(), strict=True
    ):
        if item in place:
            others[names[member]][place[item]] = meanings[label_set]
    return Labelled(project.codebook.question(), gold.examples, gold.answers, others)


def _of_file(task: Task) -> tuple[Labelled, list[str]]:
    """The file's gold, and what its reader has to say about it."""
    asked = task.request
    question = None if asked["own_labels"] else task.project.codebook.question()
    rows = read_rows(
        Source(asked["file"], bytes(task.upload or b"")), None, question, need="labels"
    )
    gold = labelled_in(rows, question, asked["principal"] or None)
    limits.check_limit(rows.name, len(gold.answers), MAX_PAPER_ITEMS, "items for these tables")
    return gold, rows.notices
