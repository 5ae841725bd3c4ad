"""A file or a sheet for each annotator, made into one table with a column that names them."""

import itertools
from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from annotation.codebook import Question
from annotation.errors import InputError
from annotation.formats import export_columns, headers
from annotation.formats.files.column import Column
from annotation.formats.files.table import Table
from annotation.formats.layouts.cells import LabelNames, plain_ids
from annotation.formats.layouts.draft import Draft
from annotation.formats.layouts.likeness import mean_likeness
from annotation.formats.options import ReadOptions

_ITEM_ROLES = ("item", "text", "document", "target", "date")


def with_annotators(
    name: str, tables: list[Table], options: ReadOptions, question: Question | None = None
) -> list[Table]:
    """Return the tables of one reading, with those that are one annotator's each made into one."""
    if options.annotator_name and len(tables) > 1:
        raise InputError(
            "--annotator-name is for a single table; several are named after their files.",
            field="annotator_name",
        )
    if options.annotator_name and tables:
        return [_with_annotator(tables[0], options.annotator_name)]
    if len(tables) < 2 or options.layout == "file-per-variable":
        return tables
    joined, others = join_annotators(name, drafts_of(tables, options, question))
    return [*others, joined] if joined else tables


def drafts_of(tables: list[Table], options: ReadOptions, question: Question | None) -> list[Draft]:
    names = LabelNames(question, options.map)
    return [Draft(table, options, names, "anything") for table in tables if len(table)]


def _with_annotator(table: Table, name: str) -> Table:
    """The table as the answers of one person."""
    if table.tool or rater_headers(table):
        raise InputError(
            f"{table.name} says itself whose answers it holds, so it takes no --annotator-name.",
            field="annotator_name",
        )
    return replace(table, columns=table.columns | {"annotator": Column.repeat(name, len(table))})


def join_annotators(name: str, drafts: list[Draft]) -> tuple[Table | None, list[Table]]:
    """The joined table of those that are one annotator's each, if two are, and all the others."""
    tables = [draft.table for draft in drafts]
    candidates = [draft for draft in drafts if _is_one_persons(draft)]
    # `final.csv` beside people's files is their decision, but each may call their own final.
    people = [draft for draft in candidates if not headers.is_gold(draft.table.name)]
    candidates = people or candidates
    shapes = [_by_meaning(draft) for draft in candidates]
    counts = Counter(key for shape in shapes for key in shape if key not in _ITEM_ROLES)
    if not counts:
        return None, tables
    # Sheets of one layout share a column. Or each has one of its own, named for its annotator.
    shared, count = counts.most_common(1)[0]
    if count == 1 and all(len(shape.keys() - set(_ITEM_ROLES)) == 1 for shape in shapes):
        shapes = [{k if k in _ITEM_ROLES else "label": h for k, h in s.items()} for s in shapes]
        shared = "label"
    chosen = [(d, shape) for d, shape in zip(candidates, shapes, strict=True) if shared in shape]
    if len(chosen) < 2:
        return None, tables
    spelt = _shared_headers([shape for _, shape in chosen])
    parts = [
        replace(
            draft.table, columns={spelt[key]: draft.table.columns[h] for key, h in shape.items()}
        )
        for draft, shape in chosen
    ]
    names = _names([draft.table for draft, _ in chosen])
    # Gold in a file for training and another for testing has no item in common.
    if len(set(names)) < len(names) or not _share_items(parts):
        return None, tables
    joined = _stacked(name, parts, names)
    _doubt_sheets_of_variables(chosen[0][0].with_table(joined), parts, names)
    used = {draft.table for draft, _ in chosen}
    return joined, [table for table in tables if table not in used]


def rater_headers(table: Table) -> list[str]:
    found = [h for role in ("annotator", "model") for h in headers.matching(role, [*table.columns])]
    return [
        header
        for header in found
        if any(values := table.columns[header].values)
        if headers.simple(header) not in headers.UNSURE_ANNOTATORS or len(values) == 1
    ]


def _is_one_persons(draft: Draft) -> bool:
    table, options = draft.table, draft.options
    if table.tool or options.wide or options.texts_only or options.annotators_in_rows:
        return False
    if raters := rater_headers(table):
        is_model = bool(headers.matching("model", raters))
        return table.is_sheet and not is_model and len(table.columns[raters[0]].values) == 1
    is_wide = headers.coder_columns(draft.free) or any(
        header.startswith(export_columns.WIDE_PREFIX) for header in draft.free
    )
    if is_wide or options.annotator or "gold" in headers.simple(table.name).split():
        return False
    if not draft.names.question or draft.sure_labels:
        return True
    return any(draft.holds_labels(header) or draft.label_in(header) for header in draft.free)


def _by_meaning(draft: Draft) -> dict[str, str]:
    """Each header by what it means, so that `ID` in one file goes with `item` in another."""
    raters = rater_headers(draft.table)
    left = [header for header in draft.table.columns if header not in raters]
    shape = {}
    for role in _ITEM_ROLES:
        for header in headers.matching(role, left)[:1]:
            shape[role] = header
            left.remove(header)
    if len(labels := headers.matching("label", left)) == 1:
        shape["label"] = labels[0]
    return shape | {headers.simple(h): h for h in left if h not in shape.values()}


def _shared_headers(shapes: list[dict[str, str]]) -> dict[str, str]:
    """For each meaning, its header in the first file that has it."""
    first = {key: header for shape in reversed(shapes) for key, header in shape.items()}
    labels = {shape["label"] for shape in shapes if "label" in shape}
    return first | {"label": "label"} if len(labels) > 1 else first


def _names(tables: list[Table]) -> list[str]:
    """What the table says; or else the sheet's name, the file's, or that of the file's folder."""
    if all(map(rater_headers, tables)):
        return [table.columns[rater_headers(table)[0]][0] for table in tables]
    if tables[0].is_sheet:
        return [table.name for table in tables]
    paths = [PurePosixPath(table.name) for table in tables]
    for names in ([path.stem for path in paths], [path.parent.name for path in paths]):
        if len(set(names)) == len(names) and "" not in names:
            return names
    return [f"{path.stem} ({number})" for number, path in enumerate(paths, start=1)]


def _key_header(parts: list[Table]) -> str | None:
    common = [h for h in parts[0].columns if all(h in part.columns for part in parts)]
    named = [h for role in ("item", "text") for h in headers.matching(role, common)]
    unique = [h for h in common if all(len(p.columns[h].values) == len(p) > 2 for p in parts)]
    return next(iter(named + unique[: len(common) - 1]), None)


def _share_items(parts: list[Table]) -> bool:
    """Whether the tables are about the same items, and not parts of a corpus numbered alike."""
    if (key := _key_header(parts)) is None:
        return len({len(part) for part in parts}) == 1
    common = [h for h in parts[0].columns if all(h in part.columns for part in parts)]
    key = next(iter(headers.matching("text", common)), key)
    items = [set(plain_ids(part.columns[key]).filled) for part in parts]
    shared = sum(n > 1 for n in Counter(itertools.chain(*items)).values())
    return shared * 20 >= min(map(len, items)) > 0


def _stacked(name: str, parts: list[Table], names: list[str]) -> Table:
    def each(values: list[str]) -> Column:
        return Column.concat([Column.repeat(v, len(p)) for v, p in zip(values, parts, strict=True)])

    columns = {
        header: Column.concat([p.columns.get(header) or Column.repeat("", len(p)) for p in parts])
        for header in dict.fromkeys(header for part in parts for header in part.columns)
    }
    notices = [notice for part in parts for notice in part.notices]
    notices.append(f"Read as one annotator each: {headers.listing(names)}.")
    if _key_header(parts) is None:
        columns["item"] = Column.of(str(row + 1) for part in parts for row in range(len(part)))
        notices.append("Nothing names the items, so they are matched by their order.")
    lines = np.concatenate([part.lines for part in parts])
    files = each([f'{name}, sheet "{p.name}"' if p.is_sheet else p.name for p in parts])
    columns["annotator"] = each(names)
    return replace(parts[0], name=name, columns=columns, lines=lines, notices=notices, files=files)


def _doubt_sheets_of_variables(draft: Draft, parts: list[Table], names: list[str]) -> None:
    """The sheets `Tone` and `Topic`, each with `Ana` and `Bo`, have one layout as well."""
    coded = draft.alike([h for h in parts[0].columns if not headers.is_known(h)])
    if len(coded) < 2 or any(map(headers.names_a_coder, names)):
        return
    within = mean_likeness(
        (part.columns[a], part.columns[b])
        for part in parts
        for a, b in itertools.combinations(coded, 2)
        if {a, b} <= part.columns.keys()
    )
    across = mean_likeness(
        (a.columns[h], b.columns[h])
        for a, b in itertools.combinations(parts, 2)
        for h in coded
        if h in a.columns and h in b.columns
    )
    if within > max(across, 0.2):
        doubt = (
            f"has {headers.listing(coded, 5)} in each of {headers.listing(names, 5)}, and either "
            "may be the annotators"
        )
        draft.choose_layout(doubt, "file-per-annotator", "file-per-variable")
