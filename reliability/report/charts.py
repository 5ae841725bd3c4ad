"""Charts as SVG. Their colours are attributes, so a saved file stands alone; pages restyle them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from textwrap import wrap
from typing import NamedTuple

from annotation.wording import counted
from reliability.report import Json
from reliability.report.tables import Linker, printable
from reliability.report.verdict import RELIABLE, TENTATIVE
from reliability.report.words import interval, number

WIDTH, PHONE_WIDTH, ROW, TOP = 540, 320, 26, 24
_CHARACTER = 6.7
_COLOURS = {
    "ink": "#1d2326",
    "muted": "#5a6266",
    "grid": "#e0ddd4",
    "mark": "#136a62",
    "serious": "#a62f27",
    "bright": "#ffffff",
}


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
        rows = _Rows.fitting(self.marks, width, most=250)
        scale, form = _Scale(_lowest(self.marks), rows.left, width - 18), ".1f"
        if self.shares:
            largest = max(mark.value["high"] or mark.value["value"] for mark in self.marks)
            scale, form = scale._replace(low=0, high=max(math.ceil(largest * 5), 1) / 5), ".0%"
        notes = [wrap(mark.note, width // 6, max_lines=2) for mark in self.marks]
        step = rows.height + 16 * max(map(len, notes))
        bottom = TOP + step * len(self.marks)
        parts = [
            _line(scale(tick), TOP, scale(tick), bottom, "grid")
            + _text(scale(tick), bottom + 15, format(tick, form), "muted", "middle")
            for tick in scale.ticks()
        ]
        for line, side in () if self.shares else ((TENTATIVE, "end"), (RELIABLE, "start")):
            parts.append(_line(scale(line), TOP - 8, scale(line), bottom, "muted", dashed=True))
            nudge = 6 if side == "end" else -6
            parts.append(_text(scale(line) + nudge, TOP - 12, f"{line:.3f}", "muted", side))
        if self.now is not None:
            parts.append(_line(scale(self.now), TOP, scale(self.now), bottom + 4, "serious"))
            parts.append(_text(scale(self.now), bottom + 30, "as it is", "serious", "middle"))
        for n, (name, figure, items, _) in enumerate(self.marks):
            y = TOP + step * n + rows.height - ROW / 2
            shown = f"{figure['value']:.1%}" if self.shares else number(figure["value"], 2)
            shapes = rows.heading(y, name, shown)
            for k, note in enumerate(notes[n]):
                shapes += f'<g font-size="11">{_text(0, y + 19 + 14 * k, note, "muted")}</g>'
            if figure["low"] is not None:
                shapes += _line(scale(figure["low"]), y, scale(figure["high"]), y, "mark", width=2)
            if figure["value"] is not None:
                shapes += _dot(scale(figure["value"]), y, sure=figure["low"] is not None)
            parts.append(_linked(shapes, _describe(name, figure), items, link))
        return _svg(title, width, bottom + (20 if self.now is None else 38), parts)


@dataclass(frozen=True)
class Timeline:
    marks: Sequence[Mark]

    def svg(self, title: str, link: Linker | None, width: int = WIDTH) -> str:
        scale, left, right = _Scale(_lowest(self.marks), 190, 12), 34, width - 44
        step = (right - left) / len(self.marks)
        parts = [
            _line(left, scale(tick), right, scale(tick), "grid")
            + _text(left - 8, scale(tick) + 4, f"{tick:.1f}", "muted", "end")
            for tick in scale.ticks()
        ]
        for line in (TENTATIVE, RELIABLE):
            parts.append(_line(left, scale(line), right, scale(line), "muted", dashed=True))
            parts.append(_text(right + 6, scale(line) + 4, f"{line:.3f}", "muted"))
        for n, (name, figure, items, _) in enumerate(self.marks):
            x = left + step * (n + 0.5)
            shapes = _area(x - step / 2, 12, step, 178)
            if n % math.ceil(84 / step) == 0:
                shapes += _text(x, 208, name, "muted", "middle")
            if figure["low"] is not None:
                shapes += _line(x, scale(figure["low"]), x, scale(figure["high"]), "mark", width=2)
            if figure["value"] is not None:
                shapes += _dot(x, scale(figure["value"]), sure=figure["low"] is not None)
            parts.append(_linked(shapes, _describe(name, figure), items, link))
        return _svg(title, width, 216, parts)


@dataclass(frozen=True)
class Bars:
    bars: Sequence[Bar]
    shares: bool = False

    def svg(self, title: str, link: Linker | None, width: int = WIDTH) -> str:
        rows = _Rows.fitting(self.bars, width, most=345)
        longest = 1 if self.shares else max(bar.value for bar in self.bars) or 1
        parts = []
        for n, (name, value, items, tone) in enumerate(self.bars):
            y = rows.height * (n + 1) - ROW / 2
            shown = f"{value:.0%}" if self.shares else f"{value:,}"
            length = (width - rows.left) * value / longest
            bar = f'<rect x="{rows.left}" y="{y - 7:g}" width="{length:.1f}" height="14" rx="2" '
            shapes = f"{rows.heading(y, name, shown)}{bar}{_fill(tone)}/>"
            parts.append(_linked(shapes, f"{name}: {shown}", items, link))
        return _svg(title, width, rows.height * len(self.bars), parts)


@dataclass(frozen=True)
class HeatMap:
    """Counts in a grid. `cells` maps (row, column) to a count and the items behind it."""

    rows: Sequence[str]
    columns: Sequence[str]
    cells: dict[tuple[int, int], tuple[int, Json | None]]
    unit: str

    def svg(self, title: str, link: Linker | None) -> str:
        left = min(max(map(len, self.rows)), 36) * _CHARACTER + 12
        slant = min(max(map(len, self.columns)), 36) * _CHARACTER * 0.72
        top, most = slant + 16, max(4, *(count for count, _ in self.cells.values()))
        width = max(28 if len(self.columns) > 10 else 44, 7 * len(str(most)) + 8)
        right, bottom = left + width * len(self.columns), top + 22 * len(self.rows)
        parts = [_line(left, bottom, right, bottom, "grid")]
        for n, name in enumerate(self.rows):
            parts.append(_line(left, top + 22 * n, right, top + 22 * n, "grid"))
            parts.append(_text(left - 8, top + 22 * n + 15, _shorten(name, 36), "ink", "end"))
        for n, name in enumerate(self.columns):
            x = left + width * n
            turn = f"translate({x + width / 2:g} {top - 6:g}) rotate(-45)"
            parts.append(f'<g transform="{turn}">{_text(0, 0, _shorten(name, 36), "ink")}</g>')
            parts.append(_line(x, top, x, bottom, "grid"))
        parts.append(_line(right, top, right, bottom, "grid"))
        for (row, column), (count, items) in self.cells.items():
            x, y, share = left + width * column, top + 22 * row, math.sqrt(count / most)
            # Shades skip the middle, where neither dark nor light figures could be read.
            depth = 0.08 + 0.5 * share if share < 0.7 else 0.7 + 0.3 * share
            shapes = (
                f'<rect x="{x:g}" y="{y:g}" width="{width}" height="22" {_fill("mark")} '
                f'fill-opacity="{depth:.2f}"/>'
            ) + _text(
                x + width / 2, y + 15, str(count), "ink" if share < 0.7 else "bright", "middle"
            )
            about = f"{self.rows[row]} and {self.columns[column]}: {counted(count, self.unit)}"
            parts.append(_linked(shapes, about, items, link))
        return _svg(title, right + slant, bottom + 2, parts, kind="map")


class _Rows(NamedTuple):
    """A row's name stands left of its value and mark, or above them where that leaves no room."""

    width: int
    height: int
    # Where the marks begin, and how wide a name may be.
    left: int
    room: float

    @classmethod
    def fitting(cls, rows: Sequence[Mark] | Sequence[Bar], width: int, *, most: int) -> "_Rows":
        left = round(min(max(len(row.name) for row in rows) * _CHARACTER + 4, most)) + 60
        if width - left < 135:
            return cls(width, ROW + 16, 60, width * 1.05)
        return cls(width, ROW, left, left - 60)

    def heading(self, y: float, name: str, value: str) -> str:
        top = y + ROW / 2 - self.height
        return (
            _area(0, top, self.width, self.height)
            + _text(0, top + 17, _shorten(name, int(self.room / _CHARACTER)), "ink")
            + _text(self.left - 14, y + 4, value, "ink", "end")
        )


class _Scale(NamedTuple):
    """From figures between `low` and `high` to positions. Lower figures are drawn at `low`."""

    low: float
    start: float
    end: float
    high: float = 1

    def __call__(self, value: float) -> float:
        share = (max(value, self.low) - self.low) / (self.high - self.low)
        return self.start + (self.end - self.start) * share

    def ticks(self) -> list[float]:
        low, high = round(self.low * 10), round(self.high * 10)
        most = min(abs(self.end - self.start) // 28, 6)
        step = 1 if high - low <= most else 2 if high - low <= 2 * most else 5
        return [tenth / 10 for tenth in range(high, low - 1, -step)]


def _lowest(marks: Sequence[Mark]) -> float:
    ends = [mark.value[end] for mark in marks for end in ("value", "low")]
    return max(math.floor(min([0.4, *(end for end in ends if end is not None)]) * 5) / 5, -1)


def _describe(name: str, figure: Json) -> str:
    return f"{name}: {interval(figure)}. {figure['reason'] or ''}".strip()


def _shorten(name: str, length: int) -> str:
    """Cut in the middle, since labels often differ only in the valence at their end."""
    return name if len(name) <= length else f"{name[: length - 12]}…{name[-11:]}"


def _fill(tone: str) -> str:
    return f'class="fill-{tone}" fill="{_COLOURS[tone]}"'


def _area(x: float, y: float, width: float, height: float) -> str:
    size = f'x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}"'
    return f'<rect class="area" {size} fill-opacity="0"/>'


def _dot(x: float, y: float, *, sure: bool) -> str:
    """Faint where there is no interval."""
    paint = f'{_fill("mark")} opacity="{1 if sure else 0.4}"'
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4.5" {paint}/>'


def _text(x: float, y: float, text: str, tone: str, anchor: str = "start") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f"<text {place} {_fill(tone)}>{escape(printable(text))}</text>"


def _line(
    x1: float, y1: float, x2: float, y2: float, tone: str, *, width: int = 1, dashed: bool = False
) -> str:
    dashes = ' stroke-dasharray="4 3"' if dashed else ""
    return (
        f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" class="stroke-{tone}" '
        f'stroke="{_COLOURS[tone]}" stroke-width="{width}"{dashes}/>'
    )


def _linked(shapes: str, about: str, items: Json | None, link: Linker | None) -> str:
    shapes = f"<title>{escape(printable(about))}</title>{shapes}"
    if link is None or items is None:
        return f"<g>{shapes}</g>"
    return f'<a href="{escape(link(items))}">{shapes}</a>'


def _svg(title: str, width: float, height: float, parts: list[str], kind: str = "plot") -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" role="group" aria-label="{escape(title)}" '
        f'class="{kind}" font-family="system-ui, sans-serif" font-size="12.5">'
        f"{''.join(parts)}</svg>"
    )
