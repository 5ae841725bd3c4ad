"""Check a file's passages against their texts and the codebook, and turn them into integers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from annotation.codebook import (
    CANNOT_TELL,
    CANNOT_TELL_NAME,
    NONE_APPLIES,
    Passage,
    Passages,
    Question,
    Value,
    question_spec,
)
from annotation.codebook.passage_values import MAX_PASSAGE_NOTE, MAX_PASSAGES
from annotation.formats.files.column import Column, Ints, Mask, group
from annotation.formats.passages.offsets import has_words, place
from annotation.formats.plain.answers import CodedAnswers, answers_in, check_names, rater_of
from annotation.formats.plain.provenance import Provenance, is_stated, provenance
from annotation.formats.plain.rows import Rows
from annotation.words import counted

_WHOLE_ANSWERS = ("", NONE_APPLIES, CANNOT_TELL_NAME)


@dataclass(eq=False)
class MarkedTexts:
    """The passages that agreement measures. A reading is one person's answer for one text."""

    # Without a codebook, it allows overlap only if one person's different labels overlap.
    question: Question
    texts: Sequence[str]  # one for each item, as in `Rows.item_index`
    annotators: list[str]
    # One entry for each reading, also for those in which nothing was marked.
    item: Ints
    annotator: Ints
    row: Ints  # into the rows
    is_told: Mask  # false of "cannot tell", which has no passages
    # One entry for each passage, in order of reading, start and end.
    reading: Ints
    start: Ints
    end: Ints
    label: Ints  # into `question.labels`
    # How each reading came about, if the file says so, as an export does.
    how: Provenance | None


class _Marks(NamedTuple):
    """One entry for each passage, in order of value, start, end and label."""

    value: Ints
    start: Ints
    end: Ints
    label: Ints  # a label's id
    row: Ints

    def take(self, chosen: Ints | Mask) -> "_Marks":
        return _Marks(*(one[chosen] for one in self))

    @property
    def overlaps(self) -> Mask:
        """Those that start before an earlier passage of their value has ended."""
        shift = self.value.astype(np.int64) * (int(self.end.max(initial=0)) + 1)
        reach = np.maximum.accumulate(self.end + shift)
        return np.r_[False, (self.start + shift)[1:] < reach[:-1]][: len(shift)]


class _Read(NamedTuple):
    # Its values are numbers only: each answer's latest, each one's independent, "cannot tell".
    answers: CodedAnswers
    marks: _Marks
    texts: Sequence[str]

    @property
    def cannot_tell(self) -> int:
        return 2 * len(self.answers)


def marked_texts(rows: Rows) -> MarkedTexts:
    """Return the passages of rows that have their texts, as the file gives them."""
    read = _read(rows, None)
    answers, marks, question = read.answers, read.marks, read.answers.question
    how = provenance(answers)
    is_measured = (how.measured >= 0) & ~how.is_earlier
    reading = np.full(read.cannot_tell + 1, -1)
    reading[how.measured[is_measured]] = np.arange(is_measured.sum())
    marks = marks.take(reading[marks.value] >= 0)
    marks = marks.take(np.argsort(reading[marks.value], kind="stable"))
    marks = marks._replace(value=reading[marks.value])
    is_new = np.ones(len(marks.value), bool)
    is_new[1:] = np.any([np.diff(one) != 0 for one in marks[:4]], axis=0)
    marks = marks.take(is_new)
    if rows.question is None:
        # Overlapping passages form a chain, in which two neighbours differ if any two do.
        differs = np.diff(marks.label, prepend=marks.label[:1]) != 0
        question = replace(question, overlap=bool((marks.overlaps & differs).any()))
    position = np.zeros(max(question.position) + 1, np.intp)
    position[list(question.position)] = list(question.position.values())
    of_readings = {name: one[is_measured] for name, one in how._asdict().items() if np.ndim(one)}
    return MarkedTexts(
        question=question,
        texts=read.texts,
        annotators=answers.annotators,
        item=answers.item[is_measured],
        annotator=answers.annotator[is_measured],
        row=answers.row[is_measured],
        is_told=how.measured[is_measured] != read.cannot_tell,
        reading=marks.value,
        start=marks.start,
        end=marks.end,
        label=position[marks.label],
        how=how._replace(**of_readings) if is_stated(answers) else None,
    )


def code_passages(rows: Rows, texts: Sequence[str] | None = None) -> CodedAnswers:
    """Return each person's passages on each item as one answer, with offsets into `texts`.

    Those are the items' texts as they are stored, which may differ from the file's in white space.
    """
    read = _read(rows, texts)
    answers, marks = read.answers, read.marks
    notes = rows.note.cells(marks.row) if rows.note else [""] * len(marks.row)
    passages = list(map(Passage, *(one.tolist() for one in marks[1:4]), notes))
    bounds = np.searchsorted(marks.value, np.arange(read.cannot_tell + 1)).tolist()
    none = Passages()
    values: list[Value] = [
        Passages.of(passages[a:b]) if a < b else none for a, b in pairwise(bounds)
    ]
    seen: dict[Value, int] = {}
    number = np.array([*(seen.setdefault(one, len(seen)) for one in [*values, CANNOT_TELL]), -1])
    question = answers.question
    if rows.question is None:
        question = replace(question, overlap=bool(marks.overlaps.any()))
    return replace(
        answers,
        question=question,
        values=list(seen),
        value=number[answers.value],
        independent=None if answers.independent is None else number[answers.independent],
    )


def _read(rows: Rows, kept: Sequence[str] | None) -> _Read:
    assert rows.label
    if not rows.has_answers:
        raise rows.problem("holds no passages.")
    rows.check_length("note", MAX_PASSAGE_NOTE)
    columns = [rows.label, *filter(None, [rows.independent_label])]
    question = rows.question or _question_of(rows, columns)
    # A model may abstain where people may not.
    allowed = replace(question, cannot_tell=True) if rows.kind == "predictions" else question
    for column in columns:
        check_names(rows, column, allowed)
    coded = np.flatnonzero(np.logical_or.reduce([column.where(bool) for column in columns]))
    rater = rater_of(rows, coded)
    own, first = group(rows.item_index[coded], rater.codes)
    answer = np.full(len(rows), -1)
    answer[coded] = own
    is_passage = [column.where(lambda cell: cell not in _WHOLE_ANSWERS) for column in columns]
    chosen = np.flatnonzero(np.logical_or.reduce(is_passage))
    placed = place(rows, chosen, _written_texts(rows, kept, coded), kept)
    with_words = _has_words(rows, chosen, *placed)
    parts, values = [], []
    for side, (column, is_own) in enumerate(zip(columns, is_passage, strict=True)):
        numbers = np.arange(len(first)) + side * len(first)
        ids = [0 if c in _WHOLE_ANSWERS else question.find(c).id for c in column.values]
        keep = is_own[chosen] & with_words
        row = chosen[keep]
        label = np.array(ids)[column.codes[row]]
        parts.append((numbers[answer[row]], placed.start[keep], placed.end[keep], label, row))
        values.append(_values(rows, column, answer, numbers))
    marks = _Marks(*map(np.concatenate, zip(*parts, strict=True)))
    marks = marks.take(np.lexsort(marks[3::-1]))
    answers = replace(
        answers_in(rows, question, coded[first], Column(rater.values, rater.codes[first])),
        value=values[0],
        independent=values[1] if values[1:] else None,
    )
    _check_rules(rows, answers, marks)
    return _Read(answers, marks, placed.texts)


def _question_of(rows: Rows, columns: list[Column]) -> Question:
    cells = {cell for column in columns for cell in column.values}
    if len(names := cells - set(_WHOLE_ANSWERS)) > question_spec.MAX_NODES:
        raise rows.problem(f"is over the limit of {question_spec.MAX_NODES:,} different labels.")
    found = question_spec.from_names(names)
    return replace(found, kind="passages", allow_none=True, cannot_tell=CANNOT_TELL_NAME in cells)


def _written_texts(rows: Rows, kept: Sequence[str] | None, coded: Ints) -> Sequence[str]:
    """Return each item's text as the file has it, or else as it is kept."""
    if rows.text is None and kept is None:
        raise rows.problem(
            'has passages but not their texts: add a column "text", or give a file with "item" and '
            '"text" beside it. If its start and end are no offsets, name them with --metadata.'
        )
    if rows.text is None:
        return kept or []
    texts = list(rows.text.written_cells(rows.source_rows(rows.text, "texts")))
    if kept is not None:
        return [text if text.strip() else other for text, other in zip(texts, kept, strict=True)]
    is_empty = np.array([not text.strip() for text in texts])[rows.item_index[coded]]
    for row in coded[is_empty][:1].tolist():
        raise rows.error(row, f'the item "{rows.item[row]}" has no text.')
    return texts


def _has_words(rows: Rows, chosen: Ints, start: Ints, end: Ints, texts: Sequence[str]) -> Mask:
    """Return which passages hold more than spaces, and give notice of stray ones."""
    item = rows.item_index[chosen].tolist()
    spaced = [
        (n, has_words(text, a, b))
        for n, text, a, b in zip(
            range(len(item)),
            map(texts.__getitem__, item),
            start.tolist(),
            end.tolist(),
            strict=True,
        )
        if a == b or text[a].isspace() or text[b - 1].isspace()
    ]
    said = {
        True: "with a space at one end, kept as given; an exact match counts it",
        False: "of spaces only, left out",
    }
    for with_words, words in said.items():
        if found := [n for n, has in spaced if has == with_words]:
            count, line = counted(len(found), "passage"), rows.lines[chosen[found[0]]]
            rows.notices.append(f"{rows.name} has {count} {words}. The first is in row {line}.")
    keep = np.ones(len(chosen), bool)
    keep[[n for n, has in spaced if not has]] = False
    return keep


def _values(rows: Rows, column: Column, answer: Ints, numbers: Ints) -> Ints:
    """Return each answer's number, or that of "cannot tell", or -1 if the column gives none."""
    is_unsure = column.where(CANNOT_TELL_NAME.__eq__)
    values, given = np.full(len(numbers), -1), answer[column.where(bool) & ~is_unsure]
    values[given] = numbers[given]
    for row in np.flatnonzero(is_unsure & (values[answer] >= 0))[:1].tolist():
        raise rows.error(row, f'"{CANNOT_TELL_NAME}" is a whole answer, and goes with no passage.')
    values[answer[is_unsure]] = 2 * len(numbers)
    return values


def _check_rules(rows: Rows, answers: CodedAnswers, marks: _Marks) -> None:
    counts = np.bincount(marks.value, minlength=2 * len(answers))
    for value in np.flatnonzero(counts > MAX_PASSAGES)[:1].tolist():
        problem = f"this answer is over the limit of {MAX_PASSAGES:,} passages."
        raise rows.error(answers.row[value % len(answers)], problem)
    # An export's answers may be older than the question's rules.
    if rows.basis is not None:
        return
    question = answers.question
    is_repeat = np.all([np.diff(one, prepend=-1) == 0 for one in marks[:4]], axis=0)
    for n in np.flatnonzero(marks.overlaps & ~is_repeat & (not question.overlap))[:1].tolist():
        raise rows.error(
            marks.row[n],
            f"the passage overlaps that of row {rows.lines[marks.row[n - 1]]}, which the codebook "
            'does not allow; "overlap: true" does.',
        )
    is_empty = (counts[: len(answers)] == 0) & (answers.value == np.arange(len(answers)))
    for n in np.flatnonzero(is_empty & (not question.allow_none))[:1].tolist():
        raise rows.error(
            answers.row[n], 'it has no passage, and the codebook has no "nothing to mark".'
        )
