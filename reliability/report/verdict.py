"""What the figures mean in plain words, and what would help most."""

import math
from collections.abc import Iterator

from annotation.codebook.distance import SERIOUS_TYPES
from annotation.codebook.levels import LEVEL_TITLES
from annotation.words import counted
from reliability.report import Json
from reliability.report.tables import in_state
from reliability.report.words import ITEMS_OF_BASIS, amount, interval, number, under_version

TENTATIVE, RELIABLE = 0.667, 0.800
STATUS_WORDS = {
    "reliable": "reliable",
    "tentative": "reliable enough for tentative conclusions only",
    "undecided": "not yet reliable",
    "unreliable": "not reliable",
    "unknown": "no verdict yet",
}
# Past this many times the items at hand, more items are no practical way to a verdict.
MAX_GROWTH = 30
MIN_GAIN = 0.01


def verdict(report: Json) -> Json:
    """Return the verdict, which follows the interval of α."""
    what, where = ITEMS_OF_BASIS[report["basis"]], under_version(report)
    alpha, items = report["alpha"], report["paired_items"]
    status = "unknown" if report["shortfall"] else _status(alpha)
    text = f"α {interval(alpha, _decimals(alpha))} on {counted(items, what)}{where}"
    text += f": {STATUS_WORDS[status]}"
    if alpha["value"] is None:
        text = f"{'α is undefined' if items else 'No α yet'} on the {what}s{where}"
    more, line = _items_to_settle(alpha, items)
    if report["shortfall"]:
        more, outlook = None, report["shortfall"]
    elif alpha["low"] is None:
        outlook = alpha["reason"]
    elif line is None:
        outlook = "The interval crosses neither 0.667 nor 0.800, so the verdict is settled."
    elif more is None:
        outlook = (
            f"α is so near {line:.3f} that more items are unlikely to settle which side it is on."
        )
    else:
        side = "above" if alpha["value"] > line else "below"
        outlook = (
            f"If α stays where it is, about {counted(more, 'more ' + what)} would show that it is "
            f"{side} {line:.3f}."
        )
        progress = report["progress"] if report["basis"] == "blind" else None
        if progress and (left := _blind_left(progress)) < more:
            outlook += f" The blind sample has {left:,} left: load more texts or raise its share."
    return {"status": status, "text": text, "outlook": outlook, "more_items": more, "alpha": alpha}


def advice(report: Json) -> list[Json]:
    """The three steps that would help most. `items` selects the items behind each."""
    steps = [*_gather(report), *_codebook(report), *_people(report), *_process(report)]
    return [step for _, step in sorted(steps, key=lambda step: -round(step[0], 9))[:3]]


def _blind_left(progress: Json) -> int:
    return progress.get("blind_left", progress["blind"] - progress["blind_done"])


def _status(alpha: Json) -> str:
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
    """Return how many more items would clear a line, and that line.

    On the z scale, the interval narrows with the square root of the items.
    """
    if alpha["low"] is None:
        return None, None
    crossed = [line for line in (TENTATIVE, RELIABLE) if alpha["low"] < line <= alpha["high"]]
    if not crossed:
        return 0, None
    centre = math.atanh(alpha["value"])
    line = max([line for line in crossed if line < alpha["value"]], default=crossed[0])
    nearer = min(alpha["low"], alpha["high"], key=abs)
    margin, gap = abs(centre - math.atanh(nearer)), abs(centre - math.atanh(line))
    if margin**2 > MAX_GROWTH * gap**2:
        return None, line
    more = items * ((margin / gap) ** 2 - 1)
    step = 10 ** max(1, len(str(int(more))) - 2)
    return max(math.ceil(more / step), 1) * step, line


# Each step comes with roughly the α that it could win, which ranks the steps.
Step = tuple[float, Json]


def _step(gain: float, title: str, text: str, items: Json | None = None) -> Step:
    return gain, {"title": title, "text": text, "items": items}


def _gather(report: Json) -> Iterator[Step]:
    found, what = report["verdict"], ITEMS_OF_BASIS[report["basis"]]
    if report["basis"] == "blind" and report["progress"] and not report["progress"]["blind"]:
        text = (
            "A model has guided the work, so only blind items count. Raise their share in Settings."
        )
        yield _step(1, "Draw a blind sample", text)
    elif report["shortfall"]:
        text = "A verdict comes once the items answered twice can speak for the whole corpus."
        yield _step(1, "Keep annotating", text)
    elif found["status"] == "unknown":
        text = f"A verdict needs varied {what}s that two people each have answered."
        yield _step(1, f"Have more {what}s answered twice", text)
    elif found["more_items"]:
        hopeful = found["alpha"]["value"] > TENTATIVE
        title = f"Code about {counted(found['more_items'], 'more ' + what)}"
        text = "They narrow the interval, which is still too wide for a clear verdict."
        yield _step(0.1 if hopeful else 0.001, title, text)


def _codebook(report: Json) -> Iterator[Step]:
    if (alpha := report["alpha"]["value"]) is None:
        return
    merges = [merge for merge in report["merges"] if merge["alpha"]["value"] is not None]
    for merge in sorted(merges, key=lambda merge: -merge["alpha"]["value"])[:2]:
        if (gain := merge["alpha"]["value"] - alpha) > 0 and merge["count"] > 1:
            yield _step(
                gain,
                f"Tell “{merge['a']}” from “{merge['b']}” in the guidelines",
                f"They were confused in {counted(merge['count'], 'pair')} of answers. Merged, α "
                f"would be {number(merge['alpha']['value'])} instead of {number(alpha)}.",
                {"pair": [merge["a"], merge["b"]], "level": "category"},
            )
    labels = report["levels"].get("category", report)["labels"]
    measured = [name for name in labels if labels[name]["alpha"]["low"] is not None]
    if len(labels) > 2 and measured:
        name = min(measured, key=lambda name: labels[name]["alpha"]["value"])
        worst = labels[name]
        if worst["alpha"]["value"] < RELIABLE:
            yield _step(
                max((alpha - worst["alpha"]["value"]) * worst["share"], 0.002),
                f"Sharpen the definition of “{name}”",
                "Of the labels used often enough to tell, it has the lowest α: "
                f"{interval(worst['alpha'], 2)}, in "
                f"{counted(worst['count'], 'answer')}.",
                {"label": name, "level": "category"},
            )
    if differences := (report.get("numbers") or {}).get("differences", [])[1:]:
        widest = differences[-1]
        yield _step(
            0.01,
            "Look at the answers that are furthest apart",
            f"In {counted(widest['count'], 'pair')} of answers, the numbers differ by more than "
            f"{amount(widest['apart'])}. Look for slips and for different units.",
            {"apart": widest["apart"]},
        )
    if types := report["disagreement_types"]:
        opposite = sum(types[str(kind)] for kind in SERIOUS_TYPES)
        if opposite > 1:
            yield _step(
                opposite / sum(types.values()),
                "Agree on what is Positive and what is Negative",
                f"In {counted(opposite, 'pair')} of answers, one is Positive and one Negative.",
                {"type": "serious"},
            )
    if report["verdict"]["status"] != "reliable" and not report["shortfall"]:
        sound = [
            n for n, level in report["levels"].items() if _status(level["alpha"]) == "reliable"
        ]
        if sound:
            name = max(sound, key=lambda name: len(report["levels"][name]["labels"]))
            text = f"There α is {interval(report['levels'][name]['alpha'], 2)}: reliable already."
            yield _step(0.03, f"Draw conclusions by {LEVEL_TITLES[name].lower()}", text)


def _people(report: Json) -> Iterator[Step]:
    people = [one for one in report["by_annotator"] if one["alpha_without"]["value"] is not None]
    if (alpha := report["alpha"]["value"]) is None or not people:
        return
    person = max(people, key=lambda one: one["alpha_without"]["value"])
    gain = person["alpha_without"]["value"] - alpha
    if gain >= MIN_GAIN or (gain > 0 and person["explain"]):
        topics = ", ".join(f"“{topic['label']}”" for topic in person["explain"])
        yield _step(
            gain,
            f"Go through the guidelines with {person['name']}",
            f"Without their answers α would be {number(person['alpha_without']['value'])} instead "
            f"of {number(alpha)}." + (f" Start with {topics}." if topics else ""),
            {"annotator": person.get("id"), "paired": 1},
        )


def _process(report: Json) -> Iterator[Step]:
    assisted, alpha = report["assisted"], report["alpha"]
    comparable = assisted and None not in (assisted["alpha"]["low"], alpha["high"])
    if comparable and assisted["alpha"]["low"] > alpha["high"]:
        yield _step(
            0.02,
            "Check that suggestions are read, not just accepted",
            f"With a suggestion on screen α is {number(assisted['alpha']['value'])}, against "
            f"{number(alpha['value'])} without. The difference is the model's doing.",
        )
    if disputed := (report["progress"] or {}).get("disputed"):
        text = "Decisions do not move α, but they show where the guidelines have gaps."
        yield _step(
            0.005,
            f"Decide {counted(disputed, 'disputed item')}",
            text,
            in_state("disputed"),
        )
