"""The age and order of stored times, on a machine whose clock may have been set back since."""

from datetime import datetime, timedelta

from django.utils import timezone

# The clocks of two servers may differ by this much. A time further ahead is of unknown age.
SKEW = timedelta(seconds=5)


def last(span: timedelta) -> tuple[datetime, datetime]:
    """The times that are at most `span` old, for a `__range` lookup."""
    now = timezone.now()
    return now - span, now + SKEW


def is_recent(moment: datetime, span: timedelta) -> bool:
    """Whether it is less than `span` old."""
    earliest, latest = last(span)
    return earliest < moment <= latest


def now_after(*earlier: datetime | None) -> datetime:
    """Return the time for an event that must count as later than those, whatever the clock says."""
    return max([timezone.now(), *(one + timedelta.resolution for one in earlier if one)])
