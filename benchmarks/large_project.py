"""A made-up project of any size, in mid-study. Its rows are written directly, which is quick.

A tenth of the items have two or three simulated answers, and one annotator is far ahead.
Half of the disputes are decided, there are two releases, and a model has labelled every item.
"""

import datetime
import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.db.models import QuerySet

from annotation.answers.gold import settle_all
from annotation.answers.values import store_value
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
    question = project.codebook.question()
    values = [store_value(project, question, (label.id,)) for label in question.labels]
    _add_items(project, count)
    _answer(ahead, round(count * (ANSWERED + AHEAD)), values, differing=0)
    _answer(second, round(count * ANSWERED), values, differing=5)
    _answer(third, round(count * ANSWERED / 2), values, differing=0)
    with locked(project):
        recount_team(project)
    settle_all(project, list(ahead.assignments.values_list("item", flat=True)))
    _curate(admin)
    _add_model(project, values)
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
    # A large file is rewritten only after minutes in which nothing happens.
    return Job.objects.exclude(kind__in=[*_MODEL_JOBS, "rewrite"])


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


def _label(values: list[int], *, differing: int) -> str:
    """SQL for a value's id for the item `i`: the commonest for `differing` items in ten."""
    usual = f"(i.id %% 3) * (i.id %% 7) * (i.id / 1000 %% 11 + 1) %% {len(values)}"
    return f"{values[0]} + CASE WHEN i.id %% 10 < {differing} THEN 0 ELSE {usual} END"


def _answer(member: Member, count: int, values: list[int], *, differing: int) -> None:
    """The member answers the items that are served first."""
    label, now = _label(values, differing=differing), sql.now()
    sql.execute(
        "INSERT INTO annotation_assignment (item_id, member_id, status, "
        "seconds, served_at, answered_at, changed_at) "
        "SELECT i.id, %s, 'answered', 3 + i.id %% 9, %s, %s, %s "
        'FROM annotation_item i WHERE project_id = %s AND vacancies > 0 ORDER BY "rank" LIMIT %s',
        [member.pk, now, now, now, member.project_id, count],
    )
    sql.execute(
        "INSERT INTO annotation_answer (assignment_id, value_id, measured_id, version, changed_at) "
        f"SELECT a.id, {label}, {label}, 1, a.changed_at FROM annotation_assignment a "
        "JOIN annotation_item i ON i.id = a.item_id WHERE a.member_id = %s ORDER BY a.id",
        [member.pk],
    )
    as_object = "jsonb_build_object" if connection.vendor == "postgresql" else "json_object"
    sql.execute(
        "INSERT INTO annotation_revision (assignment_id, member_id, answers, version, seconds, "
        f"created_at) SELECT a.id, member_id, {as_object}('1', v.key), 1, seconds, answered_at "
        "FROM annotation_assignment a JOIN annotation_answer x ON x.assignment_id = a.id "
        "JOIN annotation_value v ON v.id = x.value_id WHERE member_id = %s",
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


def _add_model(project: Project, values: list[int]) -> None:
    version = project.predictors.create(
        number=1, name="Intercoder v1", ready=True, prediction_count=project.item_count
    )
    items = f"FROM annotation_item i WHERE project_id = {project.pk}"
    version.example_count = sql.execute(
        "INSERT INTO classifier_trainingexample (predictor_id, position, item_id, value_id) "
        "SELECT %s, ROW_NUMBER() OVER (ORDER BY item_id) - 1, item_id, value_id "
        "FROM annotation_gold WHERE project_id = %s AND value_id IS NOT NULL",
        [version.pk, project.pk],
    )
    version.save()
    guess = f"{_label(values, differing=2)}, i.fingerprint %% 10000 / 10000.0"
    sql.execute(
        "INSERT INTO classifier_prediction (predictor_id, item_id, value_id, confidence, "
        f"neighbours) SELECT %s, id, {guess}, '0,1,2' {items} ORDER BY id",
        [version.pk],
    )
    sql.execute(
        "INSERT INTO annotation_suggestion (item_id, value_id, confidence, source, examples) "
        f"SELECT id, {guess}, %s, '[]' {items} ORDER BY id",
        [version.name],
    )
    with locked(project):
        versions.activate(project, version)
