"""Qualtrics, and Google or Microsoft Forms: a row for each response, a column for each question."""

import re
from dataclasses import replace

import numpy as np

from annotation.formats import headers
from annotation.formats.files.column import Column
from annotation.formats.files.table import Table
from annotation.formats.layouts.draft import Draft

_QUALTRICS = {"StartDate", "EndDate", "ResponseId"}
_BOOKKEEPING = _QUALTRICS | {
    *("Status", "IPAddress", "Progress", "Duration (in seconds)", "Finished", "RecordedDate"),
    *("RecipientLastName", "RecipientFirstName", "RecipientEmail", "ExternalReference"),
    *("LocationLatitude", "LocationLongitude", "DistributionChannel", "UserLanguage"),
}
# Previews, tests and spam, in words and as numbers.
_NO_RESPONSES = {"Survey Preview", "Survey Test", "Spam", "1", "2", "8", "9", "12", "17"}
_TIMESTAMPS = {
    *("timestamp", "zeitstempel", "horodateur", "marca temporal", "tijdstempel"),
    *("carimbo de data hora", "informazioni cronologiche", "sygnatura czasowa", "tidsstämpel"),
}
_MICROSOFT_FORMS = ("id", "start time", "completion time", "email", "name")
_RESPONDENT = re.compile(r".*\b(name|initials|e ?mail( address)?)|who are you")
# A row of a grid, as Google and Qualtrics name it.
_GRID_ROW = re.compile(r"(?=.*\]\Z)(.*?)\s*\[(.+)\]|(.+?) - (.+)", re.DOTALL)


def from_survey(draft: Draft) -> Table:
    """A survey's answers with a row for each; any other table as it is."""
    table, names = draft.table, list(draft.table.columns)
    prompts = dict(zip(names, names, strict=True))
    if set(names) >= _QUALTRICS:
        table, prompts = _qualtrics_responses(table)
    elif tuple(map(headers.simple, names[:5])) == _MICROSOFT_FORMS:
        prompts = {header: header for header in names[4:]}
    elif times := [header for header in names if headers.simple(header) in _TIMESTAMPS]:
        del prompts[times[0]]
        if times[0] != names[0] and not _grid(list(prompts), prompts):
            return table
    else:
        return table
    options = draft.options
    if options.item or options.text or options.wide or options.texts_only or not len(table):
        return table
    return _row_per_answer(draft.with_table(table), prompts) or table


def _qualtrics_responses(table: Table) -> tuple[Table, dict[str, str]]:
    """Return the real responses, and the questions' texts from the row under the header."""
    is_response = table.columns["StartDate"].where(lambda cell: cell[:1].isdigit())
    has_prompts = len(table) and not is_response[0]
    prompts = {
        header: (column[0] if has_prompts else "") or header
        for header, column in table.columns.items()
        if header not in _BOOKKEEPING
    }
    if "Status" in table.columns:
        is_test = is_response & table.columns["Status"].where(_NO_RESPONSES.__contains__)
        if is_test.any():
            table.notices.append(f"{table.name}: {is_test.sum():,} left out as previews or spam.")
        is_response &= ~is_test
    responses = table.take(is_response)
    return replace(responses, columns={h: responses.columns[h] for h in prompts}), prompts


def _row_per_answer(draft: Draft, prompts: dict[str, str]) -> Table | None:
    """Return the table with a row for each answer, or None if it has such rows already."""
    table, asked = draft.table, list(prompts)
    if any(headers.matching(role, asked) for role in ("item", "text", "label")):
        return None
    who = headers.matching("annotator", asked) or [
        header for header in asked if _RESPONDENT.fullmatch(headers.simple(prompts[header][:60]))
    ]
    rater = table.columns[who[0]] if who else None
    if rater and len(rater.values) * 2 <= len(rater) and len(rater.values) > 1:
        columns = {"annotator" if h == who[0] else h: c for h, c in table.columns.items()}
        return replace(table, columns=columns)
    asked = [h for h in asked if h not in who and not headers.is_remark(prompts[h])]
    cells = _grid(asked, prompts) or {h: ("", prompts[h]) for h in _items(draft, asked, prompts)}
    if len(cells) < 2:
        return None
    if rater is None or "" in rater.values or len(rater.values) < len(rater):
        rater = Column.of(f"respondent {row + 1}" for row in range(len(table)))
    table.notices.append(f"{table.name} is read as a survey, with a row for each annotator.")
    if others := [header for header in asked if header not in cells]:
        table.notices.append(f"Not read as items: {headers.listing(others)}.")
    return _stacked(table, rater, cells)


def _grid(asked: list[str], prompts: dict[str, str]) -> dict[str, tuple[str, str]]:
    """For each column of a grid, its question and its item."""
    matches = {header: _GRID_ROW.fullmatch(prompts[header][:2000]) for header in asked}
    cells = {h: (m[1] or m[3] or "", m[2] or m[4]) for h, m in matches.items() if m}
    # Qualtrics' loops put the item first.
    questions, items = ({cell[side] for cell in cells.values()} for side in (0, 1))
    if len(items) < len(questions) and not any(m and m[2] for m in matches.values()):
        cells = {header: (question, item) for header, (item, question) in cells.items()}
    return cells if len(cells) > 1 and len(cells) * 2 > len(asked) else {}


def _items(draft: Draft, asked: list[str], prompts: dict[str, str]) -> list[str]:
    """The questions that share their answers, as those about age or consent do not."""
    alike = draft.alike(asked, overlap=0.2)
    if len(alike) * 2 <= len(asked) or headers.coder_columns(alike):
        return []
    is_worded = all(" " in prompts[h] or h[-1].isdigit() for h in alike)
    doubt = f"may have annotators or a survey's items in {headers.listing(alike, 5)}"
    layout = draft.choose_layout(doubt, "rows", "columns", likely="rows" if is_worded else "")
    return alike if layout == "rows" else []


def _stacked(table: Table, rater: Column, cells: dict[str, tuple[str, str]]) -> Table:
    questions, texts = (Column.of(cell[side] for cell in cells.values()) for side in (0, 1))
    place = np.repeat(np.arange(len(cells)), len(table))
    row = np.tile(np.arange(len(table)), len(cells))
    columns = {
        "text": texts.take(place),
        "annotator": rater.take(row),
        "label": Column.concat([table.columns[header] for header in cells]),
    }
    if len(set(cells.values())) < len(cells):  # the same words, over a picture each
        columns["item"] = Column.of(cells).take(place)
    elif len(questions.values) > 1:
        columns["variable"] = questions.take(place)
    stacked = replace(table, columns=columns, lines=table.lines[row], has_variables=True)
    return stacked.take(columns["label"].where(bool))
