"""Finding the gold that a new version of the codebook puts in doubt."""

from collections.abc import Iterator
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.answers.gold import BATCH
from annotation.answers.reader import gold_of
from annotation.answers.values import stored_labels
from annotation.codebook import Node, Question, fold
from annotation.codebook.question import category_id, label_id
from annotation.db import sql
from annotation.db.purge import purge
from annotation.models import Answer, Job, Project
from goldstandard.models import Curation, Suspect
from goldstandard.queues.hints import limit_to_existing

Reason = Suspect.Reason
# Gold with a retired label is certainly wrong. Most gold outlives a change of wording.
SCORES = {Reason.RETIRED: 1.0, Reason.UNMERGED: 0.3, Reason.REDEFINED: 0.1}


def check_job(job: Job) -> None:
    assert job.project
    project = job.project
    published = dict(project.versions.values_list("number", "created_at"))
    for number in range(Curation.of(project).checked_version + 1, project.version + 1):
        _check_version(project, number, published)
        Curation.objects.update_or_create(project=project, defaults={"checked_version": number})

    old = limit_to_existing(project.suspects.filter(reason=Reason.RETIRED))
    for question in project.codebook.with_labels:
        retired = {
            label.node.id: f"“{label.node.name}” can no longer be chosen."
            for label in question.labels
            if label.node.retired
        }
        notes = _note_values(project, question, retired)
        _flag(project, question, Reason.RETIRED, notes, Q(), at=timezone.now())
    purge(old)


def _check_version(project: Project, number: int, published: dict[int, datetime]) -> None:
    # A run that was killed may have stored some.
    project.suspects.filter(
        reason__in=[Reason.UNMERGED, Reason.REDEFINED], created_at=published[number]
    ).delete()
    old, current = project.codebook_at(number - 1).by_id, project.codebook.by_id
    for new in project.codebook_at(number).in_use:
        if new.id in old and new.id in current and new.kind != "text":
            _check_question(project, old[new.id], new, number, published)


def _check_question(
    project: Project, old: Question, new: Question, number: int, published: dict[int, datetime]
) -> None:
    question, at = project.codebook.by_id[new.id], published[number]
    before = Q(item__labelled_at__lt=at) & ~Q(decided_at__gt=at)
    if _is_reworded(old, new):
        note = f"The question “{new.name}” was reworded in version {number}."
        values = project.values.filter(question=new.id).values_list("id", flat=True)
        notes = dict.fromkeys(values, note)
    else:
        redefined = {
            leaf: f"“{node.name}” was defined anew in version {number}."
            for node in _find_redefined(old, new)
            for leaf in _leaves(node)
        }
        notes = _note_values(project, question, redefined)
    _flag(project, question, Reason.REDEFINED, notes, before, at=at)

    for id, node in new.categories.items():
        if node.merged_into or not _is_merged(old, id):
            continue
        first = number - 1
        while first > 1 and _is_merged(project.codebook_at(first - 1).by_id.get(new.id), id):
            first -= 1
        # While it was merged, whoever meant it could only choose the label that it was part of.
        answers = Answer.objects.filter(
            assignment__item=OuterRef("item"), question=new.id, changed_at__gt=published[first]
        )
        meanwhile = Q(decided_at__gt=published[first]) | Q(Exists(answers), decided_at=None)
        host = old.label(label_id(id, None)).node
        note = f"“{node.name}” was part of “{host.name}” when this became gold."
        notes = _note_values(project, question, {host.id: note})
        _flag(project, question, Reason.UNMERGED, notes, before & meanwhile, at=at)


def _is_reworded(old: Question, new: Question) -> bool:
    """Whether its prompt or help says something else now. Writing one for the first time is not."""
    pairs = ((old.prompt, new.prompt), (old.help, new.help))
    return any(was and fold(was) != fold(now) for was, now in pairs)


def _is_merged(question: Question | None, id: int) -> bool:
    node = question.categories.get(id) if question else None
    return node is not None and node.merged_into is not None


def _find_redefined(old: Question, new: Question) -> Iterator[Node]:
    earlier = {node.id: node for _, node in old.walk()}
    for _, node in new.walk():
        was = earlier.get(node.id, node)
        if fold(was.definition) != fold(node.definition):
            yield node


def _leaves(node: Node) -> list[int]:
    return [leaf for child in node.children for leaf in _leaves(child)] or [node.id]


def _note_values(project: Project, question: Question, notes: dict[int, str]) -> dict[int, str]:
    """Turn sentences by category id into sentences by the id of each value with such a category."""
    return {
        id: " ".join(dict.fromkeys(found))
        for id, labels in (stored_labels(project, question) if notes else {}).items()
        if (found := [notes[node] for node in map(category_id, labels) if node in notes])
    }


def _flag(
    project: Project,
    question: Question,
    reason: Suspect.Reason,
    notes: dict[int, str],
    which: Q,
    *,
    at: datetime,
) -> None:
    """Flag the question's gold whose value `notes` has a sentence for."""
    golds = gold_of(project, question).filter(which, value__in=notes)
    items = list(golds.order_by("item").values_list("item", "value"))
    for batch in sql.batches(items, BATCH):
        with transaction.atomic():
            Suspect.objects.bulk_create(
                Suspect(
                    project=project,
                    item_id=id,
                    question=question.id,
                    reason=reason,
                    score=SCORES[reason],
                    gold_id=gold_id,
                    note=notes[gold_id],
                    created_at=at,
                )
                for id, gold_id in batch
            )
