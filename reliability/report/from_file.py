"""The report for a file of answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from annotation import formats
from annotation.codebook import SCALES, Question, TreeDistances, fold, spec
from annotation.errors import InputError
from annotation.formats import headers
from annotation.formats.files.table import Table
from annotation.formats.provenance import is_stated, provenance
from annotation.formats.reader import File
from reliability.report import Json, methods, verdict
from reliability.report.build import build_report
from reliability.report.ledger import Exposure
from reliability.report.questions import holsti
from reliability.report.valence import ledgers
from reliability.stats import Answers, Figure
from reliability.stats.arrays import Ints
from reliability.stats.units import copy_codes


def file_report(
    files: File | Table | Sequence[File],
    options: formats.ReadOptions | None = None,
    codebook: Question | None = None,
    scale: str | Sequence[str] = "",
) -> Json:
    """The report of the files' one variable, or `questions` with that of each of several.

    A scale is for all variables, or for one as `NAME=ordinal`. `notices` in the report says how
    the files were read, wherever that was not plain.
    """
    files = [files] if isinstance(files, File | Table) else files
    variables = formats.read_variables(files, options, codebook, need="answers")
    is_chosen = bool(options and (options.question or options.label))
    scales = _scales([scale] if isinstance(scale, str) else scale, list(variables), is_chosen)
    reports, notices = {}, list[str]()
    for name, variable in variables.items():
        rows = variable.rows(is_ordered=scales[name] not in ("", "nominal"))
        if len(variables) == 1:
            return _report(rows, codebook, scales[name])
        if rows.label and any(rows.label.values):
            with _naming(name):
                reports[name] = _report(rows, codebook, scales[name])
        else:
            notices.append(f'"{name}" holds no answers.')
    if not reports:
        raise InputError(f"{rows.name} holds no labels: name their column with --label.")
    told = Counter(notice for report in reports.values() for notice in set(report["notices"]))
    for name, report in reports.items():
        notices += [n if told[n] == len(reports) else f"{name}: {n}" for n in report["notices"]]
    return {
        "title": rows.name,
        "computed_at": report["computed_at"],
        "notices": list(dict.fromkeys(notices)),
        "questions": reports,
    }


@contextmanager
def _naming(variable: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (f'In "{variable}": {error}',)
        raise


def _scales(given: Sequence[str], names: list[str], is_chosen: bool) -> dict[str, str]:
    """The scale of each variable, or "" for its codebook's."""
    scales = dict.fromkeys(names, "")
    # One for all comes first, so that one by name overrules it.
    for name, _, scale in sorted(one.rpartition("=") for one in given if one):
        if scale not in SCALES:
            raise InputError(f"--scale must be one of: {', '.join(SCALES)}.", field="scale")
        if not name:
            scales = dict.fromkeys(names, scale)
        elif found := headers.find(name, names):
            scales[found] = scale
        elif not is_chosen:
            known = f"; there are {headers.listing(names)}" if any(names) else ""
            raise InputError(
                f'--scale names no variable of the file: "{name}"{known}.', field="scale"
            )
    return scales


def _report(rows: formats.Rows, codebook: Question | None, scale: str) -> Json:
    if scale not in ("", "nominal"):
        codebook = codebook and _on_scale(codebook, scale)
    coded = formats.code_answers(rows, codebook, scale=scale)
    # Labels found in a file have "none applies" among them only if someone chose it.
    codebook = codebook or replace(coded.codebook, allow_none=coded.codebook.multiple)
    if scale == "nominal":
        codebook = _exact_match(codebook)
    names = sorted(coded.annotators)
    rank = {name: n for n, name in enumerate(names)}
    rater = np.array([rank[name] for name in coded.annotators], np.intp)[coded.annotator]
    value, exposure = _measured(coded)
    item = coded.item.astype(np.intp)
    answers = Answers(item, rater, value, coded.label_sets, names, _documents(rows), _texts(rows))
    if (value < 0).any():
        answers = answers.where(value >= 0)
    ledger, by_category = ledgers(codebook, answers, exposure)
    report = build_report(ledger, title=rows.name, by_category=by_category, notices=rows.notices)
    if rows.is_anonymous:
        _forget_annotators(report)
    return report | {"scale": codebook.scale, "holsti": holsti(report)}


def _forget_annotators(report: Json) -> None:
    """Counts of votes say nothing of who gave them, so no figure may rest on that."""
    unknown = Figure(None, reason="Cohen's κ needs to know who gave each answer.").as_dict()
    for part in (report, *report["levels"].values()):
        part.update(pairs=[], kappa=unknown, kappa_weighted=unknown)
    report["by_annotator"] = []
    report["advice"], report["methods"] = verdict.advice(report), methods.paragraph(report)


def _measured(coded: formats.Answers) -> tuple[Ints, Exposure | None]:
    """The value that counts for each answer (-1 if none does), and what an export says of it."""
    if not is_stated(coded):
        return coded.label_set, None
    how = provenance(coded)
    keep = how.measured >= 0
    exposure = Exposure(how.blind[keep], how.assisted[keep], how.imported[keep], how.steered)
    return how.measured, exposure


def _documents(rows: formats.Rows) -> Ints | None:
    if rows.document is None:
        return None
    return np.where(rows.document.where(bool), rows.document.codes, -1)[rows.item_rows]


def _texts(rows: formats.Rows) -> Ints | None:
    """Copies of a text are one unit in intervals."""
    if rows.text is None:
        return None
    folded = rows.text.take(rows.item_rows).map(fold)
    return copy_codes(np.where(folded.where(bool), folded.codes, -1))


def _exact_match(codebook: Question) -> Question:
    apart = TreeDistances(1, 1, 1, 1)
    return replace(
        codebook, scale="nominal", set_distance="nominal", differences=(), tree_distances=apart
    )


def _on_scale(codebook: Question, scale: str) -> Question:
    """`--scale` replaces the codebook's own distance, its difference table included."""
    if codebook.multiple or codebook.is_nested or codebook.has_valence:
        raise InputError(f"The {scale} scale needs a flat list of single labels.", field="scale")
    return spec.from_spec(spec.to_spec(codebook) | {"scale": scale, "differences": []})
