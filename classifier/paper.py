"""The first paper's Tables 2, 3 and 4, for a project or an uploaded file. Workers only."""

from collections import defaultdict
from typing import Any

from django.db.models import Exists, OuterRef, Q

from annotation import label_sets
from annotation.codebook import Codebook, LabelIds
from annotation.errors import InputError
from annotation.formats import Source, code_answers, limits, read_rows
from annotation.models import Item, Job, Project
from classifier import independent, tasks
from classifier.asking import MAX_PAPER_ITEMS
from classifier.examples import read_gold
from classifier.learn import Example
from classifier.learn.paper import Variant
from classifier.learn.paper_tables import tables
from classifier.models import Task

State = Item.State
Others = dict[str, dict[int, LabelIds]]
Study = tuple[Codebook, list[Example], list[LabelIds], Others]


def paper_job(job: Job) -> None:
    def answer(task: Task) -> dict[str, Any]:
        asked = task.request
        codebook, examples, answers, others = _of_file(task) if asked["file"] else _of(task.project)
        found = tables(
            codebook,
            examples,
            answers,
            others,
            variant=Variant(asked["k"], asked["weighting"], asked["train"]),
            progress=lambda step, share: job.show_progress(share, step),
        )
        del found["scores"]
        # PostgreSQL does not keep the order of keys.
        return found | {"items": len(examples), "labels": list(found["table4"][0]["counts"])}

    tasks.answer_waiting(job, answer)


def _of(project: Project) -> Study:
    """Annotators are compared only with gold that was not simply made of their own answers."""
    gold = read_gold(project)
    place = {id: n for n, id in enumerate(gold.item_ids)}
    elsewhere = Q(item__state__in=[State.IMPORTED, State.DECIDED]) | (
        Q(item__state=State.PRINCIPAL) & ~Q(member=project.principal_id)
    )
    own_decision = project.decisions.filter(item=OuterRef("item"), author=OuterRef("member"))
    fair = independent.answers_of(project).filter(elsewhere, ~Exists(own_decision))
    answers, meanings = independent.read(project, fair), label_sets.answers(project)
    names = dict(project.members.values_list("id", "name"))
    others: Others = defaultdict(dict)
    for item, member, label_set in zip(
        answers.item.tolist(), answers.member.tolist(), answers.label_set.tolist(), strict=True
    ):
        if item in place:
            others[names[member]][place[item]] = meanings[label_set]
    return project.codebook, gold.examples, gold.answers, others


def _of_file(task: Task) -> Study:
    """In a file of answers, the annotator with the most is the principal, as in the paper."""
    codebook = None if task.request["own_labels"] else task.project.codebook
    source = Source(task.request["file"], bytes(task.upload or b""))
    rows = read_rows(source, None, codebook, need="labels")
    if rows.text is None:
        raise InputError(f'{rows.name} has no column of texts: name one "text".')
    coded = code_answers(rows, codebook)
    by_rater: list[dict[int, tuple[int, LabelIds]]] = [{} for _ in coded.annotators]
    for item, rater, label_set, row in zip(
        coded.item, coded.annotator, coded.label_set, coded.row, strict=True
    ):
        by_rater[rater][item] = row, coded.label_sets[label_set]
    gold = max(by_rater, key=len)
    limits.check_limit(rows.name, len(gold), MAX_PAPER_ITEMS, "items for these tables")
    columns = (rows.text, rows.target, rows.document)
    examples = [
        Example(*("" if column is None else column[row] for column in columns))
        for row, _ in gold.values()
    ]
    others = {
        name: {n: given[item][1] for n, item in enumerate(gold) if item in given}
        for name, given in zip(coded.annotators, by_rater, strict=True)
        if given is not gold
    }
    return coded.codebook, examples, [answer for _, answer in gold.values()], others
