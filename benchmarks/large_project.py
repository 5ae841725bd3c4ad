"""A made-up project of any size, in mid-study. Its rows are written directly, which is quick.

A tenth of the items have two or three simulated answers, and one annotator is far ahead.
Half of the disputes are decided, there are two releases, and a model has labelled every item.
"""

import datetime
import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.db.models import QuerySet

from annotation import label_sets
from annotation.answers.gold import settle_all
from annotation.codebook.spec import builtin_codebook
from annotation.db import sql
from annotation.db.locks import locked
from annotation.items import blind, order
from annotation.items.additions import publishing
from annotation.jobs.runner import catch_up
from annotation.models import Document, Item, Job, Member, Project
from annotation.projects.lifecycle import create_project
from annotation.team.headcount import recount_team
from benchmarks.texts import sentences
from classifier.raters import versions
from goldstandard.bulk import steps
from goldstandard.releases import freeze
from tests.factories import api_client, make_member

ANSWERED, AHEAD = 0.1, 0.04
_DIFFERENT_TEXTS = 20_000
# These need the weights of a model that was really trained.
_MODEL_JOBS = ("train", "label", "precedents", "forward_test", "texts", "paper")


def build(count: int, slug: str) -> Project:
    project = create_project(slug=slug, codebook=builtin_codebook("headlines"))
    admin = make_member(project, "admin", "admin")
    make_member(project, "curator", "curator")
    team = [
        "ahead",
        "second",
        "third",
        "newcomer",
        *(f"idle{n}" for n in range(min(count // 80, 10))),
    ]
    ahead, second, third, *_ = (make_member(project, name) for name in team)
    sets = [label_sets.store(project, (label.id,)) for label in project.codebook.question().labels]
    _add_items(project, count)
    _answer(ahead, round(count * (ANSWERED + AHEAD)), sets, differing=0)
    _answer(second, round(count * ANSWERED), sets, differing=5)
    _answer(third, round(count * ANSWERED / 2), sets, differing=0)
    with locked(project):
        recount_team(project)
    settle_all(project, list(ahead.assignments.values_list("item", flat=True)))
    _curate(admin)
    _add_model(project, sets)
    if connection.vendor == "postgresql":
        # As autovacuum would have by now.
        sql.execute("ANALYZE" if connection.in_atomic_block else "VACUUM ANALYZE")
    document = SimpleUploadedFile("speech.txt", b"One sentence. And another.")
    api_client(admin).post(
        f"/api/v1/projects/{slug}/loads/",
        {"files": [document], "preview": True},
        format="multipart",
        HTTP_HOST="localhost",
    )
    catch_up(runnable_jobs())
    return project


def runnable_jobs() -> QuerySet[Job]:
    return Job.objects.exclude(kind__in=_MODEL_JOBS)


def _add_items(project: Project, count: int) -> None:
    length, texts = max(2, min(100, count // 20)), sentences(min(count, _DIFFERENT_TEXTS))
    documents = Document.objects.bulk_create(
        Document(project=project, name=f"Report {n}") for n in range(-(-count // length))
    )
    starts = [order.rank(project, document.name, 0) for document in documents]
    first_day, share = datetime.date(2020, 1, 1), project.blind_share
    days = [
        str(first_day + datetime.timedelta(n * 1_000 // len(starts))) for n in range(len(starts))
    ]
    desks = [json.dumps({"desk": f"Desk {n}"}) for n in range(7)]

    def row(number: int) -> tuple[object, ...]:
        at, position = divmod(number, length)
        text = f"{texts[number % len(texts)]} ({number})"
        draw = blind.fingerprint(project, str(number))
        return (
            *(project.pk, str(number), text, days[at], desks[number % 7], documents[at].pk),
            *(position, draw, blind.is_blind(draw, share), share, starts[at] + position, 2),
        )

    columns = "project_id key text date metadata document_id position fingerprint blind chance"
    with transaction.atomic():
        for numbers in sql.batches(range(count), 50_000):
            sql.insert_many(Item, [*columns.split(), "rank", "vacancies"], [*map(row, numbers)])
    with publishing(project):
        pass


def _label(sets: list[int], *, differing: int) -> str:
    """SQL for a label set of the item `i`. It is the commonest for `differing` items in ten."""
    usual = f"(i.id %% 3) * (i.id %% 7) * (i.id / 1000 %% 11 + 1) %% {len(sets)}"
    return f"{sets[0]} + CASE WHEN i.id %% 10 < {differing} THEN 0 ELSE {usual} END"


def _answer(member: Member, count: int, sets: list[int], *, differing: int) -> None:
    """The member answers the items that are served first."""
    label, now = _label(sets, differing=differing), sql.now()
    sql.execute(
        "INSERT INTO annotation_assignment (item_id, member_id, status, label_set_id, measured_id, "
        "seconds, served_at, answered_at, changed_at) "
        f"SELECT i.id, %s, 'answered', {label}, {label}, 3 + i.id %% 9, %s, %s, %s "
        'FROM annotation_item i WHERE project_id = %s AND vacancies > 0 ORDER BY "rank" LIMIT %s',
        [member.pk, now, now, now, member.project_id, count],
    )
    sql.execute(
        "INSERT INTO annotation_revision (assignment_id, member_id, label_set_id, version, "
        "seconds, created_at) SELECT id, member_id, label_set_id, 1, seconds, answered_at "
        "FROM annotation_assignment WHERE member_id = %s",
        [member.pk],
    )
    member.answered, member.annotates = count, True
    member.save(update_fields=["answered", "annotates"])


def _curate(admin: Member) -> None:
    project, jobs = admin.project, Job.objects.filter(kind__in=["bulk", "release"])
    project.refresh_from_db()
    freeze.create_release(admin, name="Agreed")
    steps.propose(admin, method="dawid_skene")
    batch = steps.propose(admin, method="majority")
    catch_up(jobs)
    steps.accept(admin, batch, threshold=0)
    catch_up(jobs)
    freeze.create_release(admin, name="Adjudicated")
    catch_up(jobs)


def _add_model(project: Project, sets: list[int]) -> None:
    version = project.predictors.create(
        number=1, name="Intercoder v1", ready=True, prediction_count=project.item_count
    )
    items = f"FROM annotation_item i WHERE project_id = {project.pk}"
    version.example_count = sql.execute(
        "INSERT INTO classifier_trainingexample (predictor_id, position, item_id, label_set_id) "
        f"SELECT %s, ROW_NUMBER() OVER (ORDER BY id) - 1, id, gold_id {items} "
        "AND gold_id IS NOT NULL",
        [version.pk],
    )
    version.save()
    guess = f"{_label(sets, differing=2)}, i.fingerprint %% 10000 / 10000.0"
    sql.execute(
        "INSERT INTO classifier_prediction (predictor_id, item_id, label_set_id, confidence, "
        f"neighbours) SELECT %s, id, {guess}, '0,1,2' {items} ORDER BY id",
        [version.pk],
    )
    sql.execute(
        "INSERT INTO annotation_suggestion (item_id, label_set_id, confidence, source, examples) "
        f"SELECT id, {guess}, %s, '[]' {items} ORDER BY id",
        [version.name],
    )
    with locked(project):
        versions.activate(project, version)
