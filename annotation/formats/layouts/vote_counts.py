"""Fleiss' table: a row for each item, a column for each label, and how many chose it."""

from dataclasses import replace

import numpy as np

from annotation.errors import InputError
from annotation.formats import headers, limits
from annotation.formats.files.column import Column, Ints
from annotation.formats.layouts.cells import NOT_AVAILABLE, plain_number
from annotation.formats.layouts.draft import Draft, Layout, Variables
from annotation.formats.layouts.likeness import ENOUGH_ROWS


def vote_counts(draft: Draft) -> Variables | None:
    """Detect counts of votes, which add up to the team's size as annotators' codes do not."""
    chosen = [h for h in draft.filled if _holds_counts(draft, h) and not headers.is_no_coder(h)]
    if draft.names.question and draft.need != "answers":
        chosen = list(filter(draft.label_in, chosen))
    if len(chosen) < 2 or draft.options.layout not in ("", "counts"):
        return None
    counts = np.column_stack([_numbers(draft.table.columns[header]) for header in chosen])
    totals = counts.sum(axis=1)
    if not draft.options.layout:
        if counts.max() < 2 or totals.var() >= 0.5 * counts.var(axis=0).sum():
            return None
        is_sure = not totals.var() and len(totals) >= 5 and not counts.min()
        if not is_sure and (counts.min() or len(totals) < ENOUGH_ROWS // 2):
            return None
        doubt = f"has {headers.listing(chosen)}, which may be counts of votes or annotators"
        draft.choose_layout(doubt, "counts", "columns", likely="counts" if is_sure else "")
    if draft.need != "answers":
        raise InputError(
            f"{draft.table.name} holds counts of votes in {headers.listing(chosen)}, and not who "
            "gave them: measure it with `intercoder agreement`, or give --texts-only."
        )
    limits.check_limit(draft.table.name, int(totals.sum()), limits.MAX_ROWS, "votes")
    draft.notice(f"{headers.listing(chosen)} are read as counts of votes; --layout changes that.")
    return {"": _row_per_vote(draft, chosen, counts)}


def _holds_counts(draft: Draft, header: str) -> bool:
    cells = draft.table.columns[header].filled
    return (
        len(cells) <= limits.MAX_ANNOTATORS
        and all(
            len(n := plain_number(cell)) < 5 and n.isdecimal() for cell in filter(_is_given, cells)
        )
        and not draft.is_row_name(header)
    )


def _is_given(cell: str) -> bool:
    return bool(cell) and cell.casefold() not in NOT_AVAILABLE


def _numbers(column: Column) -> Ints:
    numbers = [int(plain_number(cell)) if _is_given(cell) else 0 for cell in column.values]
    return np.array(numbers)[column.codes]


def _row_per_vote(draft: Draft, chosen: list[str], counts: Ints) -> Layout:
    totals = counts.sum(axis=1)
    row = np.repeat(np.arange(len(counts)), totals)
    label = np.repeat(np.tile(np.arange(len(chosen)), len(counts)), counts.ravel())
    place = np.arange(len(row)) - np.repeat(np.cumsum(totals) - totals, totals)
    names = [draft.label_in(header) or header for header in chosen]
    columns = {
        "item": Column.of(map(str, row.tolist())),
        "annotator": Column([f"vote {n + 1}" for n in range(totals.max())], place),
        "label": Column.of(names).take(label),
    }
    table = replace(draft.table, columns=columns, lines=draft.table.lines[row], files=None)
    return Layout({role: role for role in columns}, table=table, is_anonymous=True)
