"""The report for a file of answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotation import formats
from annotation.answers.bases import on_each_basis
from annotation.codebook import Codebook, Question, TreeDistances, fold, question_spec
from annotation.errors import InputError
from annotation.formats import headers, limits
from annotation.formats.files.table import Table
from annotation.formats.layouts.model_rows import model_and_run
from annotation.formats.passages.coded import MarkedTexts
from annotation.formats.plain.provenance import is_stated, provenance
from annotation.formats.reader import File
from annotation.formats.variables import Variable, naming, scales_of
from reliability.report import Json, methods
from reliability.report.advice import advice
from reliability.report.build import build_report
from reliability.report.ledger import Exposure
from reliability.report.questions import holsti, join_reports
from reliability.report.valence import ledgers, without_cannot_tell
from reliability.stats import Answers, Figure
from reliability.stats.alt_test import DEFAULT_EPSILON
from reliability.stats.arrays import Ints, Mask
from reliability.stats.passages.marks import Marks
from reliability.stats.passages.study import PassageStudy
from reliability.stats.units import copy_codes
from reliability.trust.file_models import assess_models
from reliability.trust.verdict import check_epsilon


def file_report(
    files: File | Table | Sequence[File | Table],
    options: formats.ReadOptions | None = None,
    codebook: Codebook | Question | None = None,
    scale: str | Sequence[str] = "",
    epsilon: float = DEFAULT_EPSILON,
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
    epsilon : float, default=0.15
        The margin of the alternative annotator test, for rows that name a `model`.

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
    check_epsilon(epsilon)
    book = codebook.name if isinstance(codebook, Codebook) else "Codebook"
    sources: Sequence[File | Table] = [files] if isinstance(files, File | Table) else files
    variables = formats.read_variables(sources, options, codebook, need="answers", models=True)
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
            return _report(rows, scales[name], book, epsilon)
        if rows.has_answers:
            with naming(name):
                reports[name] = _report(rows, scales[name], book, epsilon)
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


def _report(rows: formats.Rows, scale: str, codebook: str, epsilon: float) -> Json:
    assert rows.annotator
    of_models = rows.annotator.where(model_and_run)
    people = rows.take(np.flatnonzero(~of_models)) if of_models.any() else rows
    if rows.has_passages:
        return _report_passages(people, scale, codebook, has_models=people is not rows)
    question, coded = _coded(people, rows.question, scale)
    _check_size(rows.name, coded.annotators, question)
    value, exposure = _measured(coded)
    ledger, by_category = ledgers(question, _answers(people, coded, value), exposure)
    report = build_report(
        ledger, title=rows.name, codebook=codebook, by_category=by_category, notices=rows.notices
    )
    if rows.is_anonymous:
        _forget_annotators(report)
    if people is not rows:
        report["models"] = _models(rows, of_models, scale, report["basis"], epsilon)
    return report


def _check_size(name: str, annotators: Sequence[str], question: Question) -> None:
    uses = len(annotators) * len(question.labels)
    limits.check_limit(name, uses, limits.MAX_ANNOTATORS_BY_LABELS, "annotators times labels")


def _report_passages(rows: formats.Rows, scale: str, codebook: str, *, has_models: bool) -> Json:
    if scale not in ("", "nominal"):
        raise InputError(f"Passages have no {scale} scale.", field="scale")
    marked = formats.marked_texts(rows)
    _check_size(rows.name, marked.annotators, marked.question)
    readings, how = len(marked.item), marked.how
    value = np.arange(readings)
    answers = _of_people(rows, marked, value, range(readings))
    owner, start, end, label = (
        one.astype(np.intp) for one in (marked.reading, marked.start, marked.end, marked.label)
    )
    marks = Marks.of(owner, start, end, label, readings)
    length = np.array([len(text) for text in marked.texts], np.intp)
    study = PassageStudy(marked.question, answers, marks, length)
    exposure = how and Exposure(how.blind, how.assisted, how.imported, how.model_influenced)
    ledger = without_cannot_tell(study, exposure, marked.is_told, marked.is_told)
    notices = (
        rows.notices
        + ["The rows of models are left out: only people's passages are measured."] * has_models
    )
    return build_report(ledger, title=rows.name, codebook=codebook, notices=notices)


def _models(
    rows: formats.Rows, of_models: Mask, scale: str, basis: str, epsilon: float
) -> dict[str, Json]:
    """Code people's rows again beside the models', whose labels must not enter people's figures."""
    # A model may abstain where people may not.
    question, coded = _coded(
        rows, rows.question and replace(rows.question, cannot_tell=True), scale
    )
    value, seen = _measured(coded)
    is_model, is_reference = of_models[coded.row], value >= 0
    if seen:
        on_basis = on_each_basis(blind=seen.blind, assisted=seen.assisted, imported=seen.imported)
        is_reference[value >= 0] = on_basis[basis]
    value = np.where(is_model, coded.value, value)
    is_reference = (is_reference & ~is_model)[value >= 0]
    answers = _answers(rows, coded, value)
    # This gives every item a code, also those that only a model labelled.
    if answers.document is None:
        answers = replace(answers, document=np.full(rows.item_rows.size, -1))
    return assess_models(question, answers, is_reference, basis=basis, epsilon=epsilon)


def _coded(
    rows: formats.Rows, question: Question | None, scale: str
) -> tuple[Question, formats.CodedAnswers]:
    """Return the question as it is measured, which the file's labels make if there is none."""
    if scale not in ("", "nominal"):
        question = question and _on_scale(question, scale)
    coded = formats.code_answers(rows, question, scale=scale, withdrawn=True)
    # Labels found in a file have "none applies" among them only if someone chose it.
    question = question or replace(coded.question, allow_none=coded.question.multiple)
    return _exact_match(question) if scale == "nominal" else question, coded


def _answers(rows: formats.Rows, coded: formats.CodedAnswers, value: Ints) -> Answers:
    """Return the answers that have a value."""
    answers = _of_people(rows, coded, value, coded.values)
    return answers.where(value >= 0) if (value < 0).any() else answers


def _of_people(
    rows: formats.Rows,
    coded: formats.CodedAnswers | MarkedTexts,
    value: Ints,
    values: Sequence[object],
) -> Answers:
    """Return the answers with their raters in order of name."""
    names = sorted(coded.annotators)
    rank = {name: n for n, name in enumerate(names)}
    rater = np.array([rank[name] for name in coded.annotators], np.intp)[coded.annotator]
    item = coded.item.astype(np.intp)
    return Answers(item, rater, value, values, names, _documents(rows), _texts(rows))


def _forget_annotators(report: Json) -> None:
    """Drop the figures that rest on who gave an answer, which counts of votes do not say."""
    unknown = Figure(None, reason="Cohen's κ needs to know who gave each answer.").as_dict()
    for part in (report, *report["levels"].values()):
        part.update(pairs=[], kappa=unknown, kappa_weighted=unknown)
    report["by_annotator"], report["holsti"] = [], holsti(report)
    report["advice"], report["methods"] = advice(report), methods.paragraph(report)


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
