"""One question's comparison of rounds as a table, with a column for each round."""

from typing import NamedTuple

from reliability.report import Json
from reliability.report.words import F1_TITLES, MISSING, interval


class Cell(NamedTuple):
    text: str
    hint: str = ""


def comparison_table(compared: Json) -> Json:
    """Return the rows of the whole question, those of its labels, and why figures are missing."""
    rounds = compared["rounds"]
    names = dict.fromkeys(name for one in rounds for name in one["labels"])
    has_passages = any("pooled" in one for one in rounds)
    shares = F1_TITLES if has_passages else {"percent": "Raw agreement"}
    overall = {
        "u" * has_passages + "α, with its 95% interval": [
            Cell(interval(one["alpha"], 2), "pooled" * one.get("pooled", False)) for one in rounds
        ],
        **{
            title: [Cell(_share(one[key]["value"])) for one in rounds]
            for key, title in shares.items()
        },
        "Items answered twice or more": [Cell(f"{one['paired_items']:,}") for one in rounds],
        "People": [Cell(f"{one['annotators']:,}") for one in rounds],
        "Codebook version": [
            Cell(", ".join(map(str, one["versions"])) or MISSING) for one in rounds
        ],
    }
    return {
        "question": compared["question"],
        "rounds": rounds,
        "counted": "passages" if has_passages else "answers",
        "overall": overall.items(),
        "labels": [(n, [_label_cell(one["labels"].get(n)) for one in rounds]) for n in names],
        "reasons": [(one["name"], why) for one in rounds if (why := one["alpha"]["reason"])],
    }


def _share(value: float | None) -> str:
    return MISSING if value is None else f"{value:.0%}"


def _label_cell(label: Json | None) -> Cell:
    if label is None:
        return Cell(MISSING)
    value = label["alpha"]["value"]
    return Cell(MISSING if value is None else f"{value:.2f}", f"in {label['count']:,}")
