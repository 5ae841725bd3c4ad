"""A project in which simulated annotators have marked passages."""

import random

from annotation.items.additions import NewItem
from tests.annotation.passages.study import EVIDENCE, mark, marked
from tests.built_once import built_once
from tests.factories import make_member, make_project

NAMES = ("Dr Lee", "Ms Okafor 😀", "the minister", "a farmer")
CLAIMS = ("the sea is rising", "rents will fall", "=nothing has changed", "<b>it</b> is too late")


def news(count):
    return [
        NewItem(
            str(n),
            f"On day {n}, {NAMES[n % 4]} said that {CLAIMS[n // 4 % 4]}. Nobody asked why.",
            metadata={"desk": "ab"[n % 2]},
        )
        for n in range(count)
    ]


def passages_in(text, draw=None):
    """Return the speaker and the claim. With `draw`, some are missed, cut short or mislabelled."""
    name, claim = (next(one for one in quotes if one in text) for quotes in (NAMES, CLAIMS))
    slip = draw.random() if draw else 1
    source = marked(name, "Critic" if slip < 0.12 else "Source", text)
    return [source, marked(claim[: 7 if slip > 0.85 and draw else None], "Claim", text)][
        : 1 if 0.3 < slip < 0.36 else 2
    ]


@built_once
def marked_project(items=30, *, people=("ann", "bob"), others=(), **options):
    """Return the project, its annotators, and a curator who does not annotate."""
    codebook = {"questions": [EVIDENCE | {"cannot_tell": True}, *others]}
    project = make_project(codebook=codebook, items=news(items), **options)
    team, draw = [make_member(project, name) for name in people], random.Random(1)
    curator = make_member(project, "cy", "curator")
    for item in project.items.order_by("id"):
        for member in team:
            rest = {one["name"]: [draw.choice(one["labels"])] for one in others}
            mark(member, item, *passages_in(item.text, draw), **rest)
    project.refresh_from_db()
    return project, team, curator
