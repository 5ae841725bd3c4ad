"""How fast each person has been working lately."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import Count, DateField, Func, Max, Q, QuerySet, Sum

from annotation.guide.forecast import CROWD
from annotation.models import Assignment, Member
from annotation.work.holds import HOLD

Kind = Assignment.Kind
# A pace is of the last two weeks, days off included. After a week away, someone has stopped.
WINDOW_DAYS, STOPPED_DAYS = 14, 7
# A first sitting says nothing of how often someone will come back.
MIN_DAYS = 3
# Of each person's answers, only this many of the latest are read.
MAX_READ = 10_000


@dataclass(frozen=True)
class Pace:
    # A member's, or `CROWD`.
    id: int
    name: str
    answered: int
    quota: int | None
    # The answers of each day in the window, since this person began.
    days: Sequence[int]
    last_hour: int
    last_at: datetime | None
    # How many answers have a time, and the sum of those times. Breaks are left out.
    timed: int
    total_seconds: float
    # The share of their answers that were not hidden checks or repeats.
    useful: float
    is_working: bool

    @property
    def per_day(self) -> float | None:
        return sum(self.days) / len(self.days) if len(self.days) >= MIN_DAYS else None

    @property
    def seconds(self) -> float | None:
        return self.total_seconds / self.timed if self.timed else None


def read_paces(members: Sequence[Member], workers: set[int], now: datetime) -> list[Pace]:
    """Return the members' paces. Those whose ids are in `workers` share one."""
    rows: dict[int, list[dict[str, Any]]] = defaultdict(list)
    for answers in _latest_answers(members):
        for row in _count_by_day(answers, now):
            rows[CROWD if row["member"] in workers else row["member"]].append(row)
    # Until someone has worked today, today is not yet a day off.
    today = now.date()
    is_begun = any(row["day"] == today for own in rows.values() for row in own)
    end = today if is_begun else today - timedelta(days=1)
    paces = [
        Pace(one.pk, one.name, one.answered, one.quota, **_sum_up(rows[one.pk], [one], end, now))
        for one in members
        if one.pk not in workers
    ]
    if crowd := [one for one in members if one.pk in workers]:
        answered = sum(one.answered for one in crowd)
        recent = _sum_up(rows[CROWD], crowd, end, now)
        paces.append(Pace(CROWD, f"Crowd of {len(crowd):,}", answered, None, **recent))
    return paces


def _latest_answers(members: Sequence[Member]) -> Iterator[QuerySet[Assignment]]:
    answered = Assignment.objects.filter(status=Assignment.Status.ANSWERED)
    yield answered.filter(member__in=[one.pk for one in members if 0 < one.answered <= MAX_READ])
    for member in members:
        if member.answered > MAX_READ:
            latest = answered.filter(member=member).order_by("-id").values_list("id", flat=True)
            yield answered.filter(member=member, id__gt=next(iter(latest[MAX_READ:][:1]), 0))


def _count_by_day(answers: QuerySet[Assignment], now: datetime) -> QuerySet[Any, Any]:
    """Days are those of UTC: with a time zone, SQLite would call Python for each row."""
    given_here = answers.filter(load=None, imported=False, answered_at__lte=now)
    is_timed = Q(seconds__gt=0, seconds__lte=HOLD.total_seconds())
    return (
        given_here.exclude(kind=Kind.TRAINING)
        .values("member", day=Func("answered_at", function="DATE", output_field=DateField()))
        .annotate(
            count=Count("id"),
            probes=Count("id", filter=Q(kind__in=[Kind.CHECK, Kind.REPEAT])),
            last_hour=Count("id", filter=Q(answered_at__gt=now - timedelta(hours=1))),
            last_at=Max("answered_at"),
            timed=Count("id", filter=is_timed),
            total_seconds=Sum("seconds", filter=is_timed, default=0.0),
        )
    )


def _sum_up(
    rows: list[dict[str, Any]], members: Sequence[Member], end: date, now: datetime
) -> dict[str, Any]:
    by_day = Counter[date]()
    for row in rows:
        by_day[row["day"]] += row["count"]
    length = min((end - min(by_day)).days + 1, WINDOW_DAYS) if by_day else 0
    last_at = max((row["last_at"] for row in rows), default=None)
    is_recent = last_at is not None and now - last_at < timedelta(days=STOPPED_DAYS)
    return {
        "days": [by_day[end - timedelta(days=back)] for back in reversed(range(length))],
        "last_at": last_at,
        "useful": 1 - sum(row["probes"] for row in rows) / (by_day.total() or 1),
        "is_working": is_recent and any(one.status == Member.Status.ACTIVE for one in members),
        **{key: sum(row[key] for row in rows) for key in ("last_hour", "timed", "total_seconds")},
    }
