"""The steps that would do most for the reliability of a study."""

from collections.abc import Iterator

from annotation.codebook.distance import SERIOUS_TYPES
from annotation.words import counted
from reliability.report import Json
from reliability.report.tables import in_state
from reliability.report.verdict import RELIABLE, TENTATIVE, status_of
from reliability.report.words import ITEMS_OF_BASIS, amount, has_passages, level_title
from reliability.stats.intervals import NO_DISAGREEMENT
from reliability.stats.passages.estimates import FEW_SHARED

MIN_GAIN = 0.01
STEPS = 3
_OF_MARKING = {
    "missed": (
        "Agree on what is worth marking",
        "One person marks passages that another leaves out. Add examples of what counts, and of "
        "what does not.",
    ),
    "ends": (
        "Agree on where a passage begins and ends",
        "People find the same passages, but take in more or fewer words. Name a unit, such as the "
        "clause or the whole sentence.",
    ),
    "label": (
        "Agree on which labels a passage gets",
        "People mark the same words, but label them differently. Add a rule and examples.",
    ),
}
# Each step comes with roughly the α that it could win, which ranks the steps.
Step = tuple[float, Json]


def advice(report: Json) -> list[Json]:
    """The three steps that would help most. `items` selects the items behind each.

    They name no α, so that the verdict's is the only one beside them.
    """
    steps = [
        *_gather(report),
        *_codebook(report),
        *_marking(report),
        *_people(report),
        *_process(report),
    ]
    return [step for _, step in sorted(steps, key=lambda step: -round(step[0], 9))[:STEPS]]


def _items_left(report: Json) -> int | None:
    """Return how many of a project's items may still join those measured, if that is known."""
    if not (progress := report["progress"]) or report["basis"] == "imported":
        return None
    if report["basis"] == "blind":
        return progress.get("blind_left", progress["blind"] - progress["blind_done"])
    # Those whose filter is disputed wait for a curator, and get no more answers.
    return progress["open"] - progress.get("behind_disputes", 0)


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
    elif found["alpha"]["reason"] == NO_DISAGREEMENT:
        text = "Nobody has disagreed yet, which is too good for an interval, and so for a verdict."
        yield _step(0.001, "Go on as you are", text)
    elif found["status"] == "unknown":
        text = f"A verdict needs varied {what}s that two people each have answered."
        yield _step(1, f"Have more {what}s answered twice", text)
    elif found["more_items"] and found["alpha"]["value"] > _nearest_line(found):
        yield _more_items(report, found["more_items"], what)
    elif found["status"] != "reliable":
        text = (
            "Agree on a rule for each kind of case, add it to the guidelines, and code new items."
        )
        yield _step(0.004, "Talk through the disagreements as a team", text)


def _nearest_line(found: Json) -> float:
    """Return the line that the interval has to clear for a better verdict."""
    return RELIABLE if found["status"] == "tentative" else TENTATIVE


def _more_items(report: Json, more: int, what: str) -> Step:
    """Ask for more items, but not for more than are at hand while there are any."""
    left, is_blind = _items_left(report), report["basis"] == "blind"
    title, text = f"Code about {counted(more, 'more ' + what)}", "More items narrow the interval."
    if left is not None and left < more:
        supply = "raise the blind share or load more texts" if is_blind else "load more texts"
        if left:
            title = "Finish the blind sample" if is_blind else "Finish the open items"
            text += f" If that is not enough, {supply}."
        else:
            text += f" None is left, so {supply}."
    return _step(0.1, title, text)


def _codebook(report: Json) -> Iterator[Step]:
    if (alpha := report["alpha"]["value"]) is None:
        return
    merges = [merge for merge in report["merges"] if merge["alpha"]["value"] is not None]
    for merge in sorted(merges, key=lambda merge: -merge["alpha"]["value"])[:2]:
        if (gain := merge["alpha"]["value"] - alpha) > 0 and merge["count"] > 1:
            yield _step(
                gain,
                f"Tell “{merge['a']}” from “{merge['b']}” in the guidelines",
                "Annotators take one for the other. Add a rule and examples, or merge the two.",
                {"pair": [merge["a"], merge["b"]], "level": "category"},
            )
    if name := find_weakest_label(report):
        worst = report["levels"].get("category", report)["labels"][name]
        yield _step(
            max((alpha - worst["alpha"]["value"]) * worst["share"], 0.002),
            f"Sharpen the definition of “{name}”",
            "Of the labels used often enough to tell, annotators agree least on this one.",
            {"label": name, "level": "category"},
        )
    if differences := (report.get("numbers") or {}).get("differences", [])[1:]:
        widest = differences[-1]
        yield _step(
            0.01,
            "Look at the answers that are furthest apart",
            f"Some differ by more than {amount(widest['apart'])}. Look for slips and for different "
            "units.",
            {"apart": widest["apart"]},
        )
    if types := report["disagreement_types"]:
        opposite = sum(types[str(kind)] for kind in SERIOUS_TYPES)
        if opposite > 1:
            yield _step(
                opposite / sum(types.values()),
                "Agree on what is Positive and what is Negative",
                "On some items, one annotator chose Positive and another Negative.",
                {"type": "serious"},
            )
    if report["verdict"]["status"] != "reliable" and not report["shortfall"]:
        sound = [
            n for n, level in report["levels"].items() if status_of(level["alpha"]) == "reliable"
        ]
        if sound:
            name = max(sound, key=lambda name: len(report["levels"][name]["labels"]))
            text = "Read at that coarser level, the same answers are reliable already."
            yield _step(0.03, f"Draw conclusions by {level_title(report, name).lower()}", text)


def _marking(report: Json) -> Iterator[Step]:
    """Advise on each kind of disagreement about passages, by its share of all."""
    found, alpha = report.get("disagreement"), report["alpha"]["value"]
    if not found or not found["mostly"] or alpha is None:
        return
    gain = {kind: (1 - alpha) * found[kind] / (1 - found["alike"]) for kind in _OF_MARKING}
    for kind, (title, text) in _OF_MARKING.items():
        items = in_state("disputed") if (report["progress"] or {}).get("disputed") else None
        if kind == "label" and report["confusions"]:
            a, b = (report["confusions"][0][side] for side in "ab")
            title, items = f"Tell “{a}” from “{b}” in the guidelines", {"pair": [a, b]}
        if gain[kind] >= MIN_GAIN:
            yield _step(gain[kind], title, text, items)


def find_weakest_label(report: Json) -> str | None:
    """Return the label with the lowest α of those with an interval, unless it is reliable."""
    labels = report["levels"].get("category", report)["labels"]
    # A label of passages that is used often, but hardly ever by two people at once, counts too.
    alphas = {
        name: one["alpha"]
        for name, one in labels.items()
        if one["alpha"]["low"] is not None or one["alpha"]["reason"] == FEW_SHARED
    }
    # Two labels of which one is always chosen have the same α, which those of passages need not.
    if len(labels) <= (1 if has_passages(report) else 2) or not alphas:
        return None
    name = min(alphas, key=lambda name: alphas[name]["value"])
    return name if alphas[name]["value"] < RELIABLE else None


def _people(report: Json) -> Iterator[Step]:
    if found := find_most_different(report):
        person, gain = found
        topics = ", ".join(f"“{topic['label']}”" for topic in person["explain"])
        yield _step(
            gain,
            f"Go through the guidelines with {person['name']}",
            "Their answers differ most from the others'." + f" Start with {topics}." * bool(topics),
            {"annotator": person.get("id"), "paired": 1},
        )


def find_most_different(report: Json) -> tuple[Json, float] | None:
    """Return the annotator without whom α would rise most, and that rise, if it is of note."""
    people = [one for one in report["by_annotator"] if one["alpha_without"]["value"] is not None]
    if (alpha := report["alpha"]["value"]) is None or not people:
        return None
    person = max(people, key=lambda one: one["alpha_without"]["value"])
    gain = person["alpha_without"]["value"] - alpha
    # If all disagreements are between two people, nothing says which of them is at odds.
    if sum(one["alpha_without"]["value"] == 1 for one in people) > 1:
        return None
    return (person, gain) if gain >= MIN_GAIN or (gain > 0 and person["explain"]) else None


def _process(report: Json) -> Iterator[Step]:
    assisted, alpha = report["assisted"], report["alpha"]
    comparable = assisted and None not in (assisted["alpha"]["low"], alpha["high"])
    if comparable and assisted["alpha"]["low"] > alpha["high"]:
        yield _step(
            0.02,
            "Check that suggestions are read, not just accepted",
            "They raise agreement clearly, which is the model's doing and not the annotators'.",
        )
    if (report["progress"] or {}).get("disputed"):
        text = "Decisions do not move α, but they show where the guidelines have gaps."
        yield _step(0.005, "Decide the disputed items", text, in_state("disputed"))
