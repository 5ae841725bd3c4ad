"""What a guide is made of, and the seam by which any app adds to it.

An app registers functions by their dotted paths when it is ready. Each takes a
`annotation.guide.study.Study`, and must stay quick on a project of a million items.
"""

from typing import Literal, NamedTuple

State = Literal["done", "under_way", "to_do", "skipped"]
# The stages of a study in order, with their titles.
STAGE_TITLES = {
    "codebook": "Codebook",
    "texts": "Texts",
    "team": "Team",
    "pilot": "Pilot",
    "coding": "Main coding",
    "gold": "Gold",
    "report": "Report",
}


class Link(NamedTuple):
    title: str
    url: str


class Stage(NamedTuple):
    """Where one stage stands. The first that is open and has a `step` gives the next step."""

    state: State
    summary: str
    # Where to look at it or change it.
    link: Link | None = None
    # Why to follow the link now, if this person can take the stage further by doing so.
    step: str = ""


class Waiting(NamedTuple):
    """Things of one kind that wait for this person."""

    key: str
    count: int  # type: ignore[assignment]
    text: str
    link: Link
    # Others cannot go on until it is dealt with, so it comes before any stage's step.
    blocks: bool = False

    @property
    def as_step(self) -> str:
        return f"{self.text}." if self.blocks else f"Waiting for you: {self.text}."


STAGES: dict[str, str] = {}
WAITING: dict[str, str] = {}


def register_stage(key: str, function: str) -> None:
    """Have a function return the `Stage` with this key of `STAGE_TITLES`, for curators."""
    STAGES[key] = function


def register_waiting(role: str, function: str) -> None:
    """Have a function yield what is `Waiting` for members of this role or a higher one."""
    WAITING[function] = role
