"""A .qdpx in the plain form: its texts, each person's answers, and the gold of our own export."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import orjson

from annotation.codebook import NONE_APPLIES, SEPARATOR, Codebook, Question
from annotation.errors import ChoiceError, InputError
from annotation.formats import limits
from annotation.formats.files.column import Column
from annotation.formats.headers import listing
from annotation.formats.layouts.cells import LabelNames
from annotation.formats.options import ReadOptions
from annotation.formats.passages.rows import as_passages
from annotation.formats.plain.rows import Rows
from annotation.formats.refi.label_finder import LabelFinder
from annotation.formats.refi.own_record import FormRecord
from annotation.formats.refi.project_file import ProjectFile, Text

LAYOUT = "a REFI-QDA project"
_NOTHING_TO_MARK = "[]"
_QUOTES, _QUOTE_LENGTH, _CONTEXT = 5, 160, 30


class _Form(NamedTuple):
    """One person's answers to one text, or its gold. Each mapping holds cells."""

    label: dict[Question, str]
    independent_label: dict[Question, str]
    basis: dict[Question, str]
    blind: bool = False
    assisted: bool = False


_NO_FORM = _Form({}, {}, {})
# By the annotator's name, which for gold is "".
_Forms = dict[str, _Form]


def read_project_rows(
    project: ProjectFile, codebook: Codebook, *, has_others: bool = False
) -> list[Rows]:
    """Return the answers to each question and then its gold, or else only the texts.

    `has_others` says that other coders' copies of the project are read with it.
    """
    texts, options = project.texts, project.options
    if not texts:
        raise InputError(" ".join([f"{project.name} holds no text to load.", *project.notices]))
    finder = LabelFinder(project, codebook)
    forms = [{} if options.texts_only else _forms_of(project, text, finder) for text in texts]
    finder.check()
    if not project.own:
        _add_readers(project, forms, has_others)
    items = _item_rows(project)
    people = [[name for name in by_name if name] or [""] for by_name in forms]
    answers = items.take(np.repeat(np.arange(len(texts)), list(map(len, people))))
    answers.annotator = Column.of(name for names in people for name in names)
    given = [
        by_name[name] if name else _NO_FORM
        for by_name, names in zip(forms, people, strict=True)
        for name in names
    ]
    golds = [by_name.get("", _NO_FORM) for by_name in forms]
    found = []
    for question in codebook.questions:
        if any(question in form.label or question in form.independent_label for form in given):
            rows = _with_cells(answers, question, given)
            found.append(_with_provenance(rows, given, project) if project.own else rows)
    for question in codebook.questions:
        if any(question in form.label for form in golds):
            found.append(_with_cells(items, question, golds))
    found = list(map(_in_plain_form, found)) or [items]
    found[0].notices = project.notices + finder.notices
    return found


def describe_project(project: ProjectFile, rows: Rows) -> dict[str, Any]:
    """Return the file as a load's preview lists it."""
    about = {"name": project.name, "rows": len(rows), "layout": LAYOUT, "holds": rows.kind}
    return about | {"columns": [], "quotes": _sample_quotes(project)}


def _sample_quotes(project: ProjectFile) -> list[dict[str, str]]:
    """Return a few passages in context. Wrong offsets drift, so each is the last of its text."""
    marked = [text for text in project.texts if any(one.span for one in text.codings)][:_QUOTES]
    quotes = []
    for text in marked:
        spans = sorted({one.span: one.code for one in text.codings if one.span}.items())
        for (start, end), code in spans[-(_QUOTES // len(marked)) :]:
            quote = text.text[start:end]
            if len(quote) > _QUOTE_LENGTH:
                quote = f"{quote[: _QUOTE_LENGTH // 2]} … {quote[-_QUOTE_LENGTH // 2 :]}"
            around = {"before": text.text[max(start - _CONTEXT, 0) : start], "quote": quote}
            around["after"] = text.text[end : end + _CONTEXT]
            quotes.append({"item": text.key, "label": project.code_names[code].labels[0], **around})
    return quotes


def _forms_of(project: ProjectFile, text: Text, finder: LabelFinder) -> _Forms:
    marks: dict[tuple[str, Question], list[Any]] = defaultdict(list)
    forms: _Forms = {}
    for form in text.record.get("forms", ()):
        forms[project.user_names[form["user"]]] = _recorded(form, finder)
    for coding in text.codings:
        name = project.user_names[coding.user]
        if name not in forms:
            forms[name] = _Form({}, {}, {})
        if found := finder.find(coding.code, is_whole=not coding.span):
            question, label = found
            start, end = coding.span or _all_words(text.text)
            passage = {"start": start, "end": end, "label": label}
            marks[name, question].append(
                passage | {"note": coding.comment} if coding.comment else passage
            )
    for (name, question), passages in marks.items():
        if question.kind == "passages":
            cell = orjson.dumps(passages).decode()
        else:
            cell = SEPARATOR.join(dict.fromkeys(one["label"] for one in passages))
        forms[name].label[question] = cell
    return forms


def _all_words(text: str) -> tuple[int, int]:
    return len(text) - len(text.lstrip()), len(text.rstrip())


def _recorded(form: FormRecord, finder: LabelFinder) -> _Form:
    def by_question(cells: dict[str, str]) -> dict[Question, str]:
        return {
            question: finder.renamed(question, cell)
            for name, cell in cells.items()
            if (question := finder.question_named(name))
        }

    label, independent = form.get("label", {}), form.get("independent_label", {})
    bases = {finder.question_named(name): one for name, one in form.get("basis", {}).items()}
    return _Form(
        by_question(label),
        by_question(independent),
        {question: basis for question, basis in bases.items() if question},
        bool(form.get("blind")),
        bool(form.get("assisted")),
    )


def _add_readers(project: ProjectFile, forms: list[_Forms], has_others: bool) -> None:
    """Give an empty answer to those who read a text and marked nothing, which no file records."""
    options = project.options
    everyone = list({name: None for by_name in forms for name in by_name if name})
    if options.empty_means_none:
        limits.check_limit(project.name, len(everyone) * len(forms), limits.MAX_ROWS, "answers")
        for by_name in forms:
            by_name |= {name: _Form({}, {}, {}) for name in everyone if name not in by_name}
    elif len(everyone) + has_others > 1 and not options.empty_is_missing:
        for text, by_name in zip(project.texts, forms, strict=True):
            if absent := [name for name in everyone if name not in by_name]:
                raise ChoiceError(
                    f"{project.name} has no coding by {listing(absent, 3)} in "
                    f'"{text.key[:80]}", and does not say whether such a text was not coded, or '
                    "was read and none applies: give --empty missing or --empty none.",
                    field="empty",
                    choices=["missing", "none"],
                )
    elif everyone and not all(forms) and not options.empty_is_missing:
        project.tell('Texts with no coding count as not read; --empty none reads them as "none".')
    answered = {one for by_name in forms for form in by_name.values() for one in form.label}
    nothing = {
        one: _NOTHING_TO_MARK if one.kind == "passages" else NONE_APPLIES
        for one in answered
        if one.allow_none and not one.ask_if
    }
    for form in (form for by_name in forms for name, form in by_name.items() if name):
        form.label.update(nothing | form.label)


def _item_rows(project: ProjectFile) -> Rows:
    texts = project.texts
    names = list({name: None for text in texts for name in text.metadata})
    limits.check_shape(project.name, len(texts), len(names))
    held = sum(len(text.metadata) for text in texts)
    limits.check_padding(project.name, len(texts) * len(names), held)

    def recorded(key: str) -> Column | None:
        column = Column.of(str(text.record.get(key, "")) for text in texts)
        return column if column.filled else None

    return Rows(
        name=project.name,
        lines=np.arange(len(texts)) + 1,
        item=Column.of(text.key for text in texts),
        text=Column.of(text.text for text in texts).tidied(),
        document=recorded("document"),
        target=recorded("target"),
        date=recorded("date"),
        file=Column.of(f'{project.name}, text "{text.key[:80]}"' for text in texts),
        metadata={n: Column.of(text.metadata.get(n, "") for text in texts) for n in names},
        has_fixed_labels=True,
        has_exact_offsets=True,
        layout=LAYOUT,
        # Another program's names need not be the project's ids.
        tool="" if project.own else project.contents.origin or LAYOUT,
    )


def _with_cells(rows: Rows, question: Question, forms: Iterable[_Form]) -> Rows:
    label = Column.of(form.label.get(question, "") for form in forms)
    return replace(rows, question=question, label=label, multiple=question.multiple, notices=[])


def _in_plain_form(rows: Rows) -> Rows:
    assert rows.question
    if rows.question.kind != "passages":
        return rows
    rows = as_passages(rows, set(), LabelNames(rows.question), ReadOptions(empty="missing"))
    return replace(rows, layout=LAYOUT)


def _with_provenance(rows: Rows, forms: list[_Form], project: ProjectFile) -> Rows:
    """Add how each answer came about, in the columns that an exported table has for it."""
    assert project.own and rows.question
    question = rows.question
    return replace(
        rows,
        blind=Column.of(str(int(form.blind)) for form in forms),
        assisted=Column.of(str(int(form.assisted)) for form in forms),
        independent_label=Column.of(
            form.independent_label.get(question, form.label.get(question, "")) for form in forms
        ),
        basis=Column.of(
            form.basis.get(question, "imported" * (question in form.label)) for form in forms
        ),
        steered=Column.repeat(str(int(bool(project.own.heading.get("steered")))), len(forms)),
    )
