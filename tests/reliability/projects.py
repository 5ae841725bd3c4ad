"""Projects that simulated annotators have worked on."""

import random

from annotation.items.additions import NewItem
from tests.built_once import built_once
from tests.factories import answer, make_member, make_project

HEADLINE_LABELS = [
    "Sales - Positive",
    "Sales - Neutral",
    "Product - Negative",
    "Financials - Neutral",
    "Spam",
]


@built_once
def worked_project(items=60, *, codebook="headlines", labels=HEADLINE_LABELS, **options):
    """The project, two annotators who have answered everything, and a curator."""
    rows = [
        NewItem(str(n), f"Text {n}", document=f"d{n % 3}", metadata={"desk": "ab"[n % 2]})
        for n in range(items)
    ]
    project = make_project(codebook=codebook, items=rows, **options)
    ana, bo, cy = (make_member(project, *who) for who in (["ana"], ["bo"], ["cy", "curator"]))
    draw = random.Random(0)
    for item in project.items.order_by("id"):
        truth = draw.choice(labels)
        for member in (ana, bo):
            answer(member, item, truth if draw.random() < 0.8 else draw.choice(labels))
    project.refresh_from_db()
    return project, ana, bo, cy
