"""One verdict and three steps for several questions, led by the question that does worst."""

from itertools import chain, zip_longest

from annotation.words import counted
from reliability.report import Json
from reliability.report.advice import STEPS
from reliability.report.verdict import RELIABLE, measure

_WORST_FIRST = ("unreliable", "undecided", "tentative", "unknown", "reliable")


def joint_verdict(reports: dict[str, Json]) -> Json:
    """Return a verdict in the shape of one question's. There is no α across questions."""
    name, worst = _worst_first(reports)[0]
    found, total = worst["verdict"], len(reports)
    statuses = [one["verdict"]["status"] for one in reports.values()]
    reliable, tentative = statuses.count("reliable"), statuses.count("tentative")
    if total == 1:
        return found
    if set(statuses) == {"unknown"}:
        title = "No verdict yet"
    elif reliable == total:
        title = f"All {total} questions are reliable"
    elif not reliable and tentative:
        title = f"{tentative} of {total} questions {_is(tentative)} tentatively reliable"
    elif not reliable and all((one["alpha"]["value"] or 0) >= RELIABLE for one in reports.values()):
        title = "People agree well, but on too few items to be sure"
    elif not reliable:
        title = f"None of the {counted(total, 'question')} is reliable yet"
    else:
        title = f"{reliable} of {total} questions {_is(reliable)} reliable"
    whose = f"for “{name}”" + ", the weakest" * (found["status"] != "unknown")
    return found | {"text": f"{title}: {measure(worst)} {whose}"}


def joint_advice(reports: dict[str, Json]) -> list[Json]:
    """Take the questions' steps in turns, and each step once. `question` says whose it is."""
    each = [
        [step | {"question": name} for step in one["advice"]] for name, one in _worst_first(reports)
    ]
    steps: dict[str, Json] = {}
    for step in filter(None, chain.from_iterable(zip_longest(*each))):
        # More items serve all questions at once.
        steps.setdefault(step["title"] if step["items"] else step["text"], step)
    return list(steps.values())[:STEPS]


def _worst_first(reports: dict[str, Json]) -> list[tuple[str, Json]]:
    def rank(named: tuple[str, Json]) -> tuple[int, float]:
        found = named[1]["verdict"]
        return _WORST_FIRST.index(found["status"]), found["alpha"]["value"] or 0

    return sorted(reports.items(), key=rank)


def _is(count: int) -> str:
    return "is" if count == 1 else "are"
