"""Agreement over time. Each item counts in one period."""

import numpy as np

from reliability.report import Json
from reliability.report.figures import brief
from reliability.stats import Study
from reliability.stats.arrays import Ints

MAX_PERIODS = 16
_PERIOD_DAYS = (1, 7, 14, 28, 91, 364)
# 5 January 1970 was a Monday, on which weeks begin.
_MONDAY = 4


def over_time(study: Study, day: Ints) -> list[Json]:
    """Items by the period in which they got their last answer."""
    answers = study.answers
    last = np.zeros(answers.sizes.size, day.dtype)
    np.maximum.at(last, answers.item, day)
    paired = last[answers.sizes > 1]
    for length in _PERIOD_DAYS:
        periods = np.unique((paired - _MONDAY) // length)
        if periods.size <= MAX_PERIODS:
            break
    period = ((last - _MONDAY) // length)[answers.item]
    return [
        {
            "from": str(np.datetime64(number * length + _MONDAY, "D")),
            "to": str(np.datetime64((number + 1) * length + _MONDAY - 1, "D")),
            **brief(study.where(period == number) if periods.size > 1 else study),
        }
        for number in periods.tolist()
    ]
