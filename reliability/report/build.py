"""The report JSON. docs/dashboard.md lists its keys."""

from datetime import UTC, datetime
from functools import partial

import numpy as np

from reliability.report import (
    Json,
    annotators,
    confusion,
    figures,
    history,
    methods,
    passages,
    verdict,
)
from reliability.report.advice import advice
from reliability.report.ledger import History, Ledger
from reliability.report.numbers import compare_annotators, describe_numbers
from reliability.report.questions import holsti
from reliability.stats import Study
from reliability.stats.passages.study import PassageStudy


def build_report(
    ledger: Ledger,
    *,
    title: str,
    codebook: str = "Codebook",
    basis: str = "",
    by_category: Ledger | None = None,
    **project: object,
) -> Json:
    """Return the report on a ledger's answers. `project` adds what only a project knows.

    `codebook` is its name, and `basis` overrides the ledger's choice. `by_category` has the same
    answers at the level of categories, together with those of unknown valence, if there are any.
    """
    basis = basis or (by_category or ledger).headline
    study = ledger.studies[basis]
    categories = by_category.studies[basis] if by_category else study.levels.get("category", study)
    own, confused = _own_figures(study, categories)
    report: Json = {
        "title": title,
        "computed_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "basis": basis,
        "method": methods.describe_method(study, codebook),
        **own,
        "bases": {
            name: figures.brief(part) for name, part in ledger.studies.items() if len(part.answers)
        },
        "assisted": None,
        "over_time": [],
        "version": None,
        "versions": [],
        "unknown_valence": len(categories.answers) - len(study.answers),
        "cannot_tell": ledger.count_cannot_tell(basis),
        "progress": None,
        "shortfall": None,
        **project,
    }
    report["holsti"] = holsti(report)
    if study.has_numbers:
        report["numbers"] = describe_numbers(study)
        for person, own in zip(report["by_annotator"], compare_annotators(study), strict=True):
            person.update(own)
    if by_category:
        coarse = figures.full(categories)
        del coarse["disagreement_types"]
        report["levels"] |= coarse.pop("levels") | {"category": coarse}
    if categories is not study:
        report["levels"]["category"]["confusions"] = confused
    if "assisted" in report["bases"]:
        report["assisted"] = _full(ledger.studies["assisted"]) | _acceptance(ledger, report)
    if ledger.history:
        _add_history(report, ledger, ledger.history)
    report["verdict"] = verdict.verdict(report)
    report["advice"] = advice(report)
    report["warnings"] = methods.warnings(report)
    report["methods"] = methods.paragraph(report)
    return report


def _full(study: Study) -> Json:
    return passages.full(study) if isinstance(study, PassageStudy) else figures.full(study)


def _own_figures(study: Study, categories: Study) -> tuple[Json, list[Json]]:
    """Return the figures that depend on the kind of question, and the confused categories."""
    if isinstance(study, PassageStudy):
        scale, confused = "passages", passages.confusions(study)
        found = {"confusions": confused, "merges": [], "by_annotator": passages.by_annotator(study)}
    else:
        scale, confused = study.question.scale, confusion.confusions(categories)
        found = {
            "confusions": confused if categories is study else confusion.confusions(study),
            "merges": confusion.merges(study, confused),
            "by_annotator": annotators.by_annotator(study, categories),
        }
    return {"scale": scale, **_full(study), **found}, confused


def _acceptance(ledger: Ledger, report: Json) -> Json:
    """Count the suggestions that each person was shown and took; give the rate of all."""
    seen, people = ledger.exposure, report["by_annotator"]
    if seen is None or seen.accepted is None:
        return {"accepted": None}
    shown, taken = (
        np.bincount(ledger.study.answers.rater[mask], minlength=len(people)).tolist()
        for mask in (seen.assisted, seen.assisted & seen.accepted)
    )
    for person, assisted, accepted in zip(people, shown, taken, strict=True):
        person.update(assisted=assisted, accepted=accepted)
    return {"accepted": sum(taken) / sum(shown)}


def _add_history(report: Json, ledger: Ledger, known: History) -> None:
    study, keep = ledger.studies[report["basis"]], ledger.bases[report["basis"]]
    people = report["by_annotator"]
    for person, id in zip(people, known.member_ids, strict=True):
        person["id"] = id
    if isinstance(study, PassageStudy):
        against, in_parts = partial(passages.against, study), passages.alike_in_kind(study)
    else:
        against, in_parts = partial(annotators.against, study), None
    for name, pairs in known.comparisons.items():
        found = against(pairs.rater, pairs.own, pairs.other, pairs.item)
        for person, comparison in zip(people, found, strict=True):
            person[name] = comparison
    report["gold_labels"] = _gold_labels(study, known)
    # Imported answers carry the day of their loading, which says nothing.
    if report["basis"] != "imported":
        report["over_time"] = history.over_time(in_parts or study, known.day[keep])


def _gold_labels(study: Study, known: History) -> dict[str, int]:
    """How often gold has each label, on the items that were measured."""
    gold = known.gold[np.flatnonzero(study.answers.sizes)]
    if isinstance(study, PassageStudy):
        counts = np.bincount(study.marks.take(gold[gold >= 0]).label).tolist()
    else:
        counts = np.bincount(study.members.expand(gold[gold >= 0])[1]).tolist()
    return {label.name: n for label, n in zip(study.question.labels, counts, strict=False) if n}
