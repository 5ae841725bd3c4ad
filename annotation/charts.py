"""Draws charts as SVG. Colours are attributes, so a saved file stands alone; pages restyle them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from annotation.words import printable

_COLOURS = {
    "ink": "#1d2326",
    "muted": "#5a6266",
    "grid": "#e0ddd4",
    "mark": "#136a62",
    "serious": "#a62f27",
    "bright": "#ffffff",
}


class Point(NamedTuple):
    name: str
    # What pointing at it shows.
    about: str
    value: float | None
    low: float | None = None
    high: float | None = None
    address: str | None = None


@dataclass(frozen=True)
class Series:
    """Figures from `lowest` to 1, side by side, each with its interval."""

    points: Sequence[Point]
    lowest: float = 0
    # Figures to read the points against.
    lines: Sequence[float] = ()
    # A curve's points are joined, and need no interval.
    is_curve: bool = False

    def svg(self, title: str, width: int) -> str:
        scale, left, right = Scale(self.lowest, 190, 12), 34, width - (44 if self.lines else 4)
        step = (right - left) / len(self.points)
        parts = [
            stroke(left, scale(tick), right, scale(tick), "grid")
            + caption(left - 8, scale(tick) + 4, f"{tick:.1f}", "muted", "end")
            for tick in scale.ticks()
        ]
        for line in self.lines:
            parts.append(stroke(left, scale(line), right, scale(line), "muted", dashed=True))
            parts.append(caption(right + 6, scale(line) + 4, f"{line:.3f}", "muted"))
        name_width, last = 44 if self.is_curve else 84, None
        for n, (name, about, value, low, high, address) in enumerate(self.points):
            x = left + step * (n + 0.5)
            shapes = area(x - step / 2, 12, step, 178)
            if n % math.ceil(name_width / step) == 0:
                shapes += caption(x, 208, name, "muted", "middle")
            if low is not None and high is not None:
                shapes += stroke(x, scale(low), x, scale(high), "mark", width=2)
            if value is not None:
                if self.is_curve and last:
                    shapes += stroke(*last, x, scale(value), "mark", width=2)
                last = x, scale(value)
                shapes += dot(*last, sure=self.is_curve or low is not None)
            parts.append(linked(shapes, about, address))
        return picture(title, width, 216, parts)


class Scale(NamedTuple):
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


def fill(tone: str) -> str:
    return f'class="fill-{tone}" fill="{_COLOURS[tone]}"'


def area(x: float, y: float, width: float, height: float) -> str:
    size = f'x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}"'
    return f'<rect class="area" {size} fill-opacity="0"/>'


def dot(x: float, y: float, *, sure: bool) -> str:
    """Faint where there is no interval."""
    paint = f'{fill("mark")} opacity="{1 if sure else 0.4}"'
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4.5" {paint}/>'


def caption(x: float, y: float, text: str, tone: str, anchor: str = "start") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f"<text {place} {fill(tone)}>{escape(printable(text))}</text>"


def stroke(
    x1: float, y1: float, x2: float, y2: float, tone: str, *, width: int = 1, dashed: bool = False
) -> str:
    dashes = ' stroke-dasharray="4 3"' if dashed else ""
    return (
        f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" class="stroke-{tone}" '
        f'stroke="{_COLOURS[tone]}" stroke-width="{width}"{dashes}/>'
    )


def linked(shapes: str, about: str, address: str | None) -> str:
    shapes = f"<title>{escape(printable(about))}</title>{shapes}"
    return f"<g>{shapes}</g>" if address is None else f'<a href="{escape(address)}">{shapes}</a>'


def picture(title: str, width: float, height: float, parts: list[str], kind: str = "plot") -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" role="group" aria-label="{escape(title)}" '
        f'class="{kind}" font-family="system-ui, sans-serif" font-size="12.5">'
        f"{''.join(parts)}</svg>"
    )
