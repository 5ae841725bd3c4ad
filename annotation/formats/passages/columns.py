"""Recognise a table of passages, and find the columns that only such a table has."""

from itertools import pairwise
from unicodedata import combining

import numpy as np

from annotation.codebook import CANNOT_TELL_NAME, NONE_APPLIES
from annotation.errors import InputError
from annotation.formats import export_columns, headers, limits
from annotation.formats.files.column import Column, Ints, first_rows, group, varies_within
from annotation.formats.files.table import Table
from annotation.formats.layouts.cells import NOT_AVAILABLE, plain_number
from annotation.formats.layouts.draft import Draft
from annotation.formats.options import COLUMN_OPTIONS, ReadOptions
from annotation.formats.passages.lists import holds_answers

_PLACES = ["{}", "{} offset", "{} char", "char {}", "{} index", "{} idx", "{} pos", "{} position"]
_PLACES += ["span {}", "offset {}", "{} character"]
_START = [form.format(word) for word in ("start", "begin") for form in _PLACES] + ["from"]
_END = [form.format(word) for word in ("end", "stop") for form in _PLACES] + ["to"]
_LABEL = [*headers.SYNONYMS["label"], "entity type", "type", "theme", "node", "entity"]
_NOTE = ["note", "notes", "comment", "memo"]
_QUOTE = ["quote", "quotation", "quoted text", "span text"]
# These hold a passage's words only if they are as long as the passages.
_MAYBE_QUOTE = [*headers.SYNONYMS["text"], "span", "entity", "mention", "word", "words"]
_MAYBE_QUOTE += ["highlight", "selection", "surface"]
# Where JSON Lines for other programs have each answer's passages.
LIST_HEADERS = (export_columns.SPANS, "entities", "ents", "passages")
_SAMPLE = 500
# From here on, scripts put no spaces between their words.
_UNSPACED = "\u0e00"


def offset(cell: str) -> int | None:
    """Return the whole number in a cell, which pandas and R may have written as `4.0`."""
    digits = plain_number(cell).removeprefix("-")
    return int(plain_number(cell)) if digits.isdecimal() and len(digits) < 16 else None


def is_blank(cell: str) -> bool:
    return not cell or cell.casefold() in NOT_AVAILABLE


def is_in_word(text: str, place: int) -> bool:
    pair = text[max(place - 1, 0) : place + 1]
    is_word = pair.isalnum() or all(one.isalnum() or combining(one) for one in pair)
    return len(pair) == 2 and is_word and max(pair) < _UNSPACED


def passage_roles(table: Table, options: ReadOptions, *, is_expected: bool) -> dict[str, str]:
    """Return the headers of `start`, `end`, `label`, `note` and `quote`, if it has the first three.

    `is_expected` says that the codebook asks for passages. Otherwise the cells must leave little
    doubt, since `start` and `end` may as well be the times of a recording.
    """
    named = [*options.metadata, *(getattr(options, r) for r in COLUMN_OPTIONS if r != "label")]
    free = [h for h in table.columns if h not in {table.find(one) for one in named if one}]
    start, end = _first(_START, free), _first(_END, free)
    label = (options.label and table.find(options.label)) or _first(_LABEL, free)
    if not (start and end and label) or table.tool or options.wide or options.label_columns:
        return {}
    roles = {"start": start, "end": end, "label": label}
    if options.layout != "passages" and not _holds_offsets(table, roles, is_expected):
        return {}
    free = [header for header in free if header not in roles.values()]
    quote = _first(_QUOTE, free) or _first(
        _MAYBE_QUOTE, [h for h in free if _is_as_long(table, roles, table.columns[h])]
    )
    return roles | {r: h for r, h in (("note", _first(_NOTE, free)), ("quote", quote)) if h}


def find_passages(draft: Draft) -> None:
    """Give a table of passages its own roles, before any other column gets one."""
    table, options, question = draft.table, draft.options, draft.names.question
    if question and question.kind != "passages":
        _doubt_codebook(draft)
        return
    if roles := passage_roles(table, options, is_expected=question is not None):
        draft.roles.update(roles)
        if document := _document_as_item(draft):
            draft.roles["item"] = document
            draft.kept.update(headers.matching("item", draft.free))
    elif options.layout == "passages" and not headers.matching("text", draft.free):
        raise InputError(f'{table.name} needs the columns "start", "end" and "label".')
    elif question and not _has_lists(draft):
        raise InputError(
            f'{table.name} needs the columns "start", "end" and "label" for passages; it has '
            f"{headers.listing(list(table.columns))}."
        )
    elif not options.label and not table.tool and (header := _list_header(table, options)):
        draft.roles["label"] = header
        if export_columns.INDEPENDENT_SPANS in table.columns:
            draft.roles["independent_label"] = export_columns.INDEPENDENT_SPANS


def _has_lists(draft: Draft) -> bool:
    """Whether any column could be one with a cell for each answer."""
    answers = {
        "",
        "[]",
        NONE_APPLIES,
        CANNOT_TELL_NAME,
        export_columns.SKIPPED,
        export_columns.NOT_ASKED,
    }
    columns = draft.table.columns.values()
    return draft.options.texts_only or any(
        set(one.values[:6]) <= answers or any(cell[:1] == "[" for cell in one.values[:6])
        for one in columns
    )


def _doubt_codebook(draft: Draft) -> None:
    """Say so if a table has passages, and is read for a question that takes none."""
    table, question = draft.table, draft.names.question
    roles = passage_roles(table, draft.options, is_expected=False)
    keys = [h for role in ("item", "annotator") for h in headers.matching(role, draft.free)[:1]]
    if not (question and roles and keys and any(table.columns[roles["start"]].values)):
        return
    if len(group(*(table.columns[key].codes for key in keys))[1]) < len(table):
        advice = 'has passages, which need a question of the kind "passages" in the codebook'
        if not question.multiple:
            raise InputError(f"{table.name} {advice}.")
        draft.notice(f"{table.name} {advice}: only their labels are read.")


def _list_header(table: Table, options: ReadOptions) -> str:
    """Return the column such as `spans` that holds each answer's passages, if it is the only label.

    Beside a `label` it is left for the codebook to claim, as it may be a tagger's metadata.
    """
    free = [h for h in table.columns if not headers.find(h, options.metadata)]
    if any(headers.simple(header) in headers.SURE_LABELS for header in free):
        return ""
    header = _first(list(LIST_HEADERS), free)
    cells = table.columns[header].filled if header else []
    return header if holds_answers(cells) else ""


def _first(names: list[str], free: list[str]) -> str:
    by_name = {headers.simple(header).replace(" ", ""): header for header in free[::-1]}
    return next(filter(None, (by_name.get(name.replace(" ", "")) for name in names)), "")


def _holds_offsets(table: Table, roles: dict[str, str], is_expected: bool) -> bool:
    starts, ends = (table.columns[roles[role]] for role in ("start", "end"))
    cells = [cell for one in (starts, ends) for cell in one.values[:_SAMPLE] if not is_blank(cell)]
    is_likely = is_expected or "quote" in table.columns
    last = limits.MAX_MARKED_TEXT if is_likely else limits.MAX_CELL
    fitting = sum((n := offset(cell)) is not None and n <= last for cell in cells)
    if fitting * 2 < len(cells):
        return False
    if is_expected and headers.simple(roles["label"]) in headers.SURE_LABELS:
        return True
    # Times belong to an item, and are the same in each of its rows.
    others = [header for header in table.columns if header not in roles.values()]
    keys = [h for role in ("item", "document", "text") for h in headers.matching(role, others)[:1]]
    if "id" in map(headers.simple, keys[:1]) and len(table.columns[keys[0]].values) == len(table):
        keys = keys[1:] if is_expected or headers.matching("annotator", others) else keys
    if not cells:
        return not any(table.columns[roles["label"]].values)
    if not keys:
        return False
    item = table.columns[keys[0]].codes
    if any(varies_within(item, one).any() for one in (starts, ends)):
        return True
    is_plain = [*map(headers.simple, roles.values())] == [*roles]
    return is_plain and _are_shared_passages(table, roles, first_rows(item)[:_SAMPLE])


def _are_shared_passages(table: Table, roles: dict[str, str], rows: Ints) -> bool:
    """Whether each item's one start and end is a passage that everyone marked, and no time."""
    starts, ends = (map(offset, table.columns[roles[r]].cells(rows)) for r in ("start", "end"))
    places = [(start or 0, end or 0) for start, end in zip(starts, ends, strict=True)]
    if header := next(iter(headers.matching("text", [*table.columns])), ""):
        return all(
            end <= len(text) and not (is_in_word(text, start) or is_in_word(text, end))
            for text, (start, end) in zip(
                table.columns[header].written_cells(rows), places, strict=True
            )
        )
    # The parts of a recording follow each other.
    follow = [before[1] <= after[0] for before, after in pairwise(places)]
    return bool(headers.matching("annotator", [*table.columns])) and sum(follow) * 2 <= len(follow)


def _is_as_long(table: Table, roles: dict[str, str], column: Column) -> bool:
    """Whether most cells are about as long as their passages, which are not all whole texts."""
    rows = np.flatnonzero(~table.columns[roles["start"]].where(is_blank))[:_SAMPLE]
    starts, ends = (
        [offset(cell) or 0 for cell in table.columns[roles[role]].cells(rows)]
        for role in ("start", "end")
    )
    fits = [
        abs(end - start - len(cell)) <= 2 and len(cell) < end
        for start, end, cell in zip(starts, ends, column.cells(rows), strict=True)
        if start > 2
    ]
    return sum(fits) * 2 > len(fits)


def _document_as_item(draft: Draft) -> str:
    """Return the column of documents if it names the texts, while any id is the passage's own."""
    options, columns = draft.options, draft.table.columns
    documents, ids = (headers.matching(role, draft.free) for role in ("document", "item"))
    if options.item or options.document or not documents:
        return ""
    texts = headers.matching("text", draft.free)
    if texts and varies_within(columns[documents[0]].codes, columns[texts[0]]).any():
        return ""
    is_own = bool(ids) and headers.simple(ids[0]) == "id"
    is_own = is_own and len(columns[documents[0]].values) < len(columns[ids[0]].values) == len(
        draft.table
    )
    return documents[0] if not ids or is_own else ""
