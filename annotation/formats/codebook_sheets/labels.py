"""The rows of a codebook sheet that give one question's labels, as a tree."""

from itertools import pairwise
from typing import Any

from annotation.codebook import fold
from annotation.errors import InputError
from annotation.formats import headers
from annotation.formats.codebook_sheets.rows import Columns, Row, read_rows
from annotation.formats.files.table import Table
from annotation.formats.layouts import cells

Spec = dict[str, Any]

# The headers that each column can have. Of several that can name the label, the first does.
NAMES = ("label", "labels", "name", "labelname", "codename", "subcategory", "subcode")
NAMES_OR_ELSE = ("code", "category", "topic", "theme", "tag", "value")
GROUPS = ("factor", "theme", "group", "parent", "category", "subgroup")
FIELDS = {
    "definition": ("definition", "description", "meaning"),
    "examples": ("examples", "example"),
    "key": ("key", "shortcut", "hotkey"),
    "valence": ("valence",),
    "value": ("value",),
    "retired": ("retired",),
    "merged_into": ("mergedinto",),
    "former_names": ("formernames",),
    "id": ("labelid",),
}


def read_label_rows(table: Table) -> list[Row]:
    """Return the rows of a sheet that has the labels of one question."""
    columns = Columns(table)
    name = columns.claim(NAMES + NAMES_OR_ELSE)
    if name is None:
        found = headers.listing(list(table.columns))
        raise InputError(f'{table.name} needs a column headed "label"; it has {found}.')
    if not any(table.columns[name].values):
        raise InputError(f'{table.name} has no label in the column "{name}".')
    groups = columns.claim_all(GROUPS)
    fields = {"name": name} | columns.claim_fields(FIELDS)
    if "value" not in fields and (header := columns.find(["code"])):
        codes = list(filter(None, table.columns[header].cells()))
        if all(map(cells.is_number, codes)) and len({*map(cells.plain_number, codes)}) == len(
            codes
        ):
            fields |= columns.claim_fields({"value": ["code"]})
    return read_rows(columns, fields, groups)


def read_group_word(table: Table, rows: list[Row]) -> Spec:
    """Return the sheet's own word for its groups, as a setting, if it has one."""
    header = Columns(table).find(("factor", "theme"))
    is_used = header and any(any(row.groups) for row in rows)
    return {"group_word": header.strip().lower()} if header and is_used else {}


def build_tree(rows: list[Row]) -> list[Spec]:
    """Return the labels as a codebook lists them. A row without a label describes its group.

    `merged_into` still holds a name, since ids may be yet to come.
    """
    # A saved codebook has ids, and there an empty group means none.
    if not any("id" in row.fields for row in rows):
        _fill_down(rows)
    top: Spec = {"labels": []}
    groups: dict[tuple[str, ...], Spec] = {}
    for row in rows:
        parent, path = top, [name for cell in row.groups for name in cells.split_labels(cell)]
        if not path and "name" not in row.fields:
            raise InputError(f"{row.place} has no label.")
        for depth, name in enumerate(path, 1):
            if (place := tuple(fold(cells.loose(part)) for part in path[:depth])) not in groups:
                groups[place] = {"name": name, "labels": []}
                parent["labels"].append(groups[place])
            parent = groups[place]
        if "name" in row.fields:
            parent["labels"].append(_node_spec(row))
        else:
            parent |= _node_spec(row)
    return top["labels"]


def split_lines(cell: str) -> list[str]:
    return [line for line in cell.split("\n") if line.strip()]


def _node_spec(row: Row) -> Spec:
    node: Spec = {field: row.fields[field] for field in ("name", *FIELDS) if field in row.fields}
    for field in node.keys() & {"examples", "former_names"}:
        node[field] = split_lines(node[field])
    for field in node.keys() & {"id", "value"}:
        node[field] = cells.plain_number(node[field])
    return node | {field: row.read_flag(field) for field in node.keys() & {"valence", "retired"}}


def _fill_down(rows: list[Row]) -> None:
    """Repeat groups that, as in a printed table, are named only in their first row."""
    for depth in range(min((len(row.groups) for row in rows), default=0)):
        named = [tuple(row.groups[: depth + 1]) for row in rows if row.groups[depth]]
        if len(set(named)) == len(named) > 1 and rows[0].groups[depth]:
            for above, row in pairwise(rows):
                if not row.groups[depth] and row.groups[:depth] == above.groups[:depth]:
                    row.groups[depth] = above.groups[depth]
