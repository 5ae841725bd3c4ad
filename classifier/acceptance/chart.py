"""The curve of error against the work that is left for people."""

import math
from collections.abc import Callable

from annotation.charts import Scale, area, caption, dot, linked, picture, stroke
from classifier.acceptance.bounds import Cut
from classifier.acceptance.curves import OF_CORPUS, Curve, percent_up

WIDTH, HEIGHT = 640, 260
_TICKS = 4


def draw_chart(curve: Curve, of: str, chosen: Cut | None, address: Callable[[Cut], str]) -> str:
    """Return it as SVG. Each point is a link that chooses its threshold."""
    highest = max(curve.bound(cut, of) for cut in curve.cuts)
    step = next(n for n in (1, 2, 3, 5, 10, 15, 25) if n * _TICKS >= highest * 100) / 100
    x, y = Scale(0, 44, WIDTH - 30, curve.open), Scale(0, HEIGHT - 46, 26, step * _TICKS)
    parts = [caption(0, 12, "Error", "muted")]
    for tick in range(_TICKS + 1):
        level, left = y(tick * step), math.ceil(curve.open * tick / _TICKS)
        parts.append(stroke(x(0), level, x(curve.open), level, "grid"))
        parts.append(caption(x(0) - 8, level + 4, f"{tick * step:.0%}", "muted", "end"))
        parts.append(caption(x(left), y(0) + 18, f"{left:,}", "muted", "middle"))
    parts.append(caption(WIDTH / 2, HEIGHT - 6, "Items left for people", "muted", "middle"))
    last, points = None, []
    for cut in curve.cuts:
        figures = curve.describe(cut)
        error = figures["corpus_error" if of == OF_CORPUS else "error"]
        at, expected, most = x(figures["left"]), y(error), y(curve.bound(cut, of))
        if last:
            parts.append(stroke(last[0], last[1], at, expected, "mark", width=2))
            parts.append(stroke(last[0], last[2], at, most, "serious", width=2, dashed=True))
        last = at, expected, most
        shapes = area(at - 8, y.end, 16, y.start - y.end) + dot(at, expected, sure=cut == chosen)
        shapes += stroke(at - 4, most, at + 4, most, "serious", width=2)
        if cut == chosen:
            shapes += stroke(at, y.start, at, y.end, "muted", dashed=True)
        about = f"{figures['left']:,} left: at most {percent_up(curve.bound(cut, of))}% wrong"
        points.append(linked(shapes, about, address(cut)))
    return picture("Error against the work left", WIDTH, HEIGHT, parts + points)
