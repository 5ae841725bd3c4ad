"""The report for a file of answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotation import formats
from annotation.codebook import Codebook, Question, TreeDistances, fold, question_spec
from annotation.errors import InputError
from annotation.formats import headers
from annotation.formats.files.table import Table
from annotation.formats.plain.provenance import is_stated, provenance
from annotation.formats.reader import File
from annotation.formats.variables import Variable, naming, scales_of
from reliability.report import Json, methods, verdict
from reliability.report.build import build_report
from reliability.report.ledger import Exposure
from reliability.report.questions import holsti, join_reports
from reliability.report.valence import ledgers
from reliability.stats import Answers, Figure
from reliability.stats.arrays import Ints
from reliability.stats.units import copy_codes


def file_report(
    files: File | Table | Sequence[File],
    options: formats.ReadOptions | None = None,
    codebook: Codebook | Question | None = None,
    scale: str | Sequence[str] = "",
) -> Json:
    """Return the report of the files' one variable, or `questions` with one for each of several.

    Parameters
    ----------
    files : path, Source, Table, or a list of paths or Sources
        The answers, in any layout that the `agreement` command reads.
    options : ReadOptions, optional
        What the command's options say about the files.
    codebook : Codebook or Question, optional
        Gives each question its labels and scale. Without it, the labels are those in the files.
    scale : str or list of str, optional
        One scale for all variables, or `NAME=ordinal` for one.

    Returns
    -------
    dict
        The report as JSON. Its `notices` say how the files were read, wherever that was not plain.

    References
    ----------
    Krippendorff, K. (2011). Computing Krippendorff's alpha-reliability.

    Examples
    --------
    >>> sheet = formats.Source("a.csv", b"id,coder1,coder2\\n1,1,1\\n2,2,2\\n3,2,3\\n4,3,3")
    >>> round(file_report(sheet)["alpha"]["value"], 3)
    0.667
    """
    book = codebook.name if isinstance(codebook, Codebook) else "Codebook"
    sources: Sequence[File | Table] = [files] if isinstance(files, File | Table) else files
    variables = formats.read_variables(sources, options, codebook, need="answers")
    variables = _without_texts(variables)
    is_chosen = bool(options and (options.question or options.label))
    scales = scales_of(
        [scale] if isinstance(scale, str) else scale, list(variables), is_chosen=is_chosen
    )
    reports, notices = {}, list[str]()
    for name, variable in variables.items():
        with naming(name if len(variables) > 1 else ""):
            rows = variable.rows(is_ordered=scales[name] not in ("", "nominal"))
        if len(variables) == 1:
            return _report(rows, scales[name], book)
        if rows.has_answers:
            with naming(name):
                reports[name] = _report(rows, scales[name], book)
        else:
            notices.append(f'"{name}" holds no answers.')
    if not reports:
        raise InputError(f"{rows.name} holds no labels: name their column with --label.")
    told = Counter(notice for report in reports.values() for notice in set(report["notices"]))
    for name, report in reports.items():
        notices += [n if told[n] == len(reports) else f"{name}: {n}" for n in report["notices"]]
    return join_reports(rows.name, reports, notices=list(dict.fromkeys(notices)))


def _without_texts(variables: dict[str, Variable]) -> dict[str, Variable]:
    """Return the variables that can be measured, which free text cannot."""
    kinds = {name: one.question.kind if one.question else "" for name, one in variables.items()}
    if kept := {name: one for name, one in variables.items() if kinds[name] != "text"}:
        return kept
    raise InputError(f"{headers.listing(list(variables))} is free text, which has no agreement.")


def _report(rows: formats.Rows, scale: str, codebook: str) -> Json:
    question = rows.question
    if scale not in ("", "nominal"):
        question = question and _on_scale(question, scale)
    coded = formats.code_answers(rows, question, scale=scale, withdrawn=True)
    # Labels found in a file have "none applies" among them only if someone chose it.
    question = question or replace(coded.question, allow_none=coded.question.multiple)
    if scale == "nominal":
        question = _exact_match(question)
    names = sorted(coded.annotators)
    rank = {name: n for n, name in enumerate(names)}
    rater = np.array([rank[name] for name in coded.annotators], np.intp)[coded.annotator]
    value, exposure = _measured(coded)
    item = coded.item.astype(np.intp)
    answers = Answers(item, rater, value, coded.values, names, _documents(rows), _texts(rows))
    if (value < 0).any():
        answers = answers.where(value >= 0)
    ledger, by_category = ledgers(question, answers, exposure)
    report = build_report(
        ledger, title=rows.name, codebook=codebook, by_category=by_category, notices=rows.notices
    )
    if rows.is_anonymous:
        _forget_annotators(report)
    return report


def _forget_annotators(report: Json) -> None:
    """Drop the figures that rest on who gave an answer, which counts of votes do not say."""
    unknown = Figure(None, reason="Cohen's κ needs to know who gave each answer.").as_dict()
    for part in (report, *report["levels"].values()):
        part.update(pairs=[], kappa=unknown, kappa_weighted=unknown)
    report["by_annotator"], report["holsti"] = [], holsti(report)
    report["advice"], report["methods"] = verdict.advice(report), methods.paragraph(report)


def _measured(coded: formats.CodedAnswers) -> tuple[Ints, Exposure | None]:
    """The value that counts for each answer (-1 if none does), and what an export says of it."""
    if not is_stated(coded):
        return coded.value, None
    how = provenance(coded)
    measured = np.where(how.is_earlier, -1, how.measured)
    keep = measured >= 0
    exposure = Exposure(
        how.blind[keep], how.assisted[keep], how.imported[keep], how.model_influenced
    )
    return measured, exposure


def _documents(rows: formats.Rows) -> Ints | None:
    if rows.document is None:
        return None
    return np.where(rows.document.where(bool), rows.document.codes, -1)[rows.item_rows]


def _texts(rows: formats.Rows) -> Ints | None:
    """Return a code for each item's text, since its copies are one unit in intervals."""
    if rows.text is None:
        return None
    folded = rows.text.take(rows.item_rows).map(fold)
    return copy_codes(np.where(folded.where(bool), folded.codes, -1))


def _exact_match(question: Question) -> Question:
    apart = TreeDistances(1, 1, 1, 1)
    return replace(
        question, scale="nominal", set_distance="nominal", differences=(), tree_distances=apart
    )


def _on_scale(question: Question, scale: str) -> Question:
    """Return the question on this scale, in place of its own distances."""
    if question.kind == "number":
        return replace(question, scale=scale)
    if question.multiple or question.is_nested or question.has_valence:
        raise InputError(f"The {scale} scale needs a flat list of single labels.", field="scale")
    return question_spec.question_from_spec(
        question_spec.question_to_spec(question) | {"scale": scale, "differences": []}
    )
