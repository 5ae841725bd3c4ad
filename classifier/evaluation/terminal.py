"""What `evaluate` found, as tables for a terminal."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from annotation.codebook import Question
from annotation.codebook.levels import title_of_level

FIGURES = {
    "accuracy": "Exact match",
    "precision": "Macro precision",
    "recall": "Macro recall",
    "f": "F",
    "macro_f1": "Macro F1",
}


def render(result: dict[str, Any], question: Question) -> str:
    coarser = {title_of_level(question, name): one for name, one in result["levels"].items()}
    levels = {"Label": result} | coarser
    tables = [
        _figures(f"Cross-validated on {result['items']:,} items", "Level", levels.items()),
        "F is the harmonic mean of macro precision and recall; macro F1 is the mean F1 of labels.",
        _table(
            "Each label",
            ["Label", "Precision", "Recall", "F1", "In gold", "Predicted"],
            [[name, *label.values()] for name, label in result["labels"].items()],
        ),
    ]
    if result.get("curve"):
        points = [(point["examples"], point) for point in result["curve"]]
        tables.append(_figures("Learning curve, scored on one fold", "Examples", points))
    if "weights" in result:
        tables.append(_table("The blend", ["Evidence", "Weight"], result["weights"].items()))
    if "table2" in result:
        tables += _paper_tables(result)
    return "\n\n".join(tables)


def render_overview(results: dict[str, dict[str, Any]]) -> str:
    """Return a row for each question's result."""
    rows = [[name, one["items"], *(one[key] for key in FIGURES)] for name, one in results.items()]
    table = _table("Cross-validated", ["Question", "Items", *FIGURES.values()], rows)
    return f"{table}\n\n--question NAME gives one question's labels and levels."


def _paper_tables(result: dict[str, Any]) -> list[str]:
    by_k = [(k, list(cells)) for k, cells in groupby(result["table2"], lambda cell: cell["k"])]
    columns = [f"{c['selection'].title()} {c['train']} {c['weighting']}" for c in by_k[0][1]]
    raters = result["table4"]
    return [
        _table(
            "Table 2. F by k, selection, Train 1 or 2 and weighting, on sentences with a label",
            ["k", *columns],
            [[k, *(cell["f"] for cell in cells)] for k, cells in by_k],
        ),
        _table(
            "Table 3. Each rater against gold, with whole documents held out",
            ["Rater", "Items", "Macro F1", "F"],
            [[row["rater"], row["items"], row["macro_f1"], row["f"]] for row in result["table3"]],
        ),
        _table(
            "Table 4. Sentences per label",
            ["Label", *(rater["rater"] for rater in raters)],
            [[name, *(rater["counts"][name] for rater in raters)] for name in raters[0]["counts"]],
        ),
    ]


def _figures(title: str, first: str, rows: Iterable[tuple[Any, dict[str, Any]]]) -> str:
    cells = [[name, *(figures[key] for key in FIGURES)] for name, figures in rows]
    return _table(title, [first, *FIGURES.values()], cells)


def _table(title: str, header: list[str], rows: Iterable[Sequence[Any]]) -> str:
    cells = [header, *([f"{v:.3f}" if isinstance(v, float) else str(v) for v in r] for r in rows)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in cells]
    return "\n".join([title, *lines])
