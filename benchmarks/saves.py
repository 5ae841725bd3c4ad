"""A save of 20 questions beside a save of one, through the API.

python -m benchmarks.saves [ITEMS]

Two simulated annotators answer every item of both projects in turns, so that a busy machine slows
both alike. A first answer settles nothing; a second one makes gold or a dispute of each question.
"""

import argparse
import random
from collections import defaultdict
from statistics import median
from typing import Any

from django.db import connection

from benchmarks.timing import Cost, installation, stopwatch

LABELS = ["Yes", "No", "Partly", "Unclear"]
# How often an annotator gives a question's usual answer for the item.
ACCURACY = 0.9


def time_saves(sizes: tuple[int, ...], items: int) -> dict[tuple[str, int], list[Cost]]:
    """Return the cost of each save, by whose turn it was and by the number of questions."""
    from tests.factories import api_client, make_member, make_project

    clients, draw, costs = {}, random.Random(0), defaultdict(list)
    for size in sizes:
        questions = [{"name": f"q{number}", "labels": LABELS} for number in range(size)]
        project = make_project(f"of{size}", codebook={"questions": questions}, items=items)
        for turn in ("first", "second"):
            clients[turn, size] = api_client(make_member(project, turn))

    def post(turn: str, size: int, path: str, **body: object) -> Any:
        url = f"/api/v1/projects/of{size}/{path}/"
        reply = clients[turn, size].post(url, body, HTTP_HOST="localhost")
        assert reply.status_code < 300, reply.content
        return reply.data

    served = {who: post(*who, "next") for who in clients}
    for _ in range(items):
        usual = draw.choices(LABELS, k=max(sizes))
        for turn, size in clients:
            answers = {
                f"q{number}": [label if draw.random() < ACCURACY else draw.choice(LABELS)]
                for number, label in enumerate(usual[:size])
            }
            item = served[turn, size]["item"]["id"]
            with stopwatch() as cost:
                reply = post(turn, size, "answers", item=item, answers=answers, key=str(item))
            served[turn, size] = reply["next"]
            costs[turn, size].append(cost)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("items", type=int, nargs="?", default=500)
    items = parser.parse_args().items
    with installation():
        costs = time_saves((1, 20), items)
        print(f"The median of {items:,} saves on {connection.display_name}\n")
    print("| Answer | Questions | ms | ms CPU | Statements | CPU, times that of one |")
    print("|---|--:|--:|--:|--:|--:|")
    for (turn, size), found in sorted(costs.items()):
        cpu, of_one = (median(one.cpu for one in costs[turn, n]) for n in (size, 1))
        print(
            f"| {turn} | {size} | {median(one.wall for one in found) * 1000:.2f} "
            f"| {cpu * 1000:.2f} | {median(one.queries for one in found):.0f} "
            f"| {cpu / of_one:.2f} |"
        )


if __name__ == "__main__":
    main()
