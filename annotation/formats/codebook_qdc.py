"""Reading the codes of a program for qualitative analysis: a REFI-QDA .qdc, or Taguette's table."""

import io
import re
from typing import Any

from annotation.codebook import Codebook, fold, spec
from annotation.errors import InputError
from annotation.formats import limits
from annotation.formats.files.source import Source
from annotation.formats.files.table import Table
from annotation.formats.headers import listing, simple
from annotation.formats.refi.codes import QUESTION_NAME, Code, LabelTree, read_code
from annotation.formats.refi.markup import MAX_NESTING, read_parts
from annotation.words import counted

_TAGUETTE_HEADERS = {"tag", simple("number of highlights")}


def read_qdc(source: Source, base: Codebook | None, notices: list[str]) -> Codebook:
    codes, sets, origin = [], 0, ""
    for section, part in read_parts(source.name, io.BytesIO(source.data), "CodeBook"):
        codes += [read_code(part)] if section == "Codes" and part.tag == "Code" else []
        sets += section == "Sets"
        origin = part.get("origin", "")
    notices += [f"{source.name}: Skipped: {counted(sets, 'set')} of codes."] * bool(sets)
    if origin.startswith("Taguette"):
        codes = _nest_tags(source.name, codes, {})
    return _codebook_of(source.name, codes, base, notices)


def is_from_taguette(table: Table) -> bool:
    return set(map(simple, table.columns)) >= _TAGUETTE_HEADERS


def read_taguette(table: Table, base: Codebook | None, notices: list[str]) -> Codebook:
    cells = {simple(header): column.cells() for header, column in table.columns.items()}
    tags = zip(cells["tag"], cells.get("description") or [""] * len(table), strict=True)
    read = {*_TAGUETTE_HEADERS, "description", "parent"}
    if others := [header for header in table.columns if simple(header) not in read]:
        notices.append(f"{table.name}: Skipped the columns {listing(others)}.")
    parents = dict(zip(cells["tag"], cells.get("parent", ()), strict=False))
    codes = [Code(str(n), tag, about) for n, (tag, about) in enumerate(tags) if tag]
    return _codebook_of(table.name, _nest_tags(table.name, codes, parents), base, notices)


def _nest_tags(name: str, tags: list[Code], parents: dict[str, str]) -> list[Code]:
    """Put each tag under its parent. In Taguette, "people.family" is also under "people"."""
    by_name, above, top = {tag.name: tag for tag in tags}, dict[str, str](), list[Code]()
    for tag in tags:
        starts = [tag.name[: found.start()] for found in re.finditer(r"[./]", tag.name[:1000])]
        if known := [one for one in (*starts, parents.get(tag.name)) if one and one in by_name]:
            above[tag.name] = known[-1]
    for tag in tags:
        ancestor, depth = tag.name, 0
        while ancestor in above:
            ancestor, depth = above[ancestor], depth + 1
            limits.check_limit(f'{name}: "{tag.name[:80]}"', depth, MAX_NESTING, "parents")
        (by_name[above[tag.name]].children if depth else top).append(tag)
    return top


def _codebook_of(
    name: str, codes: list[Code], base: Codebook | None, notices: list[str]
) -> Codebook:
    """Return the codes as a question of passages, or as the new labels of a question of `base`."""

    def labels_of(codes: list[Code]) -> list[dict[str, Any]]:
        tree = LabelTree(codes)
        if not tree.labels:
            raise InputError(f"{name} has no code that can be applied.")
        notices.extend(f"{name}: {notice}" for notice in tree.notices)
        return tree.labels

    fresh = {"name": QUESTION_NAME, "kind": "passages"}
    if base is None:
        questions = [fresh | {"labels": labels_of(codes)}]
        return spec.from_spec({"name": name.rpartition(".")[0], "questions": questions})
    specs = {fold(one["name"]): one for one in spec.question_specs(base)}
    coded = base.with_passages or base.with_labels
    if codes and all(_is_question(code, specs) for code in codes):
        changes = {fold(code.name): code.children for code in codes}
    elif len(coded) == 1:
        changes = {fold(coded[0].name): codes}
    elif base.has(QUESTION_NAME) or base.with_passages:
        raise InputError(
            f"{name} does not say which question its codes belong to: put them under a code that "
            "has the question's name and cannot be applied."
        )
    else:
        specs[QUESTION_NAME], changes = fresh, {QUESTION_NAME: codes}
    for key, own in changes.items():
        specs[key].pop("differences", None)
        specs[key]["labels"] = labels_of(own)
    whole = {"name": base.name, "guidelines": base.guidelines}
    return spec.from_spec(whole | {"questions": list(specs.values())}, base)


def _is_question(code: Code, specs: dict[str, dict[str, Any]]) -> bool:
    return not code.is_codable and "labels" in specs.get(fold(code.name), {})
