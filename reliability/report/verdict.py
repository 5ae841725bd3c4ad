"""What the figures mean in plain words."""

import math

from annotation.words import counted
from reliability.report import Json
from reliability.report.words import (
    ITEMS_OF_BASIS,
    alpha_name,
    describe_disagreement,
    interval,
    under_version,
)

TENTATIVE, RELIABLE = 0.667, 0.800
STATUS_WORDS = {
    "reliable": "reliable",
    "tentative": "reliable enough for tentative conclusions only",
    "undecided": "not yet reliable",
    "unreliable": "not reliable",
    "unknown": "no verdict yet",
}
_MEANINGS = {
    "reliable": "The whole interval is above 0.800, so you can draw conclusions from these labels.",
    "tentative": "The whole interval is above 0.667. Firm conclusions need it above 0.800.",
    "undecided": "The interval includes 0.667, the least that allows tentative conclusions.",
    "unreliable": "The whole interval is below 0.667, so more items would not help. Annotators "
    "read the codebook too differently.",
}
# Past this many more items, or this many times those at hand, they are no practical way forward.
MAX_MORE_ITEMS, MAX_GROWTH = 1_000, 30


def verdict(report: Json) -> Json:
    """Return the verdict, which follows the interval of α. Its `text` holds the only α and n."""
    alpha = report["alpha"]
    status = "unknown" if report["shortfall"] else status_of(alpha)
    more, line = _items_to_settle(alpha, report["paired_items"])
    if status == "unknown":
        more, outlook = None, report["shortfall"] or alpha["reason"]
    else:
        outlook = _MEANINGS[status]
        if line and alpha["value"] <= line:
            outlook += f" α itself is below {line:.3f}, so more items alone are unlikely to help."
        elif line and more:
            outlook += " More items would narrow it."
        elif line:
            outlook += " α is so near that line that more items are no practical way past it."
    if status != "reliable" and (how := describe_disagreement(report)):
        outlook += f" {how}"
    text = f"{STATUS_WORDS[status].capitalize()}: {measure(report)}"
    return {"status": status, "text": text, "outlook": outlook, "more_items": more, "alpha": alpha}


def measure(report: Json) -> str:
    """Such as "α 0.72 (0.66 to 0.78) on 60 blind items"."""
    alpha, what, where = report["alpha"], ITEMS_OF_BASIS[report["basis"]], under_version(report)
    if alpha["value"] is None:
        missing = "an undefined α" if report["paired_items"] else "no α yet"
        return f"{missing} on the {what}s{where}" if where or what != "item" else missing
    figure = f"{alpha_name(report)} {interval(alpha, _decimals(alpha))}"
    return f"{figure} on {counted(report['paired_items'], what)}{where}"


def status_of(alpha: Json) -> str:
    if alpha["low"] is None:
        return "unknown"
    if alpha["low"] >= TENTATIVE:
        return "reliable" if alpha["low"] >= RELIABLE else "tentative"
    return "unreliable" if alpha["high"] < TENTATIVE else "undecided"


def _decimals(alpha: Json) -> int:
    """Return how many decimals keep both ends of the interval on their side of each line."""
    ends = [alpha[end] for end in ("low", "high") if alpha[end] is not None]
    sides = [(end, line) for end in ends for line in (TENTATIVE, RELIABLE)]
    return next(
        (n for n in (2, 3) if all((round(end, n) < line) == (end < line) for end, line in sides)), 4
    )


def _items_to_settle(alpha: Json, items: int) -> tuple[int | None, float | None]:
    """Return how many more items would clear the lowest line in the interval, and that line.

    On the z scale, the interval narrows with the square root of the items.
    """
    if alpha["low"] is None:
        return None, None
    crossed = [line for line in (TENTATIVE, RELIABLE) if alpha["low"] < line <= alpha["high"]]
    if not crossed:
        return 0, None
    centre, line = math.atanh(alpha["value"]), crossed[0]
    nearer = min(alpha["low"], alpha["high"], key=abs)
    margin, gap = abs(centre - math.atanh(nearer)), abs(centre - math.atanh(line))
    if margin**2 > MAX_GROWTH * gap**2:
        return None, line
    more = items * ((margin / gap) ** 2 - 1)
    if more > MAX_MORE_ITEMS:
        return None, line
    step = 10 ** max(1, len(str(int(more))) - 2)
    return max(math.ceil(more / step), 1) * step, line
