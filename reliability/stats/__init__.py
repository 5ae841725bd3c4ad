"""Agreement coefficients with intervals, in NumPy and with no Django. See docs/statistics.md.

>>> from reliability.stats import Answers, alpha
>>> answers = Answers.from_matrix([[1, 2, 2, 3, None], [1, 2, 3, 3, 1]])
>>> round(alpha(answers).figure().value, 3)
0.667
"""

from reliability.stats.answers import Answers
from reliability.stats.coefficients import alpha, difference, gwet, multi_pi, percent
from reliability.stats.distances import Interval, Nominal, Ordinal, Ratio, Table
from reliability.stats.intervals import Estimate, Figure, jackknife
from reliability.stats.pairs import cohen_kappa, pair_tallies
from reliability.stats.passages.study import PassageStudy
from reliability.stats.per_label import per_label
from reliability.stats.sets import Sets
from reliability.stats.study import Study

__all__ = [
    "Answers",
    "Estimate",
    "Figure",
    "Interval",
    "Nominal",
    "Ordinal",
    "PassageStudy",
    "Ratio",
    "Sets",
    "Study",
    "Table",
    "alpha",
    "cohen_kappa",
    "difference",
    "gwet",
    "jackknife",
    "multi_pi",
    "pair_tallies",
    "per_label",
    "percent",
]
