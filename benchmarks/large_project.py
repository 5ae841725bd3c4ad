"""A made-up project of any size, in mid-study, in which every feature has been used.

A small one is made through the product's own functions, and then copied inside the database.
A tenth of the items have two or three simulated answers, and one annotator is far ahead. Half of
the disputes are decided, and there are two releases, two pilots and a crowd. The project's model
and a language model have labelled the items, and half of the open ones have an accepted label.
"""

import datetime
import random
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F, QuerySet
from django.db.models.functions import Mod

from annotation.answers.model_labels import store_model_labels
from annotation.answers.saves import save_answer
from annotation.codebook import Codebook, Question
from annotation.codebook.spec import builtin_codebook, from_spec
from annotation.codebook.values import to_key
from annotation.crowd.crowds import create_crowd
from annotation.crowd.pay_lists import make_pay_list
from annotation.db import sql
from annotation.db.locks import locked
from annotation.items import blind
from annotation.items.additions import NewItem, add_items
from annotation.jobs.due import want
from annotation.jobs.runner import catch_up
from annotation.models import Item, Job, Member, Project, Revision, User, Worker
from annotation.projects.lifecycle import create_project
from annotation.projects.project_settings import change_settings
from annotation.rounds import meetings, pilots
from annotation.team.headcount import recount_team
from annotation.work import holds
from benchmarks.row_copies import multiply
from benchmarks.texts import WORDS_PER_SENTENCE, sentences
from classifier.acceptance.candidates import is_left_to_anyone
from classifier.llm import consents, endpoints, prompts, replies, split
from classifier.models import Predictor, Reply, Run
from classifier.predictions import prediction_rows
from classifier.predictions.prediction_rows import NewPrediction
from classifier.raters import versions
from goldstandard.bulk import steps
from goldstandard.releases import freeze
from tests.factories import CLIMATE, api_client, make_member

ANSWERED, AHEAD = 0.1, 0.04
_LEAST_ORIGINALS, _MOST_ORIGINALS = 200, 2_000
# These need the weights of a model that was really trained, or a language model's server.
_MODEL_JOBS = ("train", "label", "precedents", "forward_test", "texts", "paper", "llm")
# It is never called, since the job that would is never run.
_ADDRESS = "http://127.0.0.1:1/v1"
_TOPICS = ["Taxes", "Regulation", *(f"Topic {number}" for number in range(10))]
_QUESTIONS = [
    {"name": "topic", "labels": _TOPICS},
    {"name": "evidence", "kind": "passages", "labels": ["Claim", "Source", "Taxes"]},
    *CLIMATE["questions"],
]


class Shape(NamedTuple):
    questions: int = 1
    # The length of each text.
    words: int = WORDS_PER_SENTENCE
    workers: int = 300
    # Whether the corpus repeats the texts of the small project word for word.
    repeated: bool = False


def build(count: int, slug: str, shape: Shape = Shape()) -> Project:  # noqa: B008 - immutable
    times = max(count // _MOST_ORIGINALS, min(count // _LEAST_ORIGINALS, 10), 1)
    project = create_project(slug=slug, codebook=_codebook(shape.questions), per_item=3)
    admin = make_member(project, "admin", "admin")
    User.objects.filter(pk=admin.user_id).update(is_superuser=True)
    make_member(project, "curator", "curator")
    for name in ("newcomer", *(f"idle{n}" for n in range(min(count // 80, 10)))):
        make_member(project, name)
    _add_items(project, count // times, shape.words)
    _annotate(project)
    _curate(admin)
    _add_models(admin)
    multiply(project, times, same_texts=shape.repeated)
    _analyse()
    if shape.repeated:
        blind.redraw(project)
    admin.project = project
    _add_crowd(admin, min(shape.workers, count // 40))
    _add_pilots(admin, min(count // 20, 100))
    _ask_language_model(admin, "small", Run.Part.TUNING)
    document = SimpleUploadedFile("speech.txt", b"One sentence. And another.")
    api_client(admin).post(
        f"/api/v1/projects/{slug}/loads/",
        {"files": [document], "preview": True},
        format="multipart",
        HTTP_HOST="localhost",
    )
    project.model_tasks.create(kind="texts", request={"texts": []})
    _analyse()
    want(project, "compare")
    catch_up(runnable_jobs())
    return project


def runnable_jobs() -> QuerySet[Job]:
    # A large file is rewritten only after minutes in which nothing happens.
    return Job.objects.exclude(kind__in=[*_MODEL_JOBS, "rewrite"])


def made_up_answers(codebook: Codebook, item: Item, *, slips: bool = False) -> dict[str, Any]:
    """Return a simulated annotator's answers. One who slips differs on some questions."""
    found: dict[str, Any] = {}
    for place, question in enumerate(codebook.in_use):
        # The questions of the codebook that depend on another are asked after its first label.
        if not question.ask_if or found["relevant"] == ["Yes"]:
            value = _true_number(item, question) + (slips and place % 3 in (0, item.pk % 3))
            found[question.name] = _as_sent(question, value, item.text)
    return found


def _true_number(item: Item, question: Question) -> int:
    """Small numbers are the commonest."""
    return int(random.Random(f"{item.key} {question.id}").expovariate(0.15))


def _as_sent(question: Question, number: int, text: str) -> Any:
    if question.kind in ("number", "text"):
        return number if question.kind == "number" else f"Note {number} on {text[:40]}"
    names = [question.labels[(number + n) % len(question.labels)].name for n in range(2)]
    if question.kind == "labels":
        return names if question.multiple else names[:1]
    starts = (number % 20, 40 + number % 20)
    return [
        {"start": at, "end": at + 15, "label": name} for at, name in zip(starts, names, strict=True)
    ]


def _codebook(questions: int) -> Codebook:
    """Return `headlines`, or every kind of question and then as many more as it takes."""
    if questions == 1:
        return builtin_codebook("headlines")
    more = [{"name": f"q{n}", "labels": ["Yes", "No"]} for n in range(len(_QUESTIONS), questions)]
    return from_spec({"name": "Several", "questions": [*_QUESTIONS, *more][:questions]})


def _add_items(project: Project, count: int, words: int) -> None:
    length, per_text = max(2, min(100, count // 20)), max(words // WORDS_PER_SENTENCE, 1)
    texts, first_day = sentences(count + per_text), datetime.date(2020, 1, 1)
    items = [
        NewItem(
            str(number),
            " ".join(texts[number : number + per_text]),
            document=f"Report {number // length}",
            date=first_day + datetime.timedelta(number * 1_000 // count),
            metadata={"desk": f"Desk {number % 7}"},
        )
        for number in range(count)
    ]
    add_items(project, items)


def _annotate(project: Project) -> None:
    """They answer the items that are served first. Only `second` ever slips."""
    items = list(project.items.order_by("rank"))
    shares = {"ahead": ANSWERED + AHEAD, "second": ANSWERED, "third": ANSWERED / 2}
    team = {name: make_member(project, name) for name in shares}
    for place, item in enumerate(items):
        for name in (one for one in team if place < shares[one] * len(items)):
            _answer(team[name], item, slips=name == "second" and place % 2 == 0)
    project.refresh_from_db()
    with locked(project):
        holds.release(project)
    change_settings(project, by=None, per_item=2)
    catch_up(Job.objects.filter(kind="settle"))


def _answer(member: Member, item: Item, *, slips: bool) -> None:
    answers = made_up_answers(member.project.codebook, item, slips=slips)
    save_answer(member, item_id=item.pk, answers=answers, seconds=3 + item.pk % 9)


def _curate(admin: Member) -> None:
    project, jobs = admin.project, Job.objects.filter(kind__in=["bulk", "release"])
    project.refresh_from_db()
    question = project.codebook.in_use[0].name
    freeze.create_release(admin, name="Agreed")
    steps.propose(admin, method="dawid_skene", question=question)
    batch = steps.propose(admin, method="majority", question=question)
    catch_up(jobs)
    steps.accept(admin, batch, threshold=0)
    catch_up(jobs)
    freeze.create_release(admin, name="Adjudicated")
    catch_up(jobs)


def _add_models(admin: Member) -> None:
    """Of several questions, the first has a model, and the language model had the coded items."""
    project = admin.project
    question = project.codebook.with_labels[0]
    version = _add_version(project, question)
    sure = version.predictions.filter(is_left_to_anyone(project, question), confidence__gte=0.5)
    with locked(project):
        values = dict(sure.values_list("item", "value"))
        store_model_labels(project, question.id, values, model=version.name)
    consents.agree(admin, endpoints.set_address(_ADDRESS).url)
    part = Run.Part.ALL if project.codebook.is_plain else Run.Part.VALIDATION
    _ask_language_model(admin, "large", Run.Part.TUNING)
    _ask_language_model(admin, "large", part)


def _guess(item: Item, question: Question) -> tuple[tuple[int], float]:
    """Return a model's label and its confidence. The less sure it is, the more often it errs."""
    chance = random.Random(f"{item.key} model")
    confidence = chance.random()
    number = _true_number(item, question) + (chance.random() < (1 - confidence) / 3)
    return (question.labels[number % len(question.labels)].id,), confidence


def _add_version(project: Project, question: Question) -> Predictor:
    version = project.predictors.create(
        question=question.id, number=1, name="Intercoder v1", ready=True
    )
    made = (
        NewPrediction(one.pk, *_guess(one, question), neighbours="0,1,2") for one in project.items
    )
    prediction_rows.store(project, version, made)
    version.prediction_count = project.item_count
    version.example_count = sql.execute(
        "INSERT INTO classifier_trainingexample (predictor_id, position, item_id, value_id) "
        "SELECT %s, ROW_NUMBER() OVER (ORDER BY item_id) - 1, item_id, value_id "
        "FROM annotation_gold WHERE project_id = %s AND question = %s AND value_id IS NOT NULL",
        [version.pk, project.pk, question.id],
    )
    version.save()
    sql.execute(
        "INSERT INTO annotation_suggestion (item_id, question, value_id, confidence, source, "
        "examples) SELECT item_id, %s, value_id, confidence, %s, '[]' FROM classifier_prediction "
        "WHERE predictor_id = %s ORDER BY item_id",
        [question.id, version.name, version.pk],
    )
    with locked(project):
        versions.activate(project, version)
    return version


def _ask_language_model(admin: Member, name: str, part: str) -> None:
    """Store a finished run, with replies that are made up."""
    project = admin.project
    prompt = prompts.save_version(project, name, {"model": name}, by=admin)[0]
    items = list(split.items_of(project, part).exclude(id__in=prompt.replies.values("item")))
    run = prompt.runs.create(
        url=_ADDRESS, part=part, at_once=1, timeout=1, state=Run.State.DONE, total=len(items)
    )
    for batch in sql.batches(_replies(run, items), 500):
        replies.store(run, batch, defaultdict(dict), tokens=0)
    replies.announce(prompt)


def _replies(run: Run, items: list[Item]) -> Iterable[Reply]:
    questions = run.prompt.codebook.with_labels
    for item in items:
        reply = Reply(prompt=run.prompt, run=run, item=item, repeat=0, model=run.prompt.model)
        if item.pk % 97:
            reply.answers = {str(one.id): to_key(_guess(item, one)[0]) for one in questions}
            reply.reason = reply.raw = "The text says so in its first sentence."
        else:
            reply.failure = Reply.Failure.REFUSAL
        yield reply


def _add_crowd(admin: Member, size: int) -> None:
    """Workers who have finished share the answers of `third`."""
    project, third = admin.project, admin.project.members.get(name="third")
    quota = max(third.answered // size, 1)
    terms = {"source": "prolific", "consent": "Do you agree?", "quota": quota, "places": 10_000}
    crowd = create_crowd(admin, name="Wave", **terms)
    accounts = User.objects.bulk_create(
        User(username=f"worker:{project.pk}-{n}", is_worker=True) for n in range(size)
    )
    members = Member.objects.bulk_create(
        Member(project=project, user=one, name=f"Worker {n}", quota=quota, annotates=True)
        for n, one in enumerate(accounts, 1)
    )
    Worker.objects.bulk_create(
        Worker(crowd=crowd, member=one, participant=f"{one.pk:024x}", submission=f"a{one.pk:023x}")
        for one in members
    )
    revisions = Revision.objects.filter(member=third)
    # A prime keeps the copies of one answer from all going to one worker.
    revisions.update(member=Mod(F("assignment") % 1_000_003, size) + members[0].pk)
    third.assignments.update(member=Mod(F("id") % 1_000_003, size) + members[0].pk)
    project.members.filter(pk=third.pk).update(answered=0)
    project.members.filter(worker__crowd=crowd).update(answered=quota)
    with locked(project):
        recount_team(project)
    make_pay_list(admin, crowd, kind="approval")


def _add_pilots(admin: Member, size: int) -> None:
    """The first has been discussed, and the second is still open."""
    project = admin.project
    people = list(project.members.filter(name__in=["idle0", "idle1"]).select_related("project"))
    for name in ("First", "Second"):
        plan = pilots.plan_pilot(project, items=size, annotators=people)
        round = pilots.start_pilot(plan, name, by=admin)
        for place, draw in enumerate(round.draws.select_related("item").order_by("turn")):
            for person in people:
                _answer(person, draw.item, slips=person == people[0] and place % 3 == 0)
        if name == "First":
            pilots.end_pilot(round, by=admin)
            meetings.begin_meeting(round, people, by=admin)


def _analyse() -> None:
    """As autovacuum would have by now."""
    if connection.vendor == "postgresql":
        sql.execute("ANALYZE" if connection.in_atomic_block else "VACUUM ANALYZE")
