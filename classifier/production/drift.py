"""How a model's score moves with the dates of the gold, and whether it has fallen."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from annotation.codebook import LabelIds
from reliability.stats import jackknife
from reliability.stats.arrays import Ints, Mask
from reliability.stats.intervals import Figure
from reliability.stats.units import unit_codes

Json = dict[str, Any]
MOST_PERIODS, USUAL_ITEMS = 24, 20
# A fall takes this many items on each side, this size, and this many standard errors. It is
# looked for again whenever gold arrives, so the usual two would raise too many false alarms.
LEAST_ITEMS, LEAST_FALL, STANDARD_ERRORS = 30, 0.05, 3
# The first day of a date's period, and how that is written. The finest comes first.
_PERIODS: dict[str, tuple[Callable[[datetime.date], datetime.date], str]] = {
    "day": (lambda date: date, "%Y-%m-%d"),
    "week": (lambda date: date - datetime.timedelta(date.weekday()), "%Y-%m-%d"),
    "month": (lambda date: date.replace(day=1), "%Y-%m"),
    "quarter": (lambda date: date.replace(month=(date.month - 1) // 3 * 3 + 1, day=1), "%Y-%m"),
    "year": (lambda date: date.replace(month=1, day=1), "%Y"),
}


class _Scores:
    """F1 over all labels at once, which for single labels is accuracy, on parts of the items."""

    def __init__(self, gold: Sequence[LabelIds], given: Sequence[LabelIds], unit: Ints) -> None:
        self._counts = np.array(list(map(cache(_matches), gold, given)))
        self._unit = unit

    def of(self, part: Mask) -> Figure:
        return self._figure(self._left_out(part), part)

    def change(self, later: Mask) -> Figure:
        return self._figure(self._left_out(later) - self._left_out(~later), later | ~later)

    def _left_out(self, part: Mask) -> np.ndarray:
        """The score of the part, and then its score without each unit."""
        sums = (np.bincount(self._unit, counts * part) for counts in self._counts.T)
        right, total = (by_unit.sum() - np.r_[0, by_unit] for by_unit in sums)
        return right / np.maximum(total, 1)

    def _figure(self, scores: np.ndarray, part: Mask) -> Figure:
        return jackknife(scores[0], scores[1:][np.unique(self._unit[part])], fisher=False)


def _matches(gold: LabelIds, given: LabelIds) -> tuple[int, int]:
    """Twice the labels in common, and all the labels. "None applies" counts as one."""
    first, second = set(gold or [None]), set(given or [None])
    return 2 * len(first & second), len(first) + len(second)


def over_time(
    gold: Sequence[LabelIds],
    given: Sequence[LabelIds],
    *,
    day: Ints,
    document: Ints,
    text: Ints,
    trained_until: datetime.date | None,
) -> Json | None:
    """Return the score in each period and any `fall`, or None if there are not two periods.

    Each item has its date as an ordinal in `day`, and the ids of its document and its text.
    """
    if len(day) < LEAST_ITEMS:
        return None
    unit, start = _periods(day)
    if len(starts := np.unique(start)) < 2:
        return None
    scores = _Scores(gold, given, unit_codes(document, text))
    last_learnt = trained_until.toordinal() if trained_until else day.max()

    def period(first_day: int) -> Json:
        figure, days = scores.of(start == first_day), day[start == first_day]
        has_interval = figure.low is not None and figure.high is not None
        return {
            "name": datetime.date.fromordinal(first_day).strftime(_PERIODS[unit][1]),
            "items": len(days),
            "later_items": int((days > last_learnt).sum()),
            "value": figure.value,
            "low": max(figure.low or 0, 0) if has_interval else None,
            "high": min(figure.high or 0, 1) if has_interval else None,
        }

    # The fall may have come after the training, or only in the latest periods.
    latest = np.sort(start)[-LEAST_ITEMS]
    falls = [fall for cut in {last_learnt + 1, latest} for fall in _fall(scores, day, cut)]
    return {
        "unit": unit,
        "periods": list(map(period, starts[-MOST_PERIODS:].tolist())),
        "fall": max(falls, key=lambda fall: fall["before"] - fall["after"], default=None),
    }


def _periods(day: Ints) -> tuple[str, Ints]:
    """Return the finest unit whose periods are few and well filled, and each item's first day."""
    days, place = np.unique(day, return_inverse=True)
    dates = list(map(datetime.date.fromordinal, days.tolist()))
    chosen = "day", day
    for unit, (first_day, _) in _PERIODS.items():
        start = np.array([first_day(date).toordinal() for date in dates])[place]
        sizes = np.unique(start, return_counts=True)[1]
        if len(sizes) < 2:
            break
        chosen = unit, start
        if len(sizes) <= MOST_PERIODS and np.median(sizes) >= USUAL_ITEMS:
            break
    return chosen


def _fall(scores: _Scores, day: Ints, first_day: int) -> Iterator[Json]:
    """Yield the fall from this day on, if it is beyond doubt."""
    later = day >= first_day
    if min(later.sum(), (~later).sum()) < LEAST_ITEMS:
        return
    change = scores.change(later)
    if change.se is None or change.value is None:
        return
    if -change.value >= max(LEAST_FALL, STANDARD_ERRORS * change.se):
        yield {
            "since": datetime.date.fromordinal(int(day[later].min())).isoformat(),
            "items": int(later.sum()),
            "before": scores.of(~later).value,
            "after": scores.of(later).value,
        }
