"""Saves on SQLite and on PostgreSQL side by side, from request to response through `serve`.

python -m benchmarks.saves [ITEMS]

Two simulated annotators answer every item of a form on both databases in turns, so that a busy
machine slows both alike. A first answer settles nothing; a second one makes gold or a dispute of
each question. Each request has a new connection, both databases wait for the disk, and the worker
runs, but trains no model. Statements are counted beforehand, without BEGIN and COMMIT.
"""

import argparse
import json
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any

import psycopg

from benchmarks.rivals.client import Client
from tests.installation import Installation
from tests.services import running_postgres

LABELS = ["Yes", "No", "Partly", "Unclear"]
FORMS: dict[str, list[dict[str, Any]]] = {
    "1 question": [{"name": "q0", "labels": LABELS}],
    "5 questions": [{"name": f"q{number}", "labels": LABELS} for number in range(5)],
    "20 questions": [{"name": f"q{number}", "labels": LABELS} for number in range(20)],
    "Passages": [{"name": "q0", "kind": "passages", "labels": LABELS}],
}
TURNS = ("first", "second")
# How often an annotator gives a question's usual answer for the item.
ACCURACY = 0.9
# So many items of each form are answered while statements are counted, and as many to warm up.
UNTIMED = 25
Post = Callable[[str, dict[str, Any]], Any]


def annotator(form: str, turn: str, post: Post) -> Iterator[Callable[[], None]]:
    """Yield, for one item after another, the call that answers it."""
    api, draw = f"/api/v1/projects/form{list(FORMS).index(form)}", random.Random(turn)
    served = post(f"{api}/next/", {})

    def save() -> None:
        served.update(post(f"{api}/answers/", sent)["next"])

    while True:
        item, answers = served["item"], {}
        for question in FORMS[form]:
            usual = random.Random(f"{item['id']}{question['name']}").choice(LABELS)
            label: Any = usual if draw.random() < ACCURACY else draw.choice(LABELS)
            if question.get("kind") == "passages":
                start, end = sorted(draw.sample(range(len(item["text"])), 2))
                label = {"start": start, "end": end + 1, "label": label}
            answers[question["name"]] = [label]
        sent = {"item": item["id"], "answers": answers, "key": str(item["id"])}
        yield save


def set_up(items: int) -> None:
    """Make this installation's projects, and print each annotator's token and statements."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext
    from rest_framework.test import APIClient

    from annotation.accounts.tokens import issue_token
    from annotation.db import sql
    from annotation.db.installation import prepare
    from classifier.models import ModelOptions
    from tests.factories import make_member, make_project

    prepare()
    found = []
    for number, (form, questions) in enumerate(FORMS.items()):
        texts = [f"{'Sentence_' * 20}{one}." for one in range(items + 2 * UNTIMED + 1)]
        project = make_project(f"form{number}", codebook={"questions": questions}, items=texts)
        for options in ModelOptions.of_each(project):
            options.retrain = False
            options.save()
        for turn, member in [(turn, make_member(project, turn)) for turn in TURNS]:
            token, counts = issue_token(member.user, name="benchmark"), []
            client = APIClient(HTTP_HOST="localhost", HTTP_AUTHORIZATION=f"Token {token}")
            saves = annotator(form, turn, lambda *call, by=client: by.post(*call).json())
            for _, save in zip(range(UNTIMED), saves, strict=False):
                with CaptureQueriesContext(connection) as statements:
                    save()
                counts.append(sum(not q["sql"].startswith(("BEGIN", "COMMIT")) for q in statements))
            found.append([form, turn, token, median(counts[-9:])])
    sql.refresh_statistics()
    print(json.dumps(found))


def time_saves(
    installations: dict[str, Installation], items: int
) -> dict[tuple[str, str, str], tuple[float, int]]:
    """Return the median milliseconds and statements of a save, by form, turn and database."""
    saves, statements, seconds = {}, {}, defaultdict(list)
    for database, installation in installations.items():
        code = f"from benchmarks.saves import set_up; set_up({items})"
        people = json.loads(installation.run("shell", "--no-imports", "-c", code).stdout)
        port = int(installation.serve().url.rpartition(":")[2])
        for form, turn, token, count in people:
            client = Client(port, Authorization=f"Token {token}")
            saves[form, turn, database] = annotator(form, turn, client.post)
            statements[form, turn, database] = count
    for form in FORMS:
        for who in [who for who in saves if who[0] == form] * (UNTIMED + items):
            save, started = next(saves[who]), time.perf_counter()
            save()
            seconds[who].append(time.perf_counter() - started)
    return {who: (median(seconds[who][UNTIMED:]) * 1000, statements[who]) for who in saves}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("items", type=int, nargs="?", default=300)
    items = parser.parse_args().items
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(running_postgres())
        with psycopg.connect(postgres.url(), autocommit=True) as server:
            server.execute("ALTER SYSTEM SET fsync = on")
        postgres.control("restart")
        installations = {
            "SQLite": Installation(folder / "sqlite"),
            "PostgreSQL": Installation(folder / "postgresql", DATABASE_URL=postgres.new_database()),
        }
        for installation in installations.values():
            stack.callback(installation.stop)
        found = time_saves(installations, items)
    print(f"The median of {items:,} saves\n")
    print("| Form | Answer | SQLite, ms | PostgreSQL, ms | Ratio | Statements on each |")
    print("|---|---|--:|--:|--:|--:|")
    for form in FORMS:
        for turn in TURNS:
            (ms, count), (other_ms, other_count) = (found[form, turn, one] for one in installations)
            print(
                f"| {form} | {turn} | {ms:.2f} | {other_ms:.2f} | {other_ms / ms:.2f} "
                f"| {count:.0f}, {other_count:.0f} |"
            )


if __name__ == "__main__":
    main()
