"""A codebook as a spreadsheet: a row per label and, in a workbook, its settings and differences."""

import io
import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from annotation.codebook import SEPARATOR, Codebook, Node, TreeDistances, fold, question_spec, spec
from annotation.errors import InputError
from annotation.formats import cells, headers, limits
from annotation.formats.files import workbooks
from annotation.formats.files.delimited import read_delimited
from annotation.formats.files.table import Table, from_grid
from annotation.formats.source import Source

SUFFIXES = (".csv", ".tsv", ".tab", *workbooks.SUFFIXES)
_MAX_EXCEL_CELL = 32_000
# The headers that each column can have. Of several that can name the label, the first does.
_NAME = ("label", "labels", "name", "labelname", "codename", "subcategory", "subcode", "code")
_NAME_OR_ELSE = ("category", "topic", "theme", "value")
_GROUPS = ("factor", "theme", "group", "parent", "category", "subgroup")
_FIELDS = {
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
_SETTINGS = ("name", "multiple", "allow_none", "scale", "set_distance", "guidelines")
Spec = dict[str, Any]


def read(source: Source, base: Codebook | None) -> Codebook:
    table, sheets = _sheets(source)
    limits.check_limit(source.name, len(table), question_spec.MAX_NODES, "labels")
    before: Spec = spec.to_spec(base) if base else {"name": source.name.rpartition(".")[0]}
    whole: Spec = before | _settings(sheets.get("settings", [])) | {"differences": []}
    rows = list(_rows(table))
    merges = {
        fold(row.get("name", "")): row.pop("merged_into") for _, row in rows if "merged_into" in row
    }
    codebook = _merged(spec.from_spec(whole | {"labels": _tree(rows)}), merges)
    if "differences" in sheets:
        differences = [row[:3] for row in sheets["differences"][1:] if any(row)]
    else:
        pairs = [] if codebook.multiple else before.get("differences", [])
        differences = [pair for pair in pairs if all(map(codebook.has, pair[:2]))]
    checked = spec.from_spec(spec.to_spec(codebook) | {"differences": differences})
    return replace(checked, unnumbered=codebook.unnumbered)


def as_workbook(codebook: Codebook) -> bytes:
    import xlsxwriter

    file, whole = io.BytesIO(), spec.to_spec(codebook)
    settings = {name: whole[name] for name in _SETTINGS} | whole["tree_distances"]
    sheets = {
        "Labels": ([22, 28, 60, 60, 6, 9, 7, 9, 22, 22, 9], list(_label_rows(codebook))),
        "Settings": ([24, 110], [["setting", "value"], *_setting_rows(settings)]),
        "Differences": (
            [34, 34, 10],
            [["label", "other label", "distance"], *whole["differences"]],
        ),
    }
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        # Cells are formatted as text, so that a label such as 010 or =A stays as it is typed.
        text = {"num_format": "@", "text_wrap": True, "valign": "top"}
        plain, bold = book.add_format(text), book.add_format(text | {"bold": True})
        for title, (widths, rows) in sheets.items():
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            for column, width in enumerate(widths):
                sheet.set_column(column, column, width, plain)
            for number, row in enumerate(rows):
                for column, cell in enumerate(map(str, row)):
                    if len(cell) > _MAX_EXCEL_CELL:
                        raise InputError(f'"{row[1]}" has too much text for Excel: save as YAML.')
                    sheet.write_string(number, column, cell, plain if number else bold)
    return file.getvalue()


def _label_rows(codebook: Codebook) -> Iterator[list[Any]]:
    yield ["group", "label", *(name.replace("_", " ") for name in [*_FIELDS][:-1]), "label id"]
    for groups, node in codebook.walk():
        target = codebook.categories.get(node.merged_into or 0)
        yield [
            SEPARATOR.join([*groups, node.name] if node.children else groups),
            "" if node.children else node.name,
            node.definition,
            "\n".join(" ".join(example.split("\n")) for example in node.examples),
            node.key,
            "yes" * node.valence,
            "" if node.value is None else node.value,
            "yes" * node.retired,
            target.name if target else "",
            "\n".join(node.former_names),
            node.id,
        ]


def _setting_rows(settings: Spec) -> Iterator[list[str]]:
    """Long guidelines go on over several rows."""
    for name, value in settings.items():
        text = ("yes" if value else "no") if isinstance(value, bool) else str(value)
        for start in range(0, len(text) or 1, _MAX_EXCEL_CELL):
            yield [name, text[start : start + _MAX_EXCEL_CELL]]


def _sheets(source: Source) -> tuple[Table, dict[str, list[list[str]]]]:
    if source.suffix not in workbooks.SUFFIXES:
        return read_delimited(source.name, source.text()), {}
    sheets = {name.strip().lower(): grid for name, grid in workbooks.read_sheets(source).items()}
    tables = {name: sheets[name] for name in sheets if name not in ("settings", "differences")}
    notes = workbooks.sheets_of_notes(tables)
    others = [name for name in tables if name == "labels" or name not in notes]
    if len(others) > 1 and "labels" not in others:
        raise InputError(
            f'{source.name} has several sheets: name the one with the labels "Labels".'
        )
    chosen = "labels" if "labels" in others else "".join(others)
    return from_grid(source.name, sheets.get(chosen, [])), sheets


def _settings(grid: list[list[str]]) -> Spec:
    found: Spec = {}
    for name, value, *_ in ([*row, ""] for row in grid):
        if (key := "_".join(name.lower().split())) not in ("", "setting"):
            found[key] = found.get(key, "") + value
    tree = {name: found.pop(name) for name in asdict(TreeDistances()) if name in found}
    return found | ({"tree_distances": tree} if tree else {})


def _rows(table: Table) -> Iterator[tuple[list[str], Spec]]:
    """Each row's groups and fields. Other columns, such as notes, join the definition."""
    left = {re.sub(r"[\W_]", "", header.lower()): header for header in table.columns}

    def claim(candidates: tuple[str, ...]) -> str | None:
        return next((left.pop(name) for name in candidates if name in left), None)

    columns = {"name": claim(_NAME + _NAME_OR_ELSE)}
    if columns["name"] is None:
        found = headers.listing(list(table.columns))
        raise InputError(f'{table.name} needs a column headed "label"; it has {found}.')
    if not any(table.columns[columns["name"]].values):
        raise InputError(f'{table.name} has no label in the column "{columns["name"]}".')
    groups = [left.pop(name) for name in _GROUPS if name in left]
    columns |= {field: claim(candidates) for field, candidates in _FIELDS.items()}
    by_header = {header: column.cells() for header, column in table.columns.items()}
    # A saved codebook has ids, and there an empty group means none.
    if not columns["id"]:
        _fill_down([by_header[header] for header in groups])
    for number, line in enumerate(table.lines):
        cell = {header: column[number] for header, column in by_header.items()}
        row: Spec = {field: cell[name] for field, name in columns.items() if name and cell[name]}
        path = [name for header in groups for name in cells.split_labels(cell[header])]
        if not path and "name" not in row:
            raise InputError(f"{table.name}, row {line} has no label.")
        notes = [f"{header}: {cell[header]}" for header in left.values() if cell[header]]
        row["definition"] = "\n".join([row.get("definition", ""), *notes]).strip()
        for field in row.keys() & {"examples", "former_names"}:
            row[field] = [text for text in row[field].split("\n") if text.strip()]
        for field in row.keys() & {"id", "value"}:
            row[field] = cells.plain_number(row[field])
        for field in row.keys() & {"valence", "retired"}:
            if (flag := cells.yes_or_no(row[field])) is None:
                raise InputError(f'{table.name}, row {line}: "{field}" must be yes or no.')
            row[field] = flag
        yield path, row


def _fill_down(groups: list[list[str]]) -> None:
    """As in a printed table, each group may be named only in its first row. Outermost first."""
    for depth, names in enumerate(groups):
        paths = list(zip(*groups[: depth + 1], strict=True))
        named = [path for path in paths if path[-1]]
        if len(set(named)) == len(named) > 1 and names[0]:
            for row in range(1, len(names)):
                if not names[row] and paths[row][:-1] == paths[row - 1][:-1]:
                    names[row] = names[row - 1]


def _tree(rows: list[tuple[list[str], Spec]]) -> list[Spec]:
    """A row without a label describes its group."""
    top: Spec = {"labels": []}
    groups: dict[tuple[str, ...], Spec] = {}
    for path, row in rows:
        parent = top
        for depth, name in enumerate(path, 1):
            if (place := tuple(fold(cells.loose(part)) for part in path[:depth])) not in groups:
                groups[place] = {"name": name, "labels": []}
                parent["labels"].append(groups[place])
            parent = groups[place]
        if "name" in row:
            parent["labels"].append(row)
        else:
            parent |= row
    return top["labels"]


def _merged(codebook: Codebook, merges: dict[str, str]) -> Codebook:
    """A sheet names the label that another is merged into; a codebook holds its id."""
    ids = {fold(node.name): id for id, node in codebook.categories.items()}
    if unknown := [name for name in merges.values() if fold(name) not in ids]:
        raise InputError(f'Nothing can be merged into "{unknown[0]}", which is not a label.')

    def mapped(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(
            replace(node, children=mapped(node.children))
            if node.children
            else replace(node, merged_into=ids.get(fold(merges.get(fold(node.name), ""))))
            for node in nodes
        )

    return replace(codebook, nodes=mapped(codebook.nodes))
