"""Reading a sheet with a `question` or `variable` column, as researchers lay out a codebook."""

import re
from dataclasses import dataclass, field, replace

from annotation.codebook import CANNOT_TELL_NAME, fold
from annotation.codebook.question_spec import MAX_QUESTION_NAME
from annotation.errors import InputError
from annotation.formats.codebook_sheets import labels, phrases
from annotation.formats.codebook_sheets.labels import Spec
from annotation.formats.codebook_sheets.rows import Columns, Row, read_rows
from annotation.formats.files.table import Table
from annotation.formats.layouts import cells

TREE_DISTANCES = ("neutral_valence", "opposite_valence", "sibling", "sibling_other_valence")
_QUESTIONS = ("variable", "variablename", "variables", "var", "varname", "questionname", "question")
_SETTINGS = {
    "prompt": ("prompt", "question", "questiontext", "wording", "questionwording", "variablelabel"),
    "help": ("help", "instruction", "instructions", "codinginstructions", "guidelines"),
    "kind": ("kind", "type", "questiontype", "variabletype", "answertype", "format"),
    "scale": ("scale", "level", "measure", "measurement", "measurementlevel", "levelofmeasurement"),
    "ask_if": ("askif", "askedif", "condition", "conditions", "filter", "if", "onlyif", "showif"),
    "question_id": ("questionid",),
    "group_word": ("groupword",),
    "overlap": ("overlap",),
    **{
        name: (name.replace("_", ""),)
        for name in ("required", "optional", "cannot_tell", "multiple", "allow_none", "min", "max")
    },
    **{name: (name.replace("_", ""),) for name in ("set_distance", *TREE_DISTANCES)},
}
_FLAGS = {"required", "optional", "cannot_tell", "multiple", "allow_none", "overlap", "retired"}
_CODES = ("code", "codes", "value", "values", "numericcode")
_LISTS = ("values", "codes", "valuelabels", "categories", "options", "choices", "answers", "coding")
_NAMES = ("valuelabel", *labels.NAMES, "answer", "option", "response", "choice", "category")
# What people type where a setting does not apply.
_BLANKS = ("-", "n/a", "na", ".")
_WORDING = ("prompt", "help")
_RANGE = re.compile(r"(-?\d{1,9}) ?(?:-|–|to|\.\.) ?(-?\d{1,9})")
_MAX_POINTS = 100


@dataclass
class QuestionRows:
    """All that the sheets say of one question."""

    name: str
    place: str
    # The settings that have a column. One that is left empty there takes its default.
    columns: set[str] = field(default_factory=set)
    settings: dict[str, str] = field(default_factory=dict)
    labels: list[Row] = field(default_factory=list)


def has_questions(table: Table) -> bool:
    """Whether a column says which question each row belongs to."""
    columns, order = Columns(table), list(table.columns)
    header, name = columns.find(_QUESTIONS), columns.find(labels.NAMES + labels.NAMES_OR_ELSE)
    if header is None or not table.columns[header].filled:
        return False
    # A different question after every label is the one that a coder should ask themselves.
    is_after = name is not None and order.index(name) < order.index(header)
    is_note = is_after and len(table.columns[header].filled) == len(table)
    return not (is_note and header == columns.find(["question"]))


def read_questions(tables: list[Table]) -> list[QuestionRows]:
    """Return the questions in order. A row that names none belongs to the one above it."""
    found: dict[str, QuestionRows] = {}
    for table in tables:
        columns = Columns(table)
        fields = _claim_columns(columns)
        question = None
        for row in read_rows(columns, fields, columns.claim_all(labels.GROUPS)):
            if name := row.fields.pop("question", ""):
                question = found.setdefault(fold(name), QuestionRows(name, row.place))
            if question is None:
                raise InputError(f'{row.place} has nothing under "{fields["question"]}".')
            question.columns |= fields.keys() & _SETTINGS.keys()
            _add_row(question, row)
            question.settings = labels.read_group_word(table, [row]) | question.settings
    return list(found.values())


def question_spec(question: QuestionRows, number: int, before: Spec) -> Spec:
    """Return the question as plain data, with `ask_if` still as typed.

    Settings that have no column stay as they are in `before`.
    """
    _read_heading(question)
    row = Row(question.place, question.settings, [])
    spec: Spec = {key: before[key] for key in before.keys() - question.columns}
    spec |= question.settings | {flag: row.read_flag(flag) for flag in _FLAGS & row.fields.keys()}
    if "optional" in question.columns and "required" not in row.fields:
        spec["required"] = not spec.get("optional")
    spec.pop("optional", None)
    for key in row.fields.keys() & {"min", "max", "question_id", *TREE_DISTANCES}:
        spec[key] = cells.plain_number(spec[key])
    if distances := {key: spec.pop(key) for key in TREE_DISTANCES if key in spec}:
        spec["tree_distances"] = distances
    spec["former_names"] = labels.split_lines(spec.get("former_names", ""))
    spec["name"], given_id = question.name, spec.pop("question_id", "")
    if given_id.isdecimal():
        spec["id"] = given_id
    elif given_id or len(question.name) > MAX_QUESTION_NAME:
        spec |= {"name": given_id or f"q{number}", "prompt": spec.get("prompt") or question.name}
    if any("id" in row.fields for row in question.labels):
        # Saved labels are taken as they are.
        tree = {"labels": labels.build_tree(question.labels)}
        return _with_kind(question, spec, has_labels=True) | tree
    return _with_answers(question, spec)


def _claim_columns(columns: Columns) -> dict[str, str]:
    """Return the header of each field. What "code" and "values" hold shows in their cells."""
    table = columns.table
    fields = columns.claim_fields({"question": _QUESTIONS} | _SETTINGS)
    if "question" not in fields:
        raise InputError(f'{table.name} needs a column headed "question" or "variable".')
    for name in _CODES:
        header = columns.find([name])
        if header and all(map(cells.is_number, table.columns[header].filled)):
            fields |= columns.claim_fields({"value": [name]})
            break
    fields |= columns.claim_fields({"list": _LISTS, "name": _NAMES + labels.NAMES_OR_ELSE})
    if "name" not in fields and "value" in fields:
        fields |= columns.claim_fields({"name": ("meaning", "description")})
    if "list" in fields and "name" in fields and "prompt" not in fields:
        # Beside its list of values, "label" is the variable's own, as in SPSS.
        fields["prompt"] = fields.pop("name")
    elif "list" in fields and "name" not in fields and "value" in fields:
        fields["name"] = fields.pop("list")
    others = {key: names for key, names in labels.FIELDS.items() if key not in fields}
    return fields | columns.claim_fields(others | {"range": ("code", "value")})


def _add_row(question: QuestionRows, row: Row) -> None:
    own = {key: row.fields.pop(key) for key in _SETTINGS if key in row.fields}
    own = {key: cell for key, cell in own.items() if key in _WORDING or fold(cell) not in _BLANKS}
    if "range" in row.fields:
        # Among codes, such a cell is a range like 0-100, or a word that stands for the label.
        code = row.fields.pop("range")
        is_coded = cells.is_number(code)
        if is_coded or "name" not in row.fields:
            row.fields["value" if is_coded else "list"] = code
        else:
            row.fields.setdefault("former_names", code)
    listed = row.fields.pop("list", "")
    # A saved label is only ever a name, whatever it looks like.
    cell = "" if "id" in row.fields else listed or row.fields.get("name", "")
    entries = phrases.split_entries(cell, is_list=bool(listed))
    is_label = any(row.groups) or row.fields.keys() & {"name", "value"} or entries
    if len(entries) > 1 or _RANGE.fullmatch(cell) or not is_label:
        # What else the row holds is about the question.
        advice = [own.get("help"), *(row.fields.pop(key, "") for key in ("definition", "examples"))]
        own |= {
            key: row.fields.pop(key) for key in ("retired", "former_names") if key in row.fields
        }
        own |= {"help": "\n".join(filter(None, advice))} if any(advice) else {}
    if entries:
        question.labels += [replace(row, fields=row.fields | entry) for entry in entries]
    elif is_label:
        question.labels.append(row)
    for key, value in own.items():
        if question.settings.setdefault(key, value) == value:
            continue
        if key != "help":
            raise InputError(
                f'{row.place} gives "{question.name[:80]}" another {key.replace("_", " ")} than '
                "a row above it does."
            )
        if value not in question.settings["help"]:
            question.settings["help"] += f"\n{value}"


def _read_heading(question: QuestionRows) -> None:
    """Take a first label for the prompt, if it alone has no code and stands above the rest."""
    first, *rest = question.labels or [Row("", {}, [])]
    name = first.fields.get("name", "")
    is_heading = len(rest) > 1 and all("value" in row.fields for row in rest)
    if is_heading and name and not first.fields.keys() & {"value", "id"}:
        _move_to_prompt(question)


def _move_to_prompt(question: QuestionRows) -> None:
    cell = question.labels.pop(0).fields
    wording = [question.settings.get("help"), cell.get("definition")]
    if question.settings.setdefault("prompt", cell["name"]) != cell["name"]:
        wording.append(cell["name"])
    if any(wording):
        question.settings["help"] = "\n".join(filter(None, wording))


def _with_kind(question: QuestionRows, spec: Spec, *, has_labels: bool) -> Spec:
    """Put the settings that the words under "kind" and "scale" stand for in their place."""
    typed = " ".join(question.settings.get(key, "") for key in ("kind", "scale")).strip()
    if not typed:
        return spec
    try:
        kind = phrases.read_kind(typed, has_labels=has_labels)
    except InputError as error:
        raise InputError(f"{question.place}: {error}") from None
    rest = {key: spec[key] for key in spec.keys() - {"kind", "scale"}}
    return rest | {key: kind[key] for key in kind.keys() - (_FLAGS & question.settings.keys())}


def _with_answers(question: QuestionRows, spec: Spec) -> Spec:
    """Add what its label rows say: labels, or the range of a scale or number such as 1-5."""
    for row in question.labels:
        if "name" not in row.fields and "value" in row.fields and not any(row.groups):
            row.fields["name"] = cells.plain_number(row.fields.pop("value"))
    rows = [row for row in question.labels if fold(row.fields.get("name", "")) != CANNOT_TELL_NAME]
    if len(rows) < len(question.labels):
        spec["cannot_tell"], question.labels = True, rows
    spec = _with_kind(question, spec, has_labels=len(rows) > 1)
    if spec.get("kind") == "text" and "required" not in question.columns:
        # As in the editor: nobody should have to write a remark on every item.
        spec.setdefault("required", False)
    lone = rows[0].fields.get("name", "") if len(rows) == 1 else ""
    ends, where = _RANGE.fullmatch(lone), f'{question.place}: "{question.name[:80]}"'
    if spec.get("kind") == "passages":
        return spec | {"labels": labels.build_tree(rows)}
    if spec.get("kind", "labels") != "labels":
        if ends and spec["kind"] == "number":
            return {"min": ends[1], "max": ends[2]} | spec
        if lone:
            _move_to_prompt(question)
            spec |= {key: text for key, text in question.settings.items() if key in _WORDING}
        if question.labels:
            raise InputError(f"{where} is of the kind {spec['kind']}, so it can have no labels.")
        return ({"min": 0} if spec.get("scale") == "ratio" else {}) | spec
    if ends and 0 < int(ends[2]) - int(ends[1]) <= _MAX_POINTS:
        return spec | {"labels": list(range(int(ends[1]), int(ends[2]) + 1))}
    spec |= {"labels": labels.build_tree(rows)} if rows else {}
    if "labels" not in spec or (lone and not (spec.get("multiple") or spec.get("allow_none"))):
        raise InputError(
            f'{where} needs two labels or more, or "number" or "text" in a column headed "kind".'
        )
    return spec
