"""The parts of `benchmarks.scale`. Each gives the name and cost of everything that it does."""

import io
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import Any

from django.core.management import call_command
from django.test import Client

from annotation.formats import Source
from annotation.jobs.runner import call, catch_up
from annotation.models import Job, Project
from benchmarks import reading
from benchmarks.large_project import runnable_jobs
from benchmarks.texts import sentences
from benchmarks.timing import Cost, stopwatch
from transfer.loading.loads import load_files

Costs = Iterator[tuple[str, Cost]]
SAVES, DECISIONS = 100, 20


def timed(work: Callable[[], object]) -> Cost:
    with stopwatch() as cost:
        work()
    return cost


def send(client: Client, project: Project, path: str, method: str = "post", **body: Any) -> Any:
    url = f"/api/v1/projects/{project.slug}/{path}"
    reply = getattr(client, method)(url, body, content_type="application/json")
    assert reply.status_code < 300, (path, reply.content)
    return reply.json() if reply.content else None


def pages(project: Project) -> Costs:
    for title, client, url in reading.addresses(project):
        status = reading.get(client, url)
        assert status < 500, title
        if status == 200:
            # What the first look asked a worker for.
            catch_up(runnable_jobs().exclude(kind__in=["report", "watch_models"]))
            yield title, median_low(timed(partial(reading.get, client, url)) for _ in range(3))


def loop(project: Project) -> Costs:
    labels = [project.codebook.question().labels[0].name]
    for name, title in (("ahead", "far ahead"), ("newcomer", "behind")):
        post = partial(send, reading.client_of(project.members.get(name=name)), project)
        project.members.update(cursor=0)
        yield f"The first item after a change of rules, {title}", timed(partial(post, "next/"))
        yield f"The next item, {title}", median_low(timed(partial(post, "next/")) for _ in range(9))
        served, costs = post("next/"), []
        for _ in range(min(SAVES, project.item_count // 100)):
            with stopwatch() as cost:
                served = post("answers/", item=served["item"]["id"], labels=labels)["next"]
            costs.append(cost)
        yield f"Save and get the next item, {title}", median_low(costs)

    post = partial(send, reading.client_of(project.members.get(name="curator")), project)
    for queue in ("disputes", "consistency", "spot_check"):
        claim = partial(post, "queue/", queue=queue, count=3)
        yield f"The curator's queue: {queue}", median_low(timed(claim) for _ in range(3))
    for query in ("label=Taxes", "type=1", "q=nowhere"):
        yield f"The curator's queue?{query}", timed(partial(post, f"queue/?{query}", count=3))
    costs = []
    for item in project.items.filter(state="disputed")[:DECISIONS]:
        with stopwatch() as cost:
            decision = post("decisions/", item=item.pk, labels=labels)
        costs.append(cost)
        post(f"decisions/{decision['id']}/undo/")
    yield "Decide an item", median_low(costs)


def jobs(project: Project) -> Costs:
    for kind in ("watch_models", "report"):
        yield kind, timed(partial(call, Job.objects.get(project=project, kind=kind)))


def commands(project: Project) -> Costs:
    with tempfile.TemporaryDirectory() as folder:
        run = partial(call_command, stdout=io.StringIO(), stderr=io.StringIO())
        yield "report", timed(partial(run, "report", project.slug))
        for what in ("answers", "gold", "predictions"):
            output = f"--output={folder}/{what}.csv"
            yield f"export {what}", timed(partial(run, "export", project.slug, output, what=what))
        yield "backup", timed(partial(run, "backup", Path(folder) / "backup"))


def changes(project: Project) -> Costs:
    admin = project.members.get(name="admin")
    post = partial(send, reading.client_of(admin), project)
    # These follow every change, and `jobs` times them.
    waiting = runnable_jobs().exclude(kind__in=["report", "watch_models"])

    def change(path: str, method: str = "post", **body: Any) -> Cost:
        with stopwatch() as cost:
            post(path, method, **body)
            catch_up(waiting)
        return cost

    catch_up(waiting)
    batch = project.batches.get(status="accepted")
    yield "Undo a bulk decision", change(f"batches/{batch.pk}/undo/")
    label = project.codebook.question().labels[0].name
    yield "Code the commonest label again", change("codebook/rounds/", label=label)
    name, heir = (project.members.get(name=name) for name in ("second", "idle0"))
    project.members.filter(pk=name.pk).update(user=None)
    yield "Give a name's answers to a member", change(f"members/{name.pk}/map/", into=heir.pk)

    count = project.item_count // 10
    rows = "".join(f"new{n},{text}\n" for n, text in enumerate(sentences(count)))
    project.refresh_from_db()
    with stopwatch() as cost:
        upload = load_files(project, [Source("more.csv", f"item,text\n{rows}".encode())], by=admin)
    yield f"Load {count:,} more items", cost
    yield "Undo that load", change(f"loads/{upload.pk}/", "delete")
    yield "A new blind share", change("", "patch", blind_share=0.3)
    yield "A new number of answers per item", change("", "patch", per_item=3)
    yield "Delete the project", change(f"?name={project.name}", "delete")
