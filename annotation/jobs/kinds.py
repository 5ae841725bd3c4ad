"""The kinds of background job. Each app registers its own when it is ready."""

from dataclasses import dataclass
from typing import Literal

Change = Literal["items", "answers", "gold", "codebook", "settings", "predictions"]

QUEUES = QUICK_QUEUE, HEAVY_QUEUE, CALLS_QUEUE = "reports", "training", "calls"
# On one machine, so many jobs of the calls queue run at once, on threads that are added for them.
CALLING_JOBS = 3


@dataclass(frozen=True)
class JobKind:
    name: str
    title: str
    # The dotted path of a function that takes the Job, and its arguments by name. It must be
    # safe to run twice, and to be killed.
    function: str
    # The changes to a project that make this job due.
    after: tuple[Change, ...] = ()
    # Heavy jobs have a queue of their own, and run in a process that exits when they are done.
    heavy: bool = False
    # A heavy job that mostly waits for another server has a third queue, and holds up no other.
    calls_out: bool = False
    # The least rest between two runs, in seconds.
    rest: float = 0
    # Work on up to this many items is done in the request instead: see `want_if_large`.
    request_limit: int = 0

    @property
    def queue(self) -> str:
        return CALLS_QUEUE if self.calls_out else HEAVY_QUEUE if self.heavy else QUICK_QUEUE


KINDS: dict[str, JobKind] = {}


def register(kind: JobKind) -> None:
    KINDS[kind.name] = kind
