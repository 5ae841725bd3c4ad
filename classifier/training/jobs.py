"""Deciding when to retrain, label the corpus or look for precedents, and the job that trains.

The deciding runs in the light worker, so this module imports no model.
"""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.fields import BigIntegerField
from django.db.models.functions import Cast
from django.utils import timezone

from annotation import clock
from annotation.answers.values import uncertain_value_ids
from annotation.codebook import Question
from annotation.db.locks import locked
from annotation.jobs.due import want
from annotation.models import Assignment, Gold, Item, Job, Member, Project
from annotation.team.set_aside import answers_set_aside
from classifier.models import Intake, ModelOptions, Prediction, Predictor
from classifier.predictions import prediction_rows
from classifier.raters.questions import with_id
from classifier.thorough import stored_files, tunings
from classifier.thorough.fallback import fall_back
from classifier.training.examples import every_item, learnable_gold
from goldstandard.models import Precedent

# To retrain, gold must have changed by this share and this many items; or at all, after the wait.
GROWTH, LEAST_CHANGES, LONGEST_WAIT = 0.1, 5, timedelta(minutes=30)
# A version that is still labelling the corpus gives way only to a much better informed one.
GROWTH_WHILE_LABELLING = 0.5
NEW_DISPUTES_FOR_PRECEDENTS = 0.1
# One labelling job takes a block of this many item ids, or the front: the items served next.
BLOCK_SIZE = 25_000
FRONT_SIZE = 2_000
# A thorough version labels this many in one run, and then lets other jobs have a turn.
THOROUGH_TURN = 2_000


def items_job(job: Job) -> None:
    """Count the predictions again and mark the end of the load, after items came or went."""
    project = job.project
    assert project
    for model in project.predictors.filter(ready=True, prediction_count__gt=0).only("id"):
        prediction_rows.recount(model)
    with locked(project):
        last = project.stored_items.filter(pk=project.last_item_id, intake=None)
        Intake.objects.bulk_create(
            Intake(project=project, last_item=item) for item in last.only("id")
        )
        want(project, "watch_models")


def watch_job(job: Job) -> None:
    """Ask for the training, labelling and precedents that are due. One job serves all questions."""
    project = job.project
    assert project
    fall_back(project)
    stored_files.erase_unused(project)
    tunings.open_due(project)
    tunings.resume_stalled(project)
    if due_for_training(project):
        with transaction.atomic():
            want(project, "train")
        return
    active = [options.active for options in ModelOptions.of_each(project) if options.active]
    if not is_labelling(project):
        want_labelling(project, active)
    if any(one.example_count and _precedents_are_due(project, one.asked) for one in active):
        with transaction.atomic():
            want(project, "precedents")


def due_for_training(project: Project) -> list[Question]:
    """Return the questions whose gold or codebook has moved on from their latest version."""
    return [options.asked for options in ModelOptions.of_each(project) if _is_due(project, options)]


def _is_due(project: Project, options: ModelOptions) -> bool:
    if not project.item_count or not options.retrain:
        return False
    own = project.predictors.filter(question=options.question, ready=True, number__gt=0, encoder="")
    latest = own.order_by("number").last()
    if latest is None or not latest.stored or latest.codebook_version != project.version:
        return True
    # With none in use, it was dropped with deleted items, and the latest had been passed over.
    if options.active is None or is_discredited(project, options.active):
        return True
    gold = learnable_gold(project, options.asked)
    same = Gold.objects.filter(item=OuterRef("item"), value=OuterRef("value"))
    unchanged = latest.examples.filter(Exists(same)).count()
    changes = max(gold.count(), latest.example_count) - unchanged
    if is_labelling(project):
        return changes >= max(LEAST_CHANGES, GROWTH_WHILE_LABELLING * latest.example_count)
    waited = not clock.is_recent(latest.created_at, LONGEST_WAIT)
    return changes >= (1 if waited else max(LEAST_CHANGES, GROWTH * latest.example_count))


def is_discredited(project: Project, version: Predictor) -> bool:
    """Tell whether it must give way to a new version, however well that one scores."""
    return _learnt_what_is_no_label(project, version) or _learnt_from_set_aside(project, version)


def _learnt_from_set_aside(project: Project, version: Predictor) -> bool:
    """Tell whether it learnt from gold that went when someone's answers were set aside."""
    theirs = answers_set_aside(project).values("item")
    same = Gold.objects.filter(item=OuterRef("item"), value=OuterRef("value"))
    return version.examples.filter(~Exists(same), item__in=theirs).exists()


def _learnt_what_is_no_label(project: Project, version: Predictor) -> bool:
    """Tell whether it learnt from gold that now reads as "cannot tell" or as valence unknown."""
    uncertain = uncertain_value_ids(project, version.asked)
    now = Gold.objects.filter(item=OuterRef("item"), value__in=uncertain)
    return version.examples.filter(Q(value__in=uncertain) | Exists(now)).exists()


def is_labelling(project: Project) -> bool:
    return project.jobs.filter(kind="label", wanted__gt=F("done")).exists()


def want_labelling(project: Project, versions: Sequence[Predictor]) -> None:
    """Ask for the jobs that give these versions the predictions that they lack."""
    lacking = {version: unlabelled_blocks(project, version) for version in versions}
    blocks = sorted({block for own in lacking.values() for block in own})
    nearly_due = any(
        unlabelled_front(project, version, FRONT_SIZE // 4)
        for version, own in lacking.items()
        if not version.whole_corpus or len(own) > 1
    )
    with transaction.atomic():
        if nearly_due:
            want(project, "label")
        for block in blocks:
            want(project, "label", block=block)


def one_turn(job: Job, version: Predictor, item_ids: list[int]) -> list[int]:
    """Return the items that a labelling job takes now, and ask for it again if any are left."""
    if not version.is_thorough or len(item_ids) <= THOROUGH_TURN:
        return item_ids
    with transaction.atomic():
        want(job.project, job.kind, **job.arguments)
    return item_ids[:THOROUGH_TURN]


def unlabelled_blocks(project: Project, version: Predictor) -> list[int]:
    if not version.whole_corpus or version.prediction_count >= project.item_count:
        return []
    block = Cast(F("id") / BLOCK_SIZE, BigIntegerField())
    lacking = unlabelled(project, version).annotate(block=block)
    return sorted(lacking.values_list("block", flat=True).distinct())


def unlabelled(project: Project, version: Predictor) -> QuerySet[Item]:
    return every_item(project).filter(~_has_prediction(version))


def unlabelled_front(project: Project, version: Predictor, size: int = FRONT_SIZE) -> list[int]:
    """Return those without a prediction among the next `size` items of anyone who annotates."""
    working = project.members.filter(annotates=True, status=Member.Status.ACTIVE)
    cursors = {0, *working.order_by("-answered").values_list("cursor", flat=True)[:20]}
    free = Item.objects.filter(project=project, vacancies__gt=0).order_by("rank")
    listed = free.annotate(labelled=_has_prediction(version)).values_list("id", "labelled")
    ahead = {row for cursor in cursors for row in listed.filter(rank__gte=cursor)[:size]}
    return sorted(id for id, labelled in ahead if not labelled and id <= project.last_item_id)


def _precedents_are_due(project: Project, question: Question) -> bool:
    """Tell whether a tenth of the disputes have come since precedents were last looked for."""
    disputes = project.golds.filter(question=question.id, state=Item.State.DISPUTED)
    found = Precedent.objects.filter(item=OuterRef("item"), question=question.id)
    lacking = disputes.filter(~Exists(found))
    last_run = project.jobs.filter(kind="precedents").values_list("started_at", flat=True).first()
    if last_run and last_run <= timezone.now():
        answers = Assignment.objects.filter(item=OuterRef("item"), changed_at__gt=last_run)
        lacking = lacking.filter(Exists(answers))
    return lacking.count() >= max(1, NEW_DISPUTES_FOR_PRECEDENTS * disputes.count())


def _has_prediction(version: Predictor) -> Exists:
    return Exists(Prediction.objects.filter(predictor=version, item=OuterRef("pk")))


def train_job(job: Job, *, asked: bool = False, question: int | None = None) -> None:
    """Train what is due or, if someone asked, the question with this id or else all."""
    project = job.project
    assert project
    # The run before this one may have taken in the changes that made it due.
    questions = with_id(project.codebook, question) if asked else due_for_training(project)
    if project.item_count and questions:
        from classifier.training.new_version import train_project

        # A thorough version labels too slowly to keep other trainings waiting.
        is_slow = project.model_options.filter(active__encoder__gt="").exists()
        label_here = not is_slow and project.item_count * len(questions) <= BLOCK_SIZE
        train_project(
            project, questions, asked=asked, label_here=label_here, progress=job.show_progress
        )
    with transaction.atomic():
        want(project, "watch_models")
