"""The report for a file of answers."""

from dataclasses import replace

import numpy as np

from annotation import formats
from annotation.codebook import Codebook, TreeDistances, spec
from annotation.errors import InputError
from annotation.formats.provenance import is_stated, provenance
from reliability.report import Json
from reliability.report.build import build_report
from reliability.report.ledger import Exposure, Ledger
from reliability.stats import Answers, Study
from reliability.stats.arrays import Ints


def file_report(
    file: str | formats.Source,
    options: formats.ReadOptions | None = None,
    codebook: Codebook | None = None,
    scale: str = "",
) -> Json:
    """`notices` in the report says how the file was read, wherever that was not plain."""
    if scale not in ("", "nominal"):
        codebook = codebook and _on_scale(codebook, scale)
        # "None applies" has no place on a scale.
        options = options or formats.ReadOptions()
        options = replace(options, missing=(*options.missing, ""))
    rows = formats.read_rows(file, options, codebook, need="answers")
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
    answers = Answers(item, rater, value, coded.label_sets, names, _documents(rows))
    if (value < 0).any():
        answers = answers.where(value >= 0)
    ledger = Ledger(Study.of(codebook, answers), exposure)
    return build_report(ledger, title=rows.name, notices=rows.notices)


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


def _exact_match(codebook: Codebook) -> Codebook:
    apart = TreeDistances(1, 1, 1, 1)
    return replace(
        codebook, scale="nominal", set_distance="nominal", differences=(), tree_distances=apart
    )


def _on_scale(codebook: Codebook, scale: str) -> Codebook:
    """`--scale` replaces the codebook's own distance, its difference table included."""
    if codebook.multiple or codebook.is_nested or codebook.has_valence:
        raise InputError(f"The {scale} scale needs a flat list of single labels.", field="scale")
    return spec.from_spec(spec.to_spec(codebook) | {"scale": scale, "differences": []})
