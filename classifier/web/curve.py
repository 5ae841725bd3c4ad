"""Where the marks of a learning curve go. The template draws them."""

import math
from typing import Any

LEFT, RIGHT, TOP, BOTTOM = 44, 430, 12, 190


def learning_curve(curve: list[dict[str, float]], measure: str) -> dict[str, Any] | None:
    """Examples run along a logarithmic axis, on which a model still gaining is a straight line."""
    curve = [point for point in curve if point["examples"] > 0]
    if len({point["examples"] for point in curve}) < 2:
        return None
    least, most = (math.log(curve[end]["examples"]) for end in (0, -1))

    def height(score: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * score)

    points = [
        {
            "x": round(
                LEFT
                + 16
                + (RIGHT - LEFT - 32) * (math.log(point["examples"]) - least) / (most - least)
            ),
            "y": height(point[measure]),
            "examples": int(point["examples"]),
            "score": point[measure],
        }
        for point in curve
    ]
    ticks = [{"y": height(fifth / 5), "score": fifth / 5} for fifth in range(6)]
    return {"points": points, "ticks": ticks, "left": LEFT, "right": RIGHT}
