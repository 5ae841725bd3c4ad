"""The admin's pages and the item browser on a large project, and then deleting it.

python -m benchmarks.browsing [ITEMS]
"""

import os
import sys
import tempfile
import time
from itertools import pairwise
from typing import Any

import django

PAGES = (
    "",
    "settings/",
    "team/",
    "team/documents/",
    "codebook/edit/",
    "codebook/rounds/?label=Taxes",
    "items/",
    "items/5/",
    "items/?q=quarter",
    "items/?q=nowhere",
    "items/?state=open",
    "items/?state=disputed",
    "items/?flagged=on",
    "items/?document=900",
    "items/?label=Taxes",
    "items/?label=Taxes&annotator=1&state=disputed",
    "items/?pair=Taxes&pair=Regulation",
    "items/?type=1",
    "items/?meta_key=desk&meta_value=nowhere",
)


def made_up_project(count: int) -> Any:
    """A tenth of its items have two simulated answers. Gives its admin."""
    from annotation import label_sets, sql
    from annotation.items.adding import NewItem
    from annotation.work.standing import settle_all
    from tests.factories import make_member, make_project

    text = "Company {} lifts its forecast as profit in the quarter beats what analysts expected"
    items = [
        NewItem(str(n), text.format(n), document=str(n // 100), metadata={"desk": str(n % 7)})
        for n in range(count)
    ]
    project = make_project(codebook="headlines", items=items)
    sets = [label_sets.store(project, (label.id,)) for label in project.codebook.labels]
    for name, answer in (("a", "id / 10"), ("b", "id / 10 + id % 3")):
        sql.execute(
            "INSERT INTO annotation_assignment (item_id, member_id, status, label_set_id) "
            f"SELECT id, %s, 'answered', %s + ({answer}) % {len(sets)} FROM annotation_item "
            "WHERE id % 10 = 0".replace(" % ", " %% "),
            [make_member(project, name).pk, sets[0]],
        )
    settle_all(project, range(10, count + 1, 10))
    return make_member(project, "admin", "admin")


def time_pages(admin: Any) -> None:
    from tests.factories import signed_in

    client = signed_in(admin)
    for page in PAGES:
        times = []
        for _ in range(3):
            wall, processor = time.perf_counter(), time.process_time()
            assert client.get(f"/projects/study/{page}", HTTP_HOST="localhost").status_code == 200
            times.append((time.perf_counter() - wall, time.process_time() - processor))
        wall, processor = sorted(times)[1]
        print(f"  {page or 'overview':<48}{wall * 1000:6.0f} ms{processor * 1000:6.0f} ms CPU")


def time_deleting(project: Any) -> None:
    from django.db import connection

    from annotation.models import Job
    from annotation.projects.deleting import delete_job, delete_project

    def note_start(execute: Any, statement: str, *rest: Any) -> Any:
        if statement.startswith("DELETE"):
            marks.append(time.perf_counter())
        return execute(statement, *rest)

    marks = [time.perf_counter()]
    with connection.execute_wrapper(note_start):
        delete_project(project, typed_name=project.name)
        delete_job(Job.objects.get(kind="delete"))
    marks.append(time.perf_counter())
    longest = max(end - start for start, end in pairwise(marks))
    print(f"Deleting: {marks[-1] - marks[0]:.1f} s; its longest step {longest * 1000:.0f} ms")


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 100_000
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(INTERCODER_HOME=folder, DJANGO_SETTINGS_MODULE="intercoder.settings")
        django.setup()
        from annotation import installation

        installation.prepare()
        admin = made_up_project(count)
        print(f"{count:,} items; the median of three requests")
        time_pages(admin)
        time_deleting(admin.project)


if __name__ == "__main__":
    main()
