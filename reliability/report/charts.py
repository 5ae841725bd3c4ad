"""The report's charts, as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from annotation.charts import (
    Point,
    Scale,
    Series,
    area,
    caption,
    dot,
    fill,
    linked,
    picture,
    stroke,
)
from annotation.words import counted
from reliability.report import Json
from reliability.report.tables import Linker
from reliability.report.verdict import RELIABLE, TENTATIVE
from reliability.report.words import interval, number

WIDTH, PHONE_WIDTH, ROW, TOP = 540, 320, 26, 24
# How wide a name on a heat map may be.
_MAP_NAME = 240


class Mark(NamedTuple):
    name: str
    value: Json
    items: Json | None = None
    # A line of small print below the row.
    note: str = ""


class Bar(NamedTuple):
    name: str
    value: float
    items: Json | None = None
    tone: str = "mark"


@dataclass(frozen=True)
class Intervals:
    """A dot and its interval for each figure, against the two lines that α is read by."""

    marks: Sequence[Mark]
    # A figure to compare the marks with, such as α as it is.
    now: float | None = None
    # Shares are not read against the lines, and their scale ends near the largest.
    shares: bool = False

    def svg(self, title: str, link: Linker | None, width: int = WIDTH) -> str:
        rows = _RowLayout.fitting(self.marks, width, most=250)
        scale, form = Scale(_lowest(self.marks), rows.left, width - 26), ".1f"
        if self.shares:
            largest = max(mark.value["high"] or mark.value["value"] for mark in self.marks)
            scale, form = scale._replace(low=0, high=max(math.ceil(largest * 5), 1) / 5), ".0%"
        notes = [_wrap_note(mark.note, width) for mark in self.marks]
        step = rows.height + 16 * max(map(len, notes))
        bottom = TOP + step * len(self.marks)
        # Lines break off wherever a name or a note may run across the chart.
        spans = [(TOP + step * n + rows.height - ROW, ROW) for n in range(len(self.marks))]
        spans = [(TOP, bottom - TOP)] if step == ROW else spans

        def rule(value: float, tone: str, dashed: bool = False) -> str:
            x = scale(value)
            return "".join(
                stroke(x, y + 2, x, y + size - 4, tone, dashed=dashed) for y, size in spans
            )

        parts = [
            rule(tick, "grid")
            + caption(scale(tick), bottom + 13, format(tick, form), "muted", "middle")
            for tick in scale.ticks()
        ]
        for line, side in () if self.shares else ((TENTATIVE, "end"), (RELIABLE, "start")):
            parts.append(rule(line, "muted", dashed=True))
            parts.append(caption(scale(line), TOP - 6, f"{line:.3f}", "muted", side))
        if self.now is not None:
            parts.append(rule(self.now, "serious"))
            parts.append(caption(scale(self.now), bottom + 30, "as it is", "serious", "middle"))
        for n, (name, figure, items, _) in enumerate(self.marks):
            y = TOP + step * n + rows.height - ROW / 2
            shown = f"{figure['value']:.1%}" if self.shares else number(figure["value"], 2)
            shapes = rows.heading(y, name, shown)
            for k, note in enumerate(notes[n]):
                shapes += f'<g font-size="11">{caption(0, y + 22 + 14 * k, note, "muted")}</g>'
            if figure["low"] is not None:
                shapes += stroke(scale(figure["low"]), y, scale(figure["high"]), y, "mark", width=2)
            if figure["value"] is not None:
                shapes += dot(scale(figure["value"]), y, sure=figure["low"] is not None)
            parts.append(linked(shapes, _describe(name, figure), _address(items, link)))
        return picture(title, width, bottom + (20 if self.now is None else 38), parts)


def gauge(verdict: Json) -> str:
    """Draw α and its interval over the three stretches of the scale that give the verdicts."""
    alpha, edges = verdict["alpha"], (6, 140, 222, PHONE_WIDTH - 6)
    low, value, high = np.interp(
        [alpha["low"], alpha["value"], alpha["high"]],
        (min(alpha["low"], 0), TENTATIVE, RELIABLE, 1),
        edges,
    )
    parts = [stroke(edges[0], 27, edges[-1], 27, "grid", width=8)]
    for x, line in zip(edges[1:], (TENTATIVE, RELIABLE), strict=False):
        parts += [stroke(x, 18, x, 36, "muted"), caption(x, 12, f"{line:.3f}", "muted", "middle")]
    for (start, end), name in zip(
        pairwise(edges), ("not reliable", "tentative", "reliable"), strict=True
    ):
        parts.append(caption((start + end) / 2, 51, name, "muted", "middle"))
    parts += [stroke(low, 27, high, 27, "mark", width=3), dot(value, 27, sure=True)]
    return picture(verdict["text"], PHONE_WIDTH, 56, parts, kind="gauge")


@dataclass(frozen=True)
class Timeline:
    marks: Sequence[Mark]

    def svg(self, title: str, link: Linker | None, width: int = WIDTH) -> str:
        points = [
            Point(
                name,
                _describe(name, figure),
                figure["value"],
                figure["low"],
                figure["high"],
                _address(items, link),
            )
            for name, figure, items, _ in self.marks
        ]
        series = Series(points, lowest=_lowest(self.marks), lines=(TENTATIVE, RELIABLE))
        return series.svg(title, width)


@dataclass(frozen=True)
class Bars:
    bars: Sequence[Bar]
    shares: bool = False

    def svg(self, title: str, link: Linker | None, width: int = WIDTH) -> str:
        rows = _RowLayout.fitting(self.bars, width, most=345)
        longest = 1 if self.shares else max(bar.value for bar in self.bars) or 1
        parts = []
        for n, (name, value, items, tone) in enumerate(self.bars):
            y = rows.height * (n + 1) - ROW / 2
            shown = f"{value:.0%}" if self.shares else f"{value:,}"
            length = (width - rows.left) * value / longest
            bar = f'<rect x="{rows.left}" y="{y - 7:g}" width="{length:.1f}" height="14" rx="2" '
            shapes = f"{rows.heading(y, name, shown)}{bar}{fill(tone)}/>"
            parts.append(linked(shapes, f"{name}: {shown}", _address(items, link)))
        return picture(title, width, rows.height * len(self.bars), parts)


@dataclass(frozen=True)
class HeatMap:
    """Counts in a grid. `cells` maps (row, column) to a count and the items behind it."""

    rows: Sequence[str]
    columns: Sequence[str]
    cells: dict[tuple[int, int], tuple[int, Json | None]]
    unit: str

    def svg(self, title: str, link: Linker | None) -> str:
        left = min(max(map(_width, self.rows)), _MAP_NAME) + 12
        slant = min(max(map(_width, self.columns)), _MAP_NAME) * 0.72
        top, most = slant + 16, max(4, *(count for count, _ in self.cells.values()))
        width = max(28 if len(self.columns) > 10 else 44, 7 * len(str(most)) + 8)
        right, bottom = left + width * len(self.columns), top + 22 * len(self.rows)
        parts = [stroke(left, bottom, right, bottom, "grid")]
        for n, name in enumerate(self.rows):
            parts.append(stroke(left, top + 22 * n, right, top + 22 * n, "grid"))
            parts.append(
                caption(left - 8, top + 22 * n + 15, _shorten(name, _MAP_NAME), "ink", "end")
            )
        for n, name in enumerate(self.columns):
            x = left + width * n
            turn = f"translate({x + width / 2:g} {top - 6:g}) rotate(-45)"
            parts.append(
                f'<g transform="{turn}">{caption(0, 0, _shorten(name, _MAP_NAME), "ink")}</g>'
            )
            parts.append(stroke(x, top, x, bottom, "grid"))
        parts.append(stroke(right, top, right, bottom, "grid"))
        for (row, column), (count, items) in self.cells.items():
            x, y, share = left + width * column, top + 22 * row, math.sqrt(count / most)
            # Shades skip the middle, where neither dark nor light figures could be read.
            depth = 0.08 + 0.5 * share if share < 0.7 else 0.7 + 0.3 * share
            shapes = (
                f'<rect x="{x:g}" y="{y:g}" width="{width}" height="22" {fill("mark")} '
                f'fill-opacity="{depth:.2f}"/>'
            ) + caption(
                x + width / 2, y + 15, str(count), "ink" if share < 0.7 else "bright", "middle"
            )
            about = f"{self.rows[row]} and {self.columns[column]}: {counted(count, self.unit)}"
            parts.append(linked(shapes, about, _address(items, link)))
        return picture(title, right + slant, bottom + 2, parts, kind="map")


class _RowLayout(NamedTuple):
    """A row's name stands left of its value and mark, or above them where that leaves no room."""

    width: int
    height: int
    # Where the marks begin, and how wide a name may be.
    left: int
    room: float

    @classmethod
    def fitting(
        cls, rows: Sequence[Mark] | Sequence[Bar], width: int, *, most: int
    ) -> "_RowLayout":
        left = round(min(max(_width(row.name) for row in rows) + 4, most)) + 60
        if width - left < 135:
            return cls(width, ROW + 16, 60, width)
        return cls(width, ROW, left, left - 60)

    def heading(self, y: float, name: str, value: str) -> str:
        top = y + ROW / 2 - self.height
        baseline = y + 4 if self.height == ROW else top + 13
        return (
            area(0, top, self.width, self.height)
            + caption(0, baseline, _shorten(name, self.room), "ink")
            + caption(self.left - 14, y + 4, value, "ink", "end")
        )


def _lowest(marks: Sequence[Mark]) -> float:
    ends = [mark.value[end] for mark in marks for end in ("value", "low")]
    return max(math.floor(min([0.4, *(end for end in ends if end is not None)]) * 5) / 5, -1)


def _describe(name: str, figure: Json) -> str:
    return f"{name}: {interval(figure)}. {figure['reason'] or ''}".strip()


def _width(text: str) -> float:
    """Return about how many pixels the text takes in a wide typeface."""
    return sum(
        13
        if east_asian_width(c) in "WF" or c in "mwMW"
        else 9
        if c.isupper()
        else 4.6
        if c in " fijlrt.,-"
        else 7.8
        for c in text
    )


def _wrap_note(note: str, width: int) -> list[str]:
    """Break small print into two lines at most."""
    words, room = note.split(), width * 12.5 / 11
    fitting = sum(end <= room for end in accumulate(_width(f"{word} ") for word in words))
    lines = (" ".join(words[:fitting]), " ".join(words[fitting:]))
    return [_shorten(line, room) for line in lines if line]


def _shorten(name: str, room: float) -> str:
    """Shorten a name in its middle, since labels often differ only in their valence."""
    shown, keep = name, min(len(name), int(room / 4))
    while _width(shown) > room and keep > 3:
        keep -= 1
        tail = min(11, keep // 2)
        shown = f"{name[: keep - tail]}…{name[-tail:]}"
    return shown


def _address(items: Json | None, link: Linker | None) -> str | None:
    return None if link is None or items is None else link(items)
