"""Storing a version's replies, and keeping its predictions in step with them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Exists, F, OuterRef

from annotation.codebook.values import to_key
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.jobs.due import want
from classifier.llm import split
from classifier.llm.quotations import MisquotedError
from classifier.llm.reply_parser import parse_reply
from classifier.llm.reply_values import values_today
from classifier.llm.responses import Outcome
from classifier.models import Prediction, Predictor, Prompt, Reply, Run
from classifier.predictions import prediction_rows
from classifier.predictions.prediction_rows import NewPrediction
from classifier.raters import outside
from classifier.training.examples import BATCH

MAX_RAW = 20_000


def reply_from(run: Run, outcome: Outcome, *, item_id: int, repeat: int, text: str) -> Reply:
    """Return the unsaved reply for an outcome. One that is no whole answer is a failure."""
    reply = Reply(
        prompt=run.prompt,
        run=run,
        item_id=item_id,
        repeat=repeat,
        failure=outcome.failure,
        detail=outcome.detail,
        raw=outcome.content[:MAX_RAW],
        model=outcome.model,
        system_fingerprint=outcome.system_fingerprint,
        prompt_tokens=outcome.prompt_tokens,
        reply_tokens=outcome.reply_tokens,
    )
    if not outcome.failure:
        try:
            values, reason = parse_reply(run.prompt.codebook, outcome.content, text)
            reply.answers = {str(id): to_key(value) for id, value in values.items()}
            reply.reason = reason.replace("\0", "")
        except InputError as error:
            is_misquoted = isinstance(error, MisquotedError)
            reply.failure = Reply.Failure.MISQUOTED if is_misquoted else Reply.Failure.BROKEN
            reply.detail = str(error).replace("\0", "")
    return reply


def store(run: Run, replies: Sequence[Reply], *, tokens: int) -> None:
    """Store replies with their predictions and the run's counts, in one short transaction."""
    prompt, project = run.prompt, run.prompt.project
    ids = sql.listed([one.item_id for one in replies])
    with locked(project):
        # An item may have been deleted while the model worked.
        alive = set(project.stored_items.filter(id__in=ids).values_list("id", flat=True))
        kept = [one for one in replies if one.item_id in alive]
        renewed = [one.name for one in Reply._meta.concrete_fields if not one.primary_key]
        Reply.objects.bulk_create(
            kept,
            update_conflicts=True,
            unique_fields=["prompt", "repeat", "item"],
            update_fields=renewed,
        )
        _predict(prompt, [one for one in kept if one.repeat == 0])
        failed = sum(bool(one.failure) for one in kept)
        Run.objects.filter(pk=run.pk).update(
            answered=F("answered") + len(kept) - failed,
            failed=F("failed") + failed,
            tokens=F("tokens") + tokens,
        )


def publish(prompt: Prompt) -> None:
    """Give this version's predictions the model's name, and make any that its replies lack.

    They lack some after an admin has deleted them, or another version has had the name.
    """
    answered = prompt.replies.filter(repeat=0, failure="")
    if not answered.exists():
        return
    with locked(prompt.project):
        models = _predictors(prompt)
    ids: set[int] = set()
    for model in models:
        made = Prediction.objects.filter(predictor=model, item=OuterRef("item"))
        lacking = answered.filter(~Exists(made), answers__has_key=str(model.question))
        ids.update(lacking.values_list("id", flat=True))
    for batch in sql.batches(sorted(ids), BATCH):
        found = list(Reply.objects.filter(id__in=sql.listed(batch)).defer("raw"))
        with locked(prompt.project):
            _predict(prompt, found)


def announce(prompt: Prompt) -> None:
    """Wake the jobs that rest on the version's predictions."""
    for model in prompt.predictors.filter(stored=True):
        prediction_rows.recount(model)
        with locked(prompt.project):
            outside.note_changed(prompt.project, model)


def _predict(prompt: Prompt, replies: Iterable[Reply]) -> None:
    """Store the replies' labels as predictions. The caller holds the project's lock.

    The sealed part's reasons stay behind, so that no page or export of predictions has them.
    """
    project, answered = prompt.project, [one for one in replies if not one.failure]
    if not answered:
        return
    items = project.stored_items.filter(id__in=sql.listed([one.item_id for one in answered]))
    sealed = set(items.filter(split.in_sealed(project)).values_list("id", flat=True))
    rows = defaultdict(list)
    for reply in answered:
        for id, value in values_today(prompt, reply.answers).items():
            if isinstance(value, tuple):
                reason = "" if reply.item_id in sealed else reply.reason
                rows[id].append(NewPrediction(reply.item_id, value, reason=reason))
    for model in _predictors(prompt):
        if rows[model.question]:
            prediction_rows.store_batch(project, model, rows[model.question], {})


def _predictors(prompt: Prompt) -> list[Predictor]:
    """Return the version's predictors, under the model's name. The caller holds the lock."""
    project = prompt.project
    questions = [one for one in project.codebook.with_labels if one.id in prompt.codebook.by_id]
    own = prompt.predictors.filter(stored=True, question__in=[one.id for one in questions])
    found = list(own.filter(name=prompt.name))
    if len(found) < len(questions):
        _take_name(prompt)
        found = [
            outside.model_named(project, one, prompt.name, language_model=True) for one in questions
        ]
        prompt.predictors.add(*found)
        own.update(ready=True)
    for model in found:
        model.project = project
    return found


def _take_name(prompt: Prompt) -> None:
    """Call the predictors of the version that had the name after that version, or drop them.

    Those of a version that was only tuned are dropped. Its replies stay, and can make them again.
    """
    project = prompt.project
    outside.check_names(project, [prompt.name], language_model=True)
    holders = project.predictors.filter(number=None, stored=True, name=prompt.name)
    for earlier in project.prompts.filter(predictors__in=holders).exclude(pk=prompt.pk).distinct():
        its_own = earlier.predictors.filter(stored=True)
        suggests = project.model_options.filter(outside_source__in=its_own).exists()
        if suggests or earlier.runs.exclude(part=Run.Part.TUNING).exists():
            its_own.update(name=str(earlier))
        else:
            its_own.update(stored=False, ready=False)
            want(project, "compare")
    prompt.predictors.filter(stored=True).update(name=prompt.name)
