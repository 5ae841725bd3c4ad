"""The parts of `benchmarks.scale`. Each gives the name and cost of everything that it does."""

import html
import io
import re
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median_low
from typing import Any

from django.core.management import call_command
from django.db.models import F, QuerySet
from django.test import Client

from annotation.codebook.spec import to_spec
from annotation.formats import Source
from annotation.jobs.runner import call, catch_up
from annotation.models import Gold, Job, Project
from benchmarks import reading
from benchmarks.large_project import made_up_answers, runnable_jobs
from benchmarks.texts import sentences
from benchmarks.timing import Cost, stopwatch
from transfer.loading.loads import load_files

Costs = Iterator[tuple[str, Cost]]
SAVES, DECISIONS = 100, 20
_ROUTINE_JOBS = ("watch_models", "compare", "report")


def timed(work: Callable[[], object]) -> Cost:
    with stopwatch() as cost:
        work()
    return cost


def send(client: Client, project: Project, path: str, method: str = "post", **body: Any) -> Any:
    url = f"/api/v1/projects/{project.slug}/{path}"
    reply = getattr(client, method)(url, body, content_type="application/json")
    assert reply.status_code < 300, (path, reply.content)
    return reply.json() if reply.content else None


def pages(project: Project, only: str = "") -> Costs:
    for title, client, url in reading.addresses(project):
        if not re.search(only, title):
            continue
        with stopwatch() as first:
            status = reading.get(client, url)
        assert status < 500, title
        if status < 300:
            # What the first look asked a worker for.
            catch_up(_what_follows())
            again = (timed(partial(reading.get, client, url)) for _ in range(3))
            yield title, next(again) if first.cpu > 1 else median_low(again)


def _what_follows() -> QuerySet[Job]:
    """Select the jobs of a change, less those that follow every change, which `jobs` times."""
    return runnable_jobs().exclude(kind__in=_ROUTINE_JOBS)


def loop(project: Project) -> Costs:
    question = project.codebook.in_use[0]
    for name, title in (("ahead", "far ahead"), ("newcomer", "behind")):
        post = partial(send, reading.client_of(project.members.get(name=name)), project)
        project.members.update(cursor=0)
        yield f"The first item after a change of rules, {title}", timed(partial(post, "next/"))
        yield f"The next item, {title}", median_low(timed(partial(post, "next/")) for _ in range(9))
        served, costs = post("next/"), []
        for _ in range(min(SAVES, project.item_count // 100)):
            item = project.items.get(pk=served["item"]["id"])
            answers = made_up_answers(project.codebook, item)
            with stopwatch() as cost:
                served = post("answers/", item=item.pk, answers=answers)["next"]
            costs.append(cost)
        yield f"Save and get the next item, {title}", median_low(costs)

    post = partial(send, reading.client_of(project.members.get(name="curator")), project)
    for queue in ("disputes", "consistency", "spot_check"):
        claim = partial(post, "queue/", queue=queue, count=3)
        yield f"The curator's queue: {queue}", median_low(timed(claim) for _ in range(3))
    named = f"question={question.name}&" * (not project.codebook.is_plain)
    for query in (f"{named}label=Taxes", "type=1" * (not named), "q=nowhere"):
        yield f"The curator's queue?{query}", timed(partial(post, f"queue/?{query}", count=3))
    costs, answers = [], {question.name: [question.labels[0].name]}
    disputed = Gold.objects.filter(project=project, question=question.id, state="disputed")
    for item_id in disputed.values_list("item", flat=True)[:DECISIONS]:
        with stopwatch() as cost:
            decision = post("decisions/", item=item_id, answers=answers)
        costs.append(cost)
        post(f"decisions/{decision['id']}/undo/")
    yield "Decide an item", median_low(costs)


def jobs(project: Project) -> Costs:
    for kind in _ROUTINE_JOBS:
        yield kind, timed(partial(call, Job.objects.get(project=project, kind=kind)))


def commands(project: Project) -> Costs:
    question = project.codebook.in_use[0]
    named = [f"--question={question.name}"] * (not project.codebook.is_plain)
    exports = {
        "answers.csv": ["--what=answers"],
        "gold.csv": ["--what=gold"],
        "predictions.csv": ["--what=predictions"],
        "analysis.csv": ["--what=analysis"],
        "analysis.sav": ["--what=analysis"],
        "corrected.csv": ["--what=corrected", f"--label={question.labels[0].name}", *named],
        **({"project.qdpx": []} if project.codebook.with_passages else {}),
        "archive": ["--what=archive"],
    }
    with tempfile.TemporaryDirectory() as folder:
        for name in ("report", "trust"):
            yield name, command(name, project.slug)
        for name, options in exports.items():
            yield (
                f"export {name}",
                command("export", project.slug, f"--output={folder}/{name}", *options),
            )
        yield "backup", command("backup", f"{folder}/backup")


def command(*arguments: str) -> Cost:
    return timed(partial(call_command, *arguments, stdout=io.StringIO(), stderr=io.StringIO()))


def _change(
    client: Client, project: Project, title: str, path: str, *how: str, **body: Any
) -> Costs:
    """Time a call, and then any jobs that it left its work to."""
    yield title, timed(partial(send, client, project, path, *how, **body))
    if _what_follows().filter(wanted__gt=F("done")).exists():
        yield f"{title}: its jobs", timed(partial(catch_up, _what_follows()))


def actions(project: Project) -> Costs:
    change = partial(_change, reading.client_of(project.members.get(name="admin")), project)
    question, crowd = project.codebook.in_use[0], project.crowds.get()
    catch_up(_what_follows())

    yield from change("Preview a pilot", "rounds/preview/", items=20)
    yield from change("Draw a pilot by a column", "rounds/", name="Third", items=20, by="desk")
    yield from change("End a pilot", "rounds/2/end/")
    yield from change("Begin its meeting", "rounds/2/meeting/")

    newcomer, address = reading.client_of(None), reading.entry_address(project, 1)
    with stopwatch() as cost:
        shown = newcomer.get(address).content.decode()
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', shown)
        agreed = {name: html.unescape(value) for name, value in hidden} | {"agrees": "on"}
        assert newcomer.post(address, agreed).status_code == 302
    yield "Enter a crowd", cost
    yield from change("Make a pay list", f"crowds/{crowd.pk}/lists/", kind="bonus", each=1)
    some = list(crowd.workers.values_list("member", flat=True)[:20])
    path = f"crowds/{crowd.pk}/workers/"
    yield from change(f"Set {len(some)} workers aside", path, action="set_aside", workers=some)
    path = f"members/{project.members.get(name='second').pk}/"
    yield from change("Set a busy annotator aside", path, "patch", set_aside=True)
    yield from change("Put them back", path, "patch", set_aside=False)

    yield from change("Save a prompt", "llm/prompts/", name="new", model="new", nearest=3)
    prompt = project.prompts.get(name="new").pk
    yield from change("Start a run on all items", "llm/runs/", prompt=prompt, part="all")
    path = f"acceptance/?question={question.name}"
    yield from change("Undo accepted labels", path, "delete")
    yield from change("Accept a model's labels", path, max_error=1)

    batch = project.batches.get(status="accepted")
    yield from change("Undo a bulk decision", f"batches/{batch.pk}/undo/")
    yield from change("Propose in bulk", "batches/", question=question.name)
    batch = project.batches.latest("id")
    yield from change("Accept in bulk", f"batches/{batch.pk}/accept/", threshold=0)
    yield from change("Freeze a release", "releases/", name="Last")

    spec = to_spec(project.codebook)
    spec["guidelines"] = "Read each text twice."
    yield from change("Publish new guidelines", "codebook/", codebook=spec, based_on=1)
    if "questions" in spec:
        spec["questions"].append({"name": "added", "labels": ["Yes", "No"]})
        yield from change("Publish a new question", "codebook/", codebook=spec, based_on=2)


def copies(project: Project) -> Costs:
    with tempfile.TemporaryDirectory() as folder:
        archive, sheet = f"{folder}/project.intercoder", f"{folder}/answers.csv"
        command("export", project.slug, "--what=archive", f"--output={archive}")
        yield "Load the archive", command("load", f"{project.slug}-copy", archive)
        named = [f"--question={project.codebook.in_use[0].name}"] * bool(
            project.codebook.with_passages
        )
        command("export", project.slug, "--what=answers", f"--output={sheet}", *named)
        yield (
            "Start a project from the answers",
            command("start_project", f"{project.slug}-new", sheet),
        )


def changes(project: Project) -> Costs:
    admin = project.members.get(name="admin")
    change = partial(_change, reading.client_of(admin), project)
    catch_up(_what_follows())
    question = project.codebook.in_use[0]
    again = {"question": question.name, "label": question.labels[0].name}
    yield from change("Code the commonest label again", "codebook/rounds/", **again)
    name, heir = (project.members.get(name=name) for name in ("second", "idle2"))
    project.members.filter(pk=name.pk).update(user=None)
    yield from change("Give a name's answers to a member", f"members/{name.pk}/map/", into=heir.pk)

    count = project.item_count // 10
    rows = "".join(f"new{n},{text}\n" for n, text in enumerate(sentences(count)))
    project.refresh_from_db()
    with stopwatch() as cost:
        upload = load_files(project, [Source("more.csv", f"item,text\n{rows}".encode())], by=admin)
    yield f"Load {count:,} more items", cost
    yield from change("Undo that load", f"loads/{upload.pk}/", "delete")
    yield from change("A new blind share", "", "patch", blind_share=0.3)
    yield from change("A new number of answers per item", "", "patch", per_item=3)
    yield from change("Delete the project", f"?name={project.name}", "delete")
