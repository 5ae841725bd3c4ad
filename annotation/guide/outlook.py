"""The forecast in words: a date where the work so far supports one, and otherwise the reason."""

import math
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import zip_longest
from typing import Literal, NamedTuple

from django.utils import timezone
from django.utils.formats import date_format

from annotation.guide.forecast import Backlog, likely_range, play_through
from annotation.guide.paces import MIN_DAYS, STOPPED_DAYS, Pace
from annotation.words import counted, duration
from annotation.work.holds import HOLD

State = Literal["done", "no_work", "stopped", "today", "too_early", "short", "dated"]
# The longest that people are expected to keep up the pace of the last hour.
MAX_SITTING_HOURS = 4
# Beyond this, a date would be a pretence.
MAX_DAYS = 730
MIN_TIMED = 10


class Outlook(NamedTuple):
    state: State
    text: str
    answers_left: int = 0
    hours_of_work: float | None = None
    done_on: date | None = None
    earliest: date | None = None
    latest: date | None = None


def foresee(backlog: Backlog, paces: Sequence[Pace], now: datetime) -> Outlook:
    if not (left := backlog.answers):
        return Outlook("done", "No answers are wanted now.")
    timed, hours = sum(pace.timed for pace in paces), None
    amount = f"{'About ' if backlog.scale > 1 else ''}{counted(_rounded(left, backlog), 'answer')}"
    amount += " to go"
    if timed >= MIN_TIMED:
        hours = left * sum(pace.total_seconds for pace in paces) / timed / 3600
        amount += f", or about {_duration(hours)} of work in all"
    when = _find_end(backlog, paces, now)
    return when._replace(text=f"{amount}. {when.text}", answers_left=left, hours_of_work=hours)


def _find_end(backlog: Backlog, paces: Sequence[Pace], now: datetime) -> Outlook:
    if not any(pace.last_at for pace in paces):
        return Outlook("no_work", "There will be a date once people have begun.")
    if not (working := [pace for pace in paces if pace.is_working]):
        reason = f"Nobody who can still work has answered in {STOPPED_DAYS} days"
        return Outlook("stopped", f"{reason}, so there is no date.")
    quotas = {one.id: one.quota - one.answered for one in working if one.quota is not None}
    present = [one for one in working if one.last_at and now - one.last_at < HOLD]
    sitting = play_through(backlog, {one.id: one.last_hour * one.useful for one in present}, quotas)
    if not sitting.unfilled and sitting.time <= MAX_SITTING_HOURS:
        text = "If those at work now keep the pace of the last hour, it will be done in about"
        done_on = timezone.localdate(now + timedelta(hours=sitting.time))
        return Outlook("today", f"{text} {_duration(sitting.time)}.", done_on=done_on)
    team = [*map(sum, zip_longest(*(one.days[::-1] for one in working), fillvalue=0))]
    if len(team) < MIN_DAYS or sum(map(bool, team)) < 2:
        reason = f"A date needs work on at least two days, over {MIN_DAYS} days or more."
        return Outlook("too_early", reason)
    rates = {one.id: one.useful * sum(one.days) / max(len(one.days), MIN_DAYS) for one in working}
    finish = play_through(backlog, rates, quotas)
    if finish.unfilled:
        return Outlook(
            "short",
            f"There is no date, since {counted(_rounded(finish.unfilled, backlog), 'answer')} "
            "must come from people who have not been working, or need higher quotas.",
        )
    slowest = [one.days for one in working if one.id == finish.last]
    return _put_in_dates(finish.time, *likely_range(finish.time, team, *slowest), len(team), now)


def _put_in_dates(days: float, fewest: float, most: float, known: int, now: datetime) -> Outlook:
    opening = f"At the pace of the last {known} days, it"
    if days > MAX_DAYS:
        return Outlook("dated", f"{opening} would take about {counted(round(days / 365), 'year')}.")
    today = timezone.localdate(now)
    dates = [
        today + timedelta(days=math.ceil(min(n, 100 * MAX_DAYS))) for n in (days, fewest, most)
    ]
    on, first, last = (date_format(d, "j F" if d.year == today.year else "j F Y") for d in dates)
    text = f"{opening} will be done around {on}"
    text += "." if first == last else f", and probably between {first} and {last}."
    return Outlook("dated", text, done_on=dates[0], earliest=dates[1], latest=dates[2])


def _rounded(answers: int, backlog: Backlog) -> int:
    """A count from a sample has two digits to offer."""
    return answers if backlog.scale == 1 else round(answers, 2 - len(str(answers)))


def _duration(hours: float) -> str:
    return duration(3600 * hours)
