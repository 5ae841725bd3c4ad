"""Whether each model can stand in for a person: the test, the ceiling and each label."""

from collections.abc import Iterator

from annotation.formats.headers import listing
from reliability.report import Json
from reliability.report.tables import Column, Row, Section
from reliability.report.words import number
from reliability.trust.verdict import STATUS_WORDS


def ranked(report: Json) -> list[Json]:
    """Return the report's models from the highest advantage probability down."""
    models = report.get("models", {}).values()
    return sorted(models, key=lambda one: -(one["alt_test"]["advantage_probability"] or 0))


def name_the_passing(report: Json) -> str:
    if passing := [one["name"] for one in ranked(report) if one["alt_test"]["passes"]]:
        return f"{listing(passing)} can replace an annotator."
    return "No model has been shown to replace an annotator."


def overview(report: Json) -> Iterator[Section]:
    columns = [
        *(Column("Model"), Column("Verdict"), Column("Winning rate", "share")),
        *(Column("Advantage", "share"), Column("Items", "count")),
        *(
            Column(title, "figure")
            for title in ("α with people", "Human ceiling", "α between runs")
        ),
    ]
    lead = (
        "The winning rate is the share of annotators that the model was shown to match, and half "
        "passes. The advantage probability is how often it does at least as well as an annotator, "
        "and ranks the models."
    )
    rows = [Row(_cells(one)) for one in ranked(report)]
    yield Section("models", "Models beside people", lead, columns, rows, wide=True)


def by_annotator(report: Json) -> Iterator[Section]:
    columns = [Column("Annotator"), Column("Items", "count"), Column("Model no worse on", "share")]
    columns += [Column("p"), Column("Matched")]
    lines = [
        (model, [name, own["items"], own["advantage"], _p(own["p"]), "yes" if own["won"] else "no"])
        for model in ranked(report)
        for name, own in model["alt_test"]["annotators"].items()
    ]
    lead = (
        "Each annotator and the model are scored against the other answers. A small p shows that "
        "the annotator's lead is less than the margin ε."
    )
    yield _of_each(report, "model_annotators", "The test, by annotator", lead, columns, lines)


def by_label(report: Json) -> Iterator[Section]:
    columns = [Column("Label"), Column("Items", "count")]
    columns += [Column(title, "score") for title in ("Precision", "Recall", "F1", "People's F1")]
    scores = ("precision", "recall", "f1", "human_f1")
    lines = [
        (model, [label["name"], label["items"], *(label[key] for key in scores), label["gap"]])
        for model in ranked(report)
        for label in model["labels"]
    ]
    lead = (
        "The model against each answer, and people against each other. Items are those to which "
        "an annotator gave the label."
    )
    columns.append(Column("Gap in F1", "figure"))
    yield _of_each(report, "model_labels", "Scores by label", lead, columns, lines)


def _of_each(
    report: Json,
    key: str,
    title: str,
    lead: str,
    columns: list[Column],
    lines: list[tuple[Json, list[object]]],
) -> Section:
    """Return a table whose rows begin with their model's name, if there are several."""
    is_named = len(report.get("models", ())) > 1
    rows = [Row([model["name"]] * is_named + cells) for model, cells in lines]
    return Section(key, title, lead, [Column("Model")] * is_named + columns, rows, wide=True)


def _cells(model: Json) -> list[object]:
    test = model["alt_test"]
    return [
        *(model["name"], STATUS_WORDS[model["verdict"]["status"]]),
        *(test["winning_rate"], test["advantage_probability"], model["items"], model["alpha"]),
        *(model[key] and model[key]["alpha"] for key in ("ceiling", "stability")),
    ]


def _p(value: float) -> str:
    return "< 0.001" if value < 0.001 else number(value)


PARTS = (overview, by_annotator, by_label)
