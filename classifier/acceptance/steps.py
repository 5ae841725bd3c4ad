"""Accepting a model's surest labels, and undoing that.

An acceptance's status says which step is due. A small step is taken at once, a large one by a job.
"""

from django.db.models import QuerySet

from annotation import audit
from annotation.answers.gold import batch_size
from annotation.answers.model_labels import (
    count_standing,
    model_labels_of,
    remove_model_labels,
    store_model_labels,
)
from annotation.codebook import Question
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.jobs.due import want_if_large
from annotation.models import Job, Member, Project
from annotation.words import counted
from classifier.acceptance.bounds import Cut
from classifier.acceptance.candidates import is_left_to_anyone, usable_predictions
from classifier.acceptance.curves import Curve, percent_up
from classifier.acceptance.sample import read_sample
from classifier.models import Acceptance
from classifier.raters.versions import full_name

Status = Acceptance.Status


def acceptance_of(project: Project, question: Question) -> Acceptance | None:
    return project.acceptances.filter(question=question.id).select_related("author").first()


def accept(
    curve: Curve,
    cut: Cut,
    *,
    by: Member | None,
    replaces: int | None = None,
    wait: bool = False,
) -> Acceptance:
    """Let the labels at or above the cut stand, in place of the question's earlier model labels.

    `replaces` is the id of the acceptance that the person knows of, or 0 for none. With None, any
    is replaced. With `wait`, nothing is left to a worker.
    """
    model = curve.model
    project, question = model.project, model.asked
    with locked(project):
        _check_known(acceptance_of(project, question), replaces)
        project.acceptances.filter(question=question.id).delete()
        made = project.acceptances.create(
            question=question.id,
            status=Status.ACCEPTING,
            author=by,
            predictor=model,
            model=model.name,
            second_opinion=curve.other,
            cut=cut._asdict(),
            on_imported=curve.imported,
        )
        promise = f"with an error of at most {percent_up(cut.bound)}%"
        detail = f'Accepted labels of "{full_name(model)}" from {cut.threshold:g} up, {promise}.'
        audit.record(project, "models", detail, by=by)
        size = (cut.accepted + count_standing(project, question)) * len(project.codebook.in_use)
        is_left = not wait and want_if_large(
            project, "accept", size, acceptance_id=made.pk, newest=curve.newest
        )
    if not is_left:
        _advance(made, curve.newest)
    return made


def undo(
    project: Project,
    question: Question,
    *,
    by: Member | None,
    replaces: int | None = None,
    wait: bool = False,
) -> int:
    """Hand all the question's model-labelled items back to people, and return their number.

    `replaces` and `wait` are as for `accept`.
    """
    with locked(project):
        known, count = acceptance_of(project, question), count_standing(project, question)
        if not (known or count):
            raise InputError("No labels of a model are accepted, so there is nothing to undo.")
        _check_known(known, replaces)
        undoing, _ = project.acceptances.update_or_create(
            question=question.id, defaults={"status": Status.UNDOING, "author": by}
        )
        of = "" if project.codebook.is_plain else f" for {question.name}"
        audit.record(project, "models", f"Undid {counted(count, 'model label')}{of}.", by=by)
        size = count * len(project.codebook.in_use)
        is_left = not wait and want_if_large(project, "accept", size, acceptance_id=undoing.pk)
    if not is_left:
        _advance(undoing, 0)
    return count


def advance_job(job: Job, *, acceptance_id: int, newest: int = 0) -> None:
    assert job.project
    for acceptance in job.project.acceptances.filter(pk=acceptance_id):
        _advance(acceptance, newest)


def _check_known(standing: Acceptance | None, known_id: int | None) -> None:
    if standing and known_id not in (None, standing.pk):
        raise ConflictError(
            "Nothing was changed: labels have been accepted for this question, and this would "
            "have replaced them. Look at them first.",
            field="replaces",
        )


def _advance(acceptance: Acceptance, newest: int) -> None:
    project = acceptance.project
    question = project.codebook.by_id[acceptance.question]
    if not acceptance.is_busy:
        return
    remove_model_labels(project, model_labels_of(project, question))
    if acceptance.status == Status.ACCEPTING:
        _store_labels(acceptance, newest)
    with locked(project):
        if acceptance.status == Status.UNDOING:
            _unchanged(acceptance).delete()
        elif _unchanged(acceptance).update(status=Status.ACCEPTED):
            acceptance.status = Status.ACCEPTED


def _store_labels(acceptance: Acceptance, newest: int) -> None:
    """Store the labels that the curve counted. A prediction that came since has a higher id."""
    project, model, other = acceptance.project, acceptance.predictor, acceptance.second_opinion
    if model is None:
        return
    assert acceptance.cut
    sure = usable_predictions(model, other).filter(
        is_left_to_anyone(project, model.asked),
        id__lte=newest,
        sureness__gte=acceptance.cut["threshold"],
    )
    unreached = read_sample(model, other, imported=acceptance.on_imported).unreached
    found = sorted(sure.exclude(unreached).values_list("item", "value"))
    for batch in sql.batches(found, batch_size(project)):
        with locked(project):
            if not _unchanged(acceptance).exists():
                return
            ids = sql.listed([id for id, _ in batch])
            alive = set(project.stored_items.filter(id__in=ids).values_list("id", flat=True))
            values = {id: value for id, value in batch if id in alive}
            store_model_labels(project, model.question, values, model=model.name)


def _unchanged(acceptance: Acceptance) -> QuerySet[Acceptance]:
    """Select it, unless somebody has undone or replaced it meanwhile."""
    return Acceptance.objects.filter(pk=acceptance.pk, status=acceptance.status)
