"""The time that a project's report takes, from the database to its JSON.

python -m benchmarks.report [ANSWERS]

Three simulated annotators have answered every item, in documents of 20. An answer is one
person's value for one question.
"""

import csv
import io
import sys
from typing import Any

import numpy as np

from benchmarks.timing import installation, stopwatch

ANNOTATORS, RUNS = 3, 5
_KINDS: list[dict[str, Any]] = [
    {"labels": ["0", "1"]},
    {"labels": [*"01234567"]},
    {"labels": [*"01234"], "scale": "ordinal"},
    {"labels": [*"012345"], "multiple": True},
    {"kind": "number", "min": 0},
]
CODEBOOKS: dict[str, dict[str, Any]] = {
    "one question": _KINDS[1],
    "20 questions": {"questions": [{"name": f"q{n}", **_KINDS[n % 5]} for n in range(20)]},
    **{
        f"one number, {scale}": {"questions": [{"name": "amount", **_KINDS[4], "scale": scale}]}
        for scale in ("interval", "ordinal", "ratio")
    },
}


def simulate_answers(questions: list[dict[str, Any]], count: int) -> bytes:
    """Return a sheet in which each answer is the true one with chance 0.8."""
    random, items = np.random.default_rng(0), count // len(questions) // ANNOTATORS + 1
    item, annotator = np.divmod(np.arange(items * ANNOTATORS), ANNOTATORS)
    columns = {"item": item, "text": [f"Text {n}" for n in item], "document": item // 20}
    columns["annotator"] = [f"Annotator {n}" for n in annotator]
    for question in questions:
        values = len(question.get("labels", ())) or 100_000
        truth, slip = random.integers(values, size=items), random.integers(values, size=item.size)
        given = np.where(random.random(item.size) < 0.8, truth[item], slip)
        sets = [f"{n}|{n // 2}" for n in given] if question.get("multiple") else None
        columns[question.get("name", "label")] = sets or given
    text = io.StringIO()
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    return text.getvalue().encode()


def time_report(title: str, count: int) -> None:
    from annotation.codebook.spec import from_spec
    from annotation.formats import Source
    from annotation.models import Assignment
    from annotation.projects.lifecycle import create_project
    from reliability.project.figures import project_report
    from reliability.report.packed import dumps
    from transfer.loading.loads import load_files

    spec = CODEBOOKS[title]
    project = create_project(slug=f"report-{[*CODEBOOKS].index(title)}", codebook=from_spec(spec))
    sheet = simulate_answers(spec.get("questions", [spec]), count)
    load_files(project, [Source("answers.csv", sheet)])
    # As if the answers had been given here, with every fifth item blind.
    Assignment.objects.filter(member__project=project).update(imported=False)
    project.stored_items.filter(position__in=range(0, 20, 5)).update(blind=True, chance=0.2)
    project.refresh_from_db()
    costs = []
    for _ in range(RUNS):
        with stopwatch() as cost:
            report = project_report(project)
            dumps(report)
        costs.append(cost)
    answers = sum(one["answers"] for one in report.get("questions", {"": report}).values())
    cost = sorted(costs)[RUNS // 2]
    line = f"{title:<22}{answers:>10,} answers{cost.wall:7.2f} s{cost.cpu:7.2f} s CPU"
    print(f"{line}{cost.queries:5} queries", flush=True)


def main() -> None:
    with installation():
        for title in CODEBOOKS:
            time_report(title, int(sys.argv[1]) if sys.argv[1:] else 100_000)


if __name__ == "__main__":
    main()
