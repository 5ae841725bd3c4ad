"""When the work will be done, if each person keeps their pace. It imports no Django.

Dividing the answers that are left by the team's rate would be wrong: an item needs different
people, so a quick annotator cannot make up for a slow one. The queue is played through instead.
"""

import heapq
import math
import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

# Stands for all crowd workers, who come and go and can together give an item any number of answers.
CROWD = 0
# Standard errors to each side. With simulated annotators, the range holds most true days.
_SPREAD = 1.5


class OpenItem(NamedTuple):
    places: int
    # The ids of those who have had it, and of those for whom it is kept, if it is kept for any.
    had_by: frozenset[int] = frozenset()
    kept_for: frozenset[int] = frozenset()


class Backlog(NamedTuple):
    """The items that lack answers, in the order of serving, or a sample of them."""

    items: Sequence[OpenItem]
    # How many items each of these stands for.
    scale: float = 1
    # By member id: the answers that only they can give, to items that they hold or to follow-ups.
    owed: Mapping[int, int] = {}
    # Who has to answer every item.
    principal: int | None = None

    @property
    def answers(self) -> int:
        return round(self.scale * sum(item.places for item in self.items)) + sum(self.owed.values())


class Finish(NamedTuple):
    # In the unit of time that the rates have.
    time: float
    # Who gives the last answer.
    last: int | None
    # The answers that none of these people can give.
    unfilled: int


def play_through(
    backlog: Backlog, rates: Mapping[int, float], quotas_left: Mapping[int, int]
) -> Finish:
    """Give each person their next item whenever they are free, until nobody has one."""
    places, scale = [item.places for item in backlog.items], backlog.scale
    owed_by_principal = [backlog.principal not in (None, *item.had_by) for item in backlog.items]
    rates = {id: rate for id, rate in rates.items() if rate > 0}
    allowed = {id: left - backlog.owed.get(id, 0) for id, left in quotas_left.items()}

    def is_open(index: int, id: int) -> bool:
        item, reserved = backlog.items[index], owed_by_principal[index] and id != backlog.principal
        return (
            places[index] > reserved
            and id not in item.had_by
            and (not item.kept_for or id in item.kept_for)
        )

    free = sorted((backlog.owed.get(id, 0) / rate, id, 0) for id, rate in rates.items())
    time, last = 0.0, None
    while free:
        now, id, index = heapq.heappop(free)
        if now > time:
            time, last = now, id
        index = next((n for n in range(index, len(places)) if is_open(n, id)), len(places))
        if index < len(places) and allowed.get(id, math.inf) >= scale / 2:
            places[index] -= 1
            owed_by_principal[index] &= id != backlog.principal
            if id in allowed:
                allowed[id] -= round(scale)
            heapq.heappush(free, (now + scale / rates[id], id, index + (id != CROWD)))
    abandoned = sum(count for id, count in backlog.owed.items() if id not in rates)
    return Finish(time, last, round(scale * sum(places)) + abandoned)


def likely_range(days: float, *histories: Sequence[int]) -> tuple[float, float]:
    """Return the fewest and most days that are likely, given the answers of each past day.

    The least steady history counts. Both the rate and the days to come are uncertain.
    """
    error = max(
        statistics.stdev(counts)
        / statistics.mean(counts)
        * math.sqrt(1 / len(counts) + 1 / max(days, 1))
        for counts in histories
        if len(counts) > 1 and any(counts)
    )
    return days / math.exp(_SPREAD * error), days * math.exp(_SPREAD * error)
