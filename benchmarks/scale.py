"""Every page, call, action and command, on a large made-up project.

python -m benchmarks.scale [ITEMS] [--questions 10] [--postgres] [--keep FOLDER] [--parts …]

With --keep, the project is built once and timed again on later runs, unless a part changes it.
"""

import argparse
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.db import connection

from benchmarks.timing import Cost, installation, stopwatch
from tests.services import Postgres

PARTS = {
    "pages": "Pages and API calls, the median of three",
    "loop": "Annotating and curating, the median call",
    "jobs": "Jobs that follow saves",
    "commands": "Commands, without start-up; they block no writer",
    "copies": "New projects from this one's files",
    "actions": "Actions, once each",
    "changes": "Changes to the whole project, which end by deleting it",
}
_USUAL_PARTS = ["pages", "loop", "jobs", "commands"]


def show(title: str, costs: dict[str, Cost], rows: int) -> None:
    print(f"\n| {title} | ms | ms CPU | Queries | Longest transaction, ms |")
    print("|---|--:|--:|--:|--:|")
    worst = sorted(costs.items(), key=lambda entry: entry[1].cpu, reverse=True)
    for name, cost in worst[:rows]:
        print(
            f"| {name} | {cost.wall * 1000:,.1f} | {cost.cpu * 1000:,.1f} | {cost.queries:,} "
            f"| {cost.longest_transaction * 1000:,.0f} |",
            flush=True,
        )
    if rest := worst[rows:]:
        print(
            f"| The median of {len(rest)} more | {rest[len(rest) // 2][1].wall * 1000:.1f} | | | |"
        )


@contextmanager
def postgres_in(folder: Path) -> Iterator[None]:
    """Run PostgreSQL with its data in this folder, for the installation to use."""
    folder.mkdir(parents=True, exist_ok=True)
    folder.parent.chmod(0o755)
    server = Postgres(folder)
    server.control("start")
    # Each query gets one core, as on a busy server, and so the stopwatch sees all its CPU time.
    options = "-c max_parallel_workers_per_gather=0 -c statement_timeout=0"
    os.environ.update(DATABASE_URL=server.url(), PGOPTIONS=options)
    try:
        yield
    finally:
        server.control("stop")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("items", type=int, nargs="?", default=100_000)
    add("--questions", type=int, default=1)
    add("--words", type=int, default=25, help="in each text")
    add("--workers", type=int, default=300, help="in the crowd, if there are items for so many")
    add("--repeated", action="store_true", help="the corpus repeats a few texts word for word")
    add("--postgres", action="store_true", help="start PostgreSQL, in place of using SQLite")
    add("--keep", type=Path, metavar="FOLDER", help="keep the project here, and use it again")
    add("--parts", nargs="*", choices=PARTS, default=_USUAL_PARTS)
    add("--only", default="", metavar="PATTERN", help="only the pages with such a name")
    add("--rows", type=int, default=12, help="how many of the slowest to print in each table")
    return parser.parse_args()


def main() -> None:
    options = read_options()
    with ExitStack() as stack:
        folder = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if options.postgres:
            stack.enter_context(postgres_in(folder.resolve() / "postgres"))
        stack.enter_context(installation(folder / "home"))
        from annotation.models import Project
        from benchmarks import large_project, workloads

        shape = large_project.Shape(*(getattr(options, one) for one in large_project.Shape._fields))
        slug = "-".join(str(int(number)) for number in (options.items, *shape))
        if not Project.objects.filter(slug=slug).exists():
            with stopwatch() as cost:
                large_project.build(options.items, slug, shape)
            print(f"Built in {cost.wall:.0f} s, with {cost.cpu:.0f} s of CPU")
        print(f"{options.items:,} items on {connection.display_name}, {shape}")
        for part in (one for one in PARTS if one in options.parts):
            only = [options.only] if part == "pages" else []
            costs = dict(getattr(workloads, part)(Project.objects.get(slug=slug), *only))
            show(PARTS[part], costs, options.rows)


if __name__ == "__main__":
    main()
