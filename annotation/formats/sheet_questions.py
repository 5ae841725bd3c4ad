"""A codebook made from a sheet of answers: a question for each variable, with the labels in it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from annotation.codebook import CANNOT_TELL_NAME, Codebook, Question, spec
from annotation.errors import ChoiceError, InputError
from annotation.formats import headers
from annotation.formats.layouts.cells import is_number, split_labels
from annotation.formats.options import ReadOptions
from annotation.formats.passages.coded import code_passages
from annotation.formats.plain.answers import code_answers
from annotation.formats.plain.rows import Rows
from annotation.formats.reader import File, read_variables
from annotation.formats.refi.project_variables import are_projects, preview_projects
from annotation.formats.variables import Variable, naming, scales_of

# More different numbers than this are counts or amounts, and no list to choose from.
_MOST_NUMBERED_LABELS = 20
# A question that a larger share of the answers leave out is optional.
_MOST_GAPS = 0.05


@dataclass
class SheetCodebook:
    codebook: Codebook
    # With these, a load under the codebook reads the files as they were read here.
    options: ReadOptions
    # By question name.
    answer_counts: dict[str, int]
    has_texts: bool
    notices: list[str]
    # Those of them that loading the files does not give again.
    codebook_notices: Sequence[str] = ()

    def describe(self) -> list[dict[str, Any]]:
        """Return each question as a preview lists it."""
        return [
            {
                "name": question.name,
                "takes": _in_words(question),
                "labels": [label.name for label in question.labels],
                "answers": self.answer_counts[question.name],
            }
            for question in self.codebook.questions
        ]


def read_sheet_codebook(
    files: Sequence[File], options: ReadOptions, scale: Sequence[str] = ()
) -> SheetCodebook:
    """Return the codebook that the files' answers, or else their gold, were given under."""
    if are_projects(files):
        codebook, *about = preview_projects(files, options)  # type: ignore[arg-type]
        return SheetCodebook(codebook, options, *about)  # type: ignore[arg-type]
    variables = _variables(files, options)
    scales = scales_of(scale, list(variables), is_chosen=bool(options.question or options.label))
    found: dict[str, Rows] = {}
    specs, places = [], dict[str, set[tuple[str, str]]]()
    for name, variable in variables.items():
        with naming(name if len(variables) > 1 else ""):
            rows = variable.rows(is_ordered=scales[name] not in ("", "nominal"))
            if rows.has_answers:
                found[name] = rows
                own_name = name or ("passages" if rows.has_passages else "label")
                specs.append({"name": own_name} | _question_spec(rows, scales[name]))
                places[name] = _places(rows)
    if not found:
        raise InputError(f"{rows.name} holds no labels: name their column with --label.")
    everyone = len(set[tuple[str, str]]().union(*places.values()))
    for one, own in zip(specs, places.values(), strict=True):
        one["required"] = len(own) >= (1 - _MOST_GAPS) * everyone
    is_plain = len(specs) == 1 and "kind" not in specs[0]
    lone = {key: value for key, value in specs[0].items() if key not in ("name", "required")}
    codebook = spec.from_spec(lone if is_plain else {"questions": specs})
    counts = {q.name: len(own) for q, own in zip(codebook.questions, places.values(), strict=True)}
    has_texts = any(variables[name].has_texts for name in found)
    notices = list(dict.fromkeys(notice for rows in found.values() for notice in rows.notices))
    options = _as_read(options, list(found.values()), codebook)
    return SheetCodebook(codebook, options, counts, has_texts, notices)


def _variables(files: Sequence[File], options: ReadOptions) -> dict[str, Variable]:
    try:
        return read_variables(files, options, need="answers")
    except ChoiceError as doubt:
        if doubt.field != "annotator":
            raise
        try:
            golds = read_variables(files, options, need="labels")
            next(iter(golds.values())).rows()
        except InputError:
            raise doubt from None
        return golds


def _question_spec(rows: Rows, scale: str) -> dict[str, Any]:
    assert rows.label
    if rows.has_passages:
        found = code_passages(rows).question
        return {"kind": "passages", "labels": [label.name for label in found.labels]} | {
            key: getattr(found, key) for key in ("overlap", "cannot_tell")
        }
    cells = [cell for cell in rows.label.filled if cell != CANNOT_TELL_NAME]
    cannot_tell = {"cannot_tell": len(cells) < len(rows.label.filled)}
    if len(cells) > _MOST_NUMBERED_LABELS and all(map(is_number, cells)):
        return {"kind": "number", "scale": scale or "interval"} | cannot_tell
    coded = code_answers(rows, scale=scale)
    question = coded.question
    labels: list[Any] = [label.name for label in question.labels]
    if named := rows.value_labels:
        codes = sorted(filter(is_number, cells), key=float)
        labels = [{"name": named.get(code) or code, "value": code} for code in codes] or labels
    return cannot_tell | {
        "labels": labels,
        "multiple": question.multiple,
        "allow_none": question.multiple or () in coded.values,
        "scale": question.scale,
    }


def _places(rows: Rows) -> set[tuple[str, str]]:
    """Return the item and annotator of each answer."""
    assert rows.label
    coded = rows.label.where(bool).nonzero()[0]
    people = rows.annotator.cells(coded) if rows.annotator else [""] * len(coded)
    return set(zip(rows.item.cells(coded), people, strict=True))


def _as_read(options: ReadOptions, found: list[Rows], codebook: Codebook) -> ReadOptions:
    """Spell out what was read as not coded, or as another label, for want of a codebook."""
    changes = Counter(pair for rows in found for pair in rows.respelt.items())
    # An option is for all questions, so it must leave alone what another has as a label.
    pairs = [
        (old, new)
        for old, new in changes
        if len(split_labels(old)) == 1 and not any(one.has(old) for one in codebook.with_labels)
    ]
    missing = (*options.missing, *(old for old, new in pairs if not new))
    renames = (*options.map, *(f"{old}={new}" for old, new in pairs if new))
    options = replace(options, missing=missing, map=renames)
    if not codebook.is_plain or options.label or options.question or options.label_columns:
        return options
    roles = found[0].roles.items()
    named = [header for header, role in roles if role == "label"]
    is_lone = len(named) == 1 and "valence" not in found[0].roles.values()
    return (
        replace(options, label=named[0]) if is_lone and not headers.is_known(named[0]) else options
    )


def _in_words(question: Question) -> str:
    if question.kind == "number":
        words = "a number"
    elif question.kind == "passages":
        words = "passages" + ", which may overlap" * question.overlap
    elif question.kind == "text":
        words = "free text"
    elif question.multiple:
        words = "any number of labels"
    else:
        words = "one label" if question.scale == "nominal" else f"one label, {question.scale}"
    return words if question.required else f"{words}, optional"
