"""The runs that take a version from a first try to a labelled corpus, and how far it is."""

from typing import NamedTuple

from django.utils.http import urlencode

from classifier.models import Prompt, Run

STABILITY_ITEMS, STABILITY_REPEATS = 100, 3


class Stage(NamedTuple):
    key: str
    is_done: bool
    # The query of the page that estimates and starts its run.
    query: str


def stages_of(prompt: Prompt, url: str) -> list[Stage]:
    """Return them in order. A run on all items does the tuning and the sealed part too."""
    done = prompt.runs.filter(state=Run.State.DONE)
    whole = set(done.filter(limit=None).values_list("part", flat=True))

    def stage(key: str, is_done: bool, part: str, **plan: int) -> Stage:
        query: dict[str, str | int] = {"part": part, "repeats": 1, **plan, "url": url}
        return Stage(key, is_done, urlencode(query))

    def of_part(part: str) -> Stage:
        return stage(part, bool(whole & {part, Run.Part.ALL}), part)

    return [
        of_part(Run.Part.TUNING),
        of_part(Run.Part.VALIDATION),
        stage(
            "stability",
            done.filter(repeats__gt=1).exclude(part=Run.Part.TUNING).exists(),
            Run.Part.VALIDATION,
            limit=STABILITY_ITEMS,
            repeats=STABILITY_REPEATS,
        ),
        of_part(Run.Part.ALL),
    ]


def next_stage(stages: list[Stage]) -> Stage | None:
    """Return the one after the last that is done, since any may be left out."""
    last = max((place for place, one in enumerate(stages) if one.is_done), default=-1)
    return next(iter(stages[last + 1 :]), None)
