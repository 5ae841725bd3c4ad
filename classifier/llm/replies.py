"""Storing a version's replies, and keeping its predictions in step with them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet

from annotation.codebook import Value
from annotation.codebook.values import to_key
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.jobs.due import want
from classifier.llm import split
from classifier.llm.item_messages import Asking
from classifier.llm.quotations import MisquotedError
from classifier.llm.reply_parser import parse_reply
from classifier.llm.reply_values import values_today
from classifier.llm.responses import Outcome
from classifier.models import Prediction, Predictor, Prompt, Reply, Run
from classifier.predictions import prediction_rows
from classifier.predictions.prediction_rows import NewPrediction
from classifier.raters import outside
from classifier.training.examples import BATCH

# By question id, the ids of the values that a run has stored so far.
ValueIds = defaultdict[int, dict[Value, int]]

MAX_RAW = 20_000
_FIELDS = [field for field in Reply._meta.concrete_fields if not field.primary_key]


def reply_from(run: Run, asking: Asking, repeat: int, outcome: Outcome) -> Reply:
    """Return the unsaved reply for an outcome. One that is no whole answer is a failure."""
    reply = Reply(
        prompt=run.prompt,
        run=run,
        item_id=asking.item_id,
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
            values, reason = parse_reply(run.prompt.codebook, outcome.content, asking.text)
            reply.answers = {str(id): to_key(value) for id, value in values.items()}
            reply.reason = reason.replace("\0", "")
        except InputError as error:
            is_misquoted = isinstance(error, MisquotedError)
            reply.failure = Reply.Failure.MISQUOTED if is_misquoted else Reply.Failure.BROKEN
            reply.detail = str(error).replace("\0", "")
    return reply


def store(run: Run, replies: Sequence[Reply], value_ids: ValueIds, *, tokens: int) -> None:
    """Store replies with their predictions and the run's counts.

    Annotators' saves wait for the transaction, so all that can be is prepared before it.
    """
    project = run.prompt.project
    made = _predictions(run.prompt, [one for one in replies if one.repeat == 0])
    rows = [
        (
            one,
            [field.get_db_prep_save(getattr(one, field.attname), connection) for field in _FIELDS],
        )
        for one in replies
    ]
    ids = [one.item_id for one in replies]
    columns = [connection.ops.quote_name(field.attname) for field in _FIELDS]
    with locked(project):
        # An item may have been deleted while the model worked.
        alive = sql.rows(f"SELECT id FROM annotation_item WHERE id IN ({sql.marks(ids)})", ids)
        kept = [(one, row) for one, row in rows if (one.item_id,) in alive]
        sql.insert_rows(
            f"classifier_reply ({', '.join(columns)})",
            [row for _, row in kept],
            'ON CONFLICT (prompt_id, "repeat", item_id) DO UPDATE SET '
            + ", ".join(f"{column} = excluded.{column}" for column in columns),
        )
        for model, predictions in made:
            prediction_rows.store_batch(project, model, predictions, value_ids[model.question])
        failed = sum(bool(one.failure) for one, _ in kept)
        sql.execute(
            "UPDATE classifier_run SET answered = answered + %s, failed = failed + %s, "
            "tokens = tokens + %s WHERE id = %s",
            [len(kept) - failed, failed, tokens, run.pk],
        )


def publish(prompt: Prompt) -> None:
    """Give this version's predictions the model's name, and make any that its replies lack.

    They lack some after an admin has deleted them, or another version has had the name.
    """
    answered = prompt.replies.filter(repeat=0, failure="")
    if not answered.exists():
        return
    ids: set[int] = set()
    for model in _predictors(prompt):
        made = Prediction.objects.filter(predictor=model, item=OuterRef("item"))
        lacking = answered.filter(~Exists(made), answers__has_key=str(model.question))
        ids.update(lacking.values_list("id", flat=True))
    for batch in sql.batches(sorted(ids), BATCH):
        found = list(Reply.objects.filter(id__in=sql.listed(batch)).defer("raw"))
        for model, predictions in _predictions(prompt, found):
            prediction_rows.store(prompt.project, model, predictions)


def announce(prompt: Prompt) -> None:
    """Wake the jobs that rest on the version's predictions."""
    for model in prompt.predictors.filter(stored=True):
        prediction_rows.recount(model)
        with locked(prompt.project):
            outside.note_changed(prompt.project, model)
    # The estimate of a run rests on replies, also on those that make no prediction.
    with locked(prompt.project):
        want(prompt.project, "watch_models")


def displaced_by(prompt: Prompt) -> Prompt | None:
    """Return the version, past its tuning, that loses the model's name once this one is run."""
    beyond_tuning = [Run.Part.VALIDATION, Run.Part.ALL]
    return _name_holders(prompt).filter(runs__part__in=beyond_tuning).first()


def _predictions(
    prompt: Prompt, replies: Iterable[Reply]
) -> list[tuple[Predictor, list[NewPrediction]]]:
    """Return the replies' labels, as predictions for each of the version's predictors.

    The sealed part's reasons stay behind, so that no page or export of predictions has them.
    """
    project, answered = prompt.project, [one for one in replies if not one.failure]
    if not answered:
        return []
    items = project.stored_items.filter(id__in=sql.listed([one.item_id for one in answered]))
    sealed = set(items.filter(split.in_sealed(project)).values_list("id", flat=True))
    rows = defaultdict(list)
    for reply in answered:
        for id, value in values_today(prompt, reply.answers).items():
            if isinstance(value, tuple):
                reason = "" if reply.item_id in sealed else reply.reason
                rows[id].append(NewPrediction(reply.item_id, value, reason=reason))
    return [(model, rows[model.question]) for model in _predictors(prompt) if rows[model.question]]


def _predictors(prompt: Prompt) -> list[Predictor]:
    """Return the version's predictors, which are made or given the model's name if need be."""
    project = prompt.project
    questions = [one for one in project.codebook.with_labels if one.id in prompt.codebook.by_id]
    own = prompt.predictors.filter(stored=True, question__in=[one.id for one in questions])
    found = list(own.filter(name=prompt.name))
    if len(found) < len(questions):
        with locked(project):
            _take_name(prompt)
            found = [
                outside.model_named(project, one, prompt.name, language_model=True)
                for one in questions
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
    for earlier in _name_holders(prompt):
        its_own = earlier.predictors.filter(stored=True)
        suggests = project.model_options.filter(outside_source__in=its_own).exists()
        if suggests or earlier.runs.exclude(part=Run.Part.TUNING).exists():
            its_own.update(name=str(earlier))
        else:
            its_own.update(stored=False, ready=False)
            want(project, "compare")
    prompt.predictors.filter(stored=True).update(name=prompt.name)


def _name_holders(prompt: Prompt) -> QuerySet[Prompt]:
    """Select any other version whose predictors have the model's name."""
    project = prompt.project
    holders = project.predictors.filter(number=None, stored=True, name=prompt.name)
    return project.prompts.filter(predictors__in=holders).exclude(pk=prompt.pk).distinct()
