"""Every page and API call, the annotator's loop and the main commands, on a large project.

python -m benchmarks.scale [ITEMS] [--keep FOLDER] [--parts pages loop jobs commands changes]

DATABASE_URL selects PostgreSQL: `python -m tests.services python -m benchmarks.scale` starts one.
"""

import argparse
import time
from pathlib import Path

from django.db import connection

from benchmarks.timing import Cost, installation

PARTS = {
    "pages": "Pages and API calls, the median of three",
    "loop": "Annotating and curating, the median call",
    "jobs": "Jobs that follow saves",
    "commands": "Commands, without start-up; they block no writer",
    "changes": "Changes to the whole project, with their jobs",
}


def show(title: str, costs: dict[str, Cost], rows: int) -> None:
    print(f"\n| {title} | ms | ms CPU | Queries | Longest transaction, ms |")
    print("|---|--:|--:|--:|--:|")
    worst = sorted(costs.items(), key=lambda entry: entry[1], reverse=True)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("items", type=int, nargs="?", default=100_000)
    add("--keep", type=Path, metavar="FOLDER", help="a data folder, whose project is used again")
    add(
        "--parts",
        nargs="+",
        choices=PARTS,
        default=[*PARTS][:-1],
        help="all but `changes`, which ends by deleting the project",
    )
    add("--rows", type=int, default=12, help="how many of the slowest to print in each table")
    options = parser.parse_args()
    with installation(options.keep):
        from annotation.models import Project
        from benchmarks import large_project, workloads

        slug, started = f"items-{options.items}", time.perf_counter()
        if not Project.objects.filter(slug=slug).exists():
            large_project.build(options.items, slug)
            print(f"Built in {time.perf_counter() - started:.0f} s")
        print(f"{options.items:,} items on {connection.display_name}")
        for part, title in PARTS.items():
            if part in options.parts:
                costs = dict(getattr(workloads, part)(Project.objects.get(slug=slug)))
                show(title, costs, options.rows)


if __name__ == "__main__":
    main()
