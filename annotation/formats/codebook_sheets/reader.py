"""Reading a codebook from a table or a workbook: its sheets, its settings and its differences."""

from dataclasses import replace

from annotation.codebook import Codebook, Node, Question, fold, spec
from annotation.codebook.question_spec import question_to_spec
from annotation.errors import InputError
from annotation.formats import limits
from annotation.formats.codebook_qdc import is_from_taguette, read_taguette
from annotation.formats.codebook_sheets import labels, phrases, questions
from annotation.formats.codebook_sheets.labels import Spec
from annotation.formats.files import workbooks
from annotation.formats.files.delimited import read_delimited
from annotation.formats.files.source import Source
from annotation.formats.files.table import Table, from_grid
from annotation.formats.layouts import cells

SUFFIXES = (".csv", ".tsv", ".tab", *workbooks.SUFFIXES)
Grid = list[list[str]]
_QUESTION_SHEETS = ("questions", "variables")
# What a question keeps whatever its kind.
_OF_ANY_KIND = {"prompt", "help", "required", "cannot_tell"}


def read_sheet(source: Source, base: Codebook | None, notices: list[str] | None = None) -> Codebook:
    """Return the codebook of a spreadsheet. What that leaves unsaid stays as it is in `base`."""
    tables, sheets = _read_tables(source)
    most = spec.MAX_LABELS + spec.MAX_QUESTIONS
    limits.check_limit(source.name, sum(map(len, tables)), most, "rows")
    if is_from_taguette(tables[0]):
        return read_taguette(tables[0], base, [] if notices is None else notices)
    whole: Spec = {"name": source.name.rpartition(".")[0]}
    whole |= {"name": base.name, "guidelines": base.guidelines} if base else {}
    settings = _read_settings(sheets.get("settings", []))
    if is_several := len(tables) > 1 or questions.has_questions(tables[0]):
        found = questions.read_questions(tables)
        specs = [_question_spec(one, number, base) for number, one in enumerate(found, 1)]
    else:
        before = _settings_of(base.question()) if base and base.is_plain else {}
        rows = labels.read_label_rows(tables[0])
        tree = {"labels": labels.build_tree(rows)}
        specs = [before | labels.read_group_word(tables[0], rows) | tree]

    # These name labels, so they are read once the labels are known.
    conditions = [one.pop("ask_if", "") for one in specs]
    merges = [_take_merges(one.get("labels", [])) for one in specs]
    bare = spec.from_spec(whole | ({"questions": specs} if is_several else specs[0]) | settings)
    bare = replace(bare, questions=tuple(map(_merged, bare.questions, merges)))
    specs = spec.question_specs(bare)
    for number, (one, typed) in enumerate(zip(specs, conditions, strict=True)):
        question = bare.questions[number]
        if typed:
            one["ask_if"] = _read_condition(typed, bare, number, source)
        elif is_several and "ask_if" not in found[number].columns:
            one["ask_if"] = _condition_before(question, base)
        if question.kind == "labels":
            grid = sheets.get("differences")
            one["differences"] = _differences(question, grid, base, is_several=is_several)
    read = spec.from_spec({"name": bare.name, "guidelines": bare.guidelines, "questions": specs})
    as_given = (
        replace(one, numbered=first.numbered, unnumbered=first.unnumbered)
        for one, first in zip(read.questions, bare.questions, strict=True)
    )
    return replace(read, questions=tuple(as_given))


def _read_tables(source: Source) -> tuple[list[Table], dict[str, Grid]]:
    """Return the tables of questions and labels, and all of a workbook's sheets by name."""
    if source.suffix not in workbooks.SUFFIXES:
        return [read_delimited(source)], {}
    sheets = {name.strip().lower(): grid for name, grid in workbooks.read_sheets(source).items()}
    tables = {name: sheets[name] for name in sheets if name not in ("settings", "differences")}
    notes = workbooks.sheets_of_notes(tables)
    others = [name for name in tables if name == "labels" or name not in notes]
    first = [name for name in others if name in _QUESTION_SHEETS][:1]
    others = ["labels"] if "labels" in others else [name for name in others if name not in first]
    if len(others) > 1:
        raise InputError(
            f'{source.name} has several sheets: name the one with the labels "Labels".'
        )
    chosen = first + others or [""]
    names = [f"{source.name} ({one})" if len(chosen) > 1 else source.name for one in chosen]
    found = [from_grid(name, sheets.get(one, [])) for name, one in zip(names, chosen, strict=True)]
    return found, sheets


def _read_settings(grid: Grid) -> Spec:
    found: Spec = {}
    for name, value, *_ in ([*row, ""] for row in grid):
        if (key := "_".join(name.lower().split())) not in ("", "setting"):
            found[key] = found.get(key, "") + value
    tree = {name: found.pop(name) for name in questions.TREE_DISTANCES if name in found}
    return found | ({"tree_distances": tree} if tree else {})


def _settings_of(question: Question) -> Spec:
    """Return what a question with labels has that a sheet of only its labels does not say."""
    apart = {"labels", "differences", "retired", "former_names", "required"}
    return {key: value for key, value in question_to_spec(question).items() if key not in apart}


def _question_spec(rows: questions.QuestionRows, number: int, base: Codebook | None) -> Spec:
    was = base.question(rows.name) if base and base.has(rows.name) else None
    before = _settings_of(was) | {"required": was.required} if was else {}
    if "kind" not in rows.columns:
        return questions.question_spec(rows, number, before)
    common = {key: before[key] for key in _OF_ANY_KIND & before.keys()}
    fresh = questions.question_spec(rows, number, common)
    # The other settings hold only for the kind of answer that they were made for.
    is_alike = was and all(
        fresh.get(key, getattr(Question, key)) == getattr(was, key)
        for key in ("kind", "multiple", "scale")
    )
    return {key: before[key] for key in before.keys() - rows.columns if is_alike} | fresh


def _read_condition(typed: str, codebook: Codebook, number: int, source: Source) -> Spec:
    try:
        return phrases.read_condition(typed, codebook.questions[:number])
    except InputError as error:
        name = codebook.questions[number].name
        raise InputError(f'{source.name}, in the question "{name}": {error}') from None


def _condition_before(question: Question, base: Codebook | None) -> Spec:
    if not (base and base.has(question.name)):
        return {}
    conditions = base.question(question.name).ask_if
    return {base.by_id[one.question].name: [*one.names] for one in conditions}


def _differences(
    question: Question, grid: Grid | None, base: Codebook | None, *, is_several: bool
) -> list[list[str]]:
    """Return the question's rows of the sheet "Differences" or, without one, those it had."""
    if grid is not None:
        rows = [row for row in grid[1:] if any(row)]
        if is_several:
            rows = [row[1:] for row in rows if fold(row[0]) == fold(question.name)]
        return [[*row[:2], *map(cells.plain_number, row[2:3])] for row in rows]
    name = question.name if is_several else None
    if not base or question.multiple or not (base.has(name) if name else base.is_plain):
        return []
    pairs = question_to_spec(base.question(name)).get("differences", [])
    return [pair for pair in pairs if all(map(question.has, pair[:2]))]


def _take_merges(nodes: list[Spec]) -> dict[str, str]:
    """Take out of the tree the name of what each label is merged into."""
    merges = {}
    for node in (node for node in nodes if isinstance(node, dict)):
        if "merged_into" in node:
            merges[fold(node["name"])] = node.pop("merged_into")
        merges |= _take_merges(node.get("labels", []))
    return merges


def _merged(question: Question, merges: dict[str, str]) -> Question:
    """Apply the merges: a sheet names the label that another is merged into, by its name."""
    ids = {fold(node.name): id for id, node in question.categories.items()}
    if unknown := [name for name in merges.values() if fold(name) not in ids]:
        raise InputError(f'Nothing can be merged into "{unknown[0]}", which is not a label.')

    def mapped(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(
            replace(node, children=mapped(node.children))
            if node.children
            else replace(node, merged_into=ids.get(fold(merges.get(fold(node.name), ""))))
            for node in nodes
        )

    return replace(question, nodes=mapped(question.nodes))
