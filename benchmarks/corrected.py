"""How often corrected shares and differences cover the truth, on the page and by the recipe.

python -m benchmarks.corrected [--runs N] [--rows 1 2]

The recipe is the Python one of docs/trusting-a-model.md. The simulated errors differ by group.
"""

import argparse
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from annotation.items.chances import chance_by_copies
from classifier.learn.correction import chances_of_check, corrected
from reliability.stats import Figure
from reliability.stats.prevalence import Sample, estimate, share_difference
from reliability.stats.units import copy_codes, unit_codes

GUIDE = Path(__file__).resolve().parent.parent / "docs" / "trusting-a-model.md"
ITEMS, DOCUMENT_SIZE = 5_000, 20
# In each of the two groups: the chance that the model finds the label, and that it invents it.
RECALL, FALSE_ALARMS = np.array([0.9, 0.7]), np.array([0.12, 0.04])


class Case(NamedTuple):
    name: str
    # The label's share of each group.
    rates: tuple[float, float] = (0.2, 0.3)
    # Whether half the corpus, with more of the label, is drawn at 0.16 and the rest at 0.04.
    unequal: bool = False
    # Whether labels and errors cluster in documents, which are checked one after another.
    documents: bool = False
    # The share of the blind sample that is checked.
    finished: float = 1
    # How often the model gives no label where the label applies. Elsewhere it is half as often.
    failures: float = 0
    # Whether half the items are copies, five to a text.
    copies: bool = False


CASES = [
    Case("equal chances"),
    Case("unequal chances", unequal=True),
    Case("documents", documents=True),
    Case("documents, unequal", documents=True, unequal=True),
    Case("documents, unequal, half done", documents=True, unequal=True, finished=0.5),
    Case("documents, unequal, failures", documents=True, unequal=True, failures=0.3),
    Case("copies, unequal", copies=True, unequal=True),
    Case("a label of 5%", rates=(0.04, 0.06)),
    Case("the same, documents, unequal", rates=(0.04, 0.06), documents=True, unequal=True),
    Case("a label of 3% and 12%", rates=(0.03, 0.12)),
]
COLUMNS = ("page share", "page difference", "recipe share", "recipe difference", "logistic", "raw")
WITHHELD = "no log odds"


def recipe(language: str) -> str:
    """Return the guide's code in this language, as it stands."""
    (code,) = re.findall(rf"```{language}\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)
    return str(code)


@cache
def _regress() -> Callable[..., pd.DataFrame]:
    names: dict[str, Any] = {}
    exec(recipe("python").partition("\ndata = ")[0], names)
    regress: Callable[..., pd.DataFrame] = names["regress"]
    return regress


def simulate(case: Case, *, runs: int, random: np.random.Generator) -> dict[str, float]:
    """Return the coverage of each of the `COLUMNS`. The last is of the uncorrected difference.

    That of log odds is among the corpora that get any, and `WITHHELD` is the share that do not.
    """
    covered = pd.DataFrame([_covers(_draw(case, random)) for _ in range(runs)], columns=COLUMNS)
    return {name: covered[name].mean() for name in COLUMNS} | {
        WITHHELD: covered.logistic.isna().mean()
    }


def _draw(case: Case, random: np.random.Generator) -> pd.DataFrame:
    number = np.arange(ITEMS)
    # Items of one text, or of one document, have all their chances in common.
    text = np.where(case.copies & (number < ITEMS // 2), number // 5 * 5, number)
    document = number // DOCUMENT_SIZE if case.documents else number
    unit = document if case.documents else text
    group, is_likelier = (random.random((2, ITEMS)) < 0.5)[:, unit]
    rate = np.take(case.rates, group) * np.where(is_likelier, 1.3, 0.7) ** case.unequal
    recall = RECALL[1 * group]
    if case.documents:
        # Two items of one document correlate by 0.2.
        rate, recall = (
            random.beta(4 * p, 4 * (1 - p))[document * DOCUMENT_SIZE] for p in (rate, recall)
        )
    luck = random.random((4, ITEMS))[:, text]
    applies = luck[0] < rate
    predicted = luck[1] < np.where(applies, recall, FALSE_ALARMS[1 * group])
    predicted &= luck[2] >= case.failures * np.where(applies, 1, 0.5)
    draw = np.where(is_likelier, 0.16, 0.04) if case.unequal else np.full(ITEMS, 0.1)
    draw = np.where(np.bincount(text)[text] > 1, np.maximum(draw, chance_by_copies(5, ITEMS)), draw)
    blind = luck[3] < draw
    checked = blind & (random.random(ITEMS)[unit] < case.finished)
    chance = chances_of_check(draw, blind, checked, np.zeros(ITEMS, bool))
    columns = {"applies": applies, "predicted": predicted, "checked": checked, "draw": draw}
    copied = copy_codes(text)
    return pd.DataFrame(columns).assign(
        group=1 * group,
        document=document,
        text=-1 if copied is None else copied,
        cluster=unit_codes(document if case.documents else np.full(ITEMS, -1), copied),
        corrected=corrected(1.0 * predicted, np.where(checked, applies, np.nan), chance),
    )


def _covers(corpus: pd.DataFrame) -> list[float]:
    """Tell which intervals hold the figure that checking every item would have given."""
    first, second = (part for _, part in corpus.groupby("group"))
    share, rates = corpus.applies.mean(), np.array([first.applies.mean(), second.applies.mean()])
    gap, log_odds = np.diff(rates).item(), np.diff(np.log(rates / (1 - rates))).item()

    def fitted(data: pd.DataFrame, *predictors: str, logistic: bool = False) -> Figure:
        return Figure(*_regress()(data, predictors, logistic).iloc[-1][["estimate", "low", "high"]])

    try:
        logistic = fitted(corpus, "group", logistic=True)
    except ValueError:
        logistic = None
    found = [
        (share, _on_the_page(corpus)),
        (gap, share_difference(_on_the_page(second), _on_the_page(first))),
        (share, fitted(corpus)),
        (gap, fitted(corpus, "group")),
        (log_odds, logistic),
        (gap, fitted(corpus.assign(corrected=1.0 * corpus.predicted), "group")),
    ]
    return [
        np.nan if one is None else float(one.low is not None and one.low <= truth <= one.high)
        for truth, one in found
    ]


def _on_the_page(items: pd.DataFrame) -> Figure:
    done = items[items.checked]
    sample = Sample(
        checked=done[["applies"]].to_numpy(float),
        weight=1 / done.draw.to_numpy(),
        document=done.document.to_numpy(),
        document_share=done.document.nunique() / items.document.nunique(),
        predicted=done[["predicted"]].to_numpy(),
        text=copy_codes(done.text.to_numpy()),
        chance=done.draw.to_numpy(),
    )
    return estimate(sample, np.array([items.predicted.mean()]))[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500, help="corpora for each case")
    rows = range(1, len(CASES) + 1)
    parser.add_argument("--rows", type=int, nargs="+", choices=rows, default=rows, help="to run")
    options = parser.parse_args()
    print(f"{'':30}", *COLUMNS, WITHHELD, sep="  ")
    for row in options.rows:
        case = CASES[row - 1]
        found = simulate(case, runs=options.runs, random=np.random.default_rng(row))
        shares = (f"{share:{len(name)}.1%}" for name, share in found.items())
        print(f"{case.name:30}", *shares, sep="  ", flush=True)


if __name__ == "__main__":
    main()
