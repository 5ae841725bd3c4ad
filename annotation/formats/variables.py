"""A file's variables: found in its tables, chosen by name, and brought to the plain form."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from annotation.codebook import SCALES, Question
from annotation.errors import ChoiceError, InputError
from annotation.formats import export_columns, headers
from annotation.formats.files.table import Table
from annotation.formats.layouts.cells import LabelNames
from annotation.formats.layouts.detectors import find_variables
from annotation.formats.layouts.draft import Draft, Need
from annotation.formats.layouts.gaps import empty_means_not_asked
from annotation.formats.layouts.reshape import reshape
from annotation.formats.options import ReadOptions
from annotation.formats.passages.lists import holds_lists
from annotation.formats.passages.rows import with_texts
from annotation.formats.plain.rows import Rows

_OF_AN_ANSWER = ("item", "annotator", "label")


@dataclass
class Variable:
    """One thing that was coded. Its cells are read only if its rows are asked for."""

    file_name: str
    need: Need
    notices: list[str]
    parts: list[Draft | Rows] = field(default_factory=list)
    # Whether any of the files has the items' texts.
    has_texts: bool = False

    @property
    def question(self) -> Question | None:
        first = self.parts[0]
        return first.question if isinstance(first, Rows) else first.names.question

    def rows(self, *, is_ordered: bool = False) -> Rows:
        """Return it in the plain form. On an ordered scale, an empty label is not coded."""
        parts = [p if isinstance(p, Rows) else _rows_of(p, is_ordered) for p in self.parts]
        parts = [with_texts(one, parts) if one.has_passages else one for one in parts]
        if self.need == "answers" and (answers := [p for p in parts if p.kind == "answers"]):
            others = [part.name for part in parts if part.kind in ("gold", "predictions")]
            if others:
                self.notices.append(f"Passed over as no annotator's: {headers.listing(others)}.")
            parts = answers
        rows = Rows.concat(self.file_name, parts)
        rows.notices += self.notices
        return _checked(rows, self.need)


def variables_of(
    name: str,
    parts: Sequence[Table | Rows],
    options: ReadOptions,
    question: Question | None,
    need: Need = "anything",
    notices: Sequence[str] = (),
) -> dict[str, Variable]:
    """The variables of these tables and documents, or only the one that the options name."""
    is_file_per_variable = options.layout == "file-per-variable"
    names = LabelNames(question, options.map)
    found: list[dict[str, Draft] | dict[str, Rows]] = []
    for part in parts:
        if isinstance(part, Rows):
            found.append({"": part})
        else:
            try:
                drafts = _drafts(part, options, names, need)
            except ChoiceError as doubt:
                if len(parts) == 1 or doubt.field != "annotator":
                    raise
                # Among several tables, one may hold only the texts or the gold.
                drafts = _drafts(part, options, names, "anything")
            if is_file_per_variable and any(one.layout.has_labels for one in drafts.values()):
                stem = part.name if part.is_sheet else PurePosixPath(part.name).stem
                drafts = {f"{stem} {n}" if len(drafts) > 1 else stem: d for n, d in drafts.items()}
            found.append(drafts)
    # Files with one variable each hold the same one, whatever they call it.
    is_single = all(len(one) == 1 for one in found) and not is_file_per_variable
    variables: dict[str, Variable] = {}
    pieces = [piece for one in found for piece in one.values()]
    has_texts = any(p.text if isinstance(p, Rows) else "text" in p.roles for p in pieces)
    if is_single and not question and _repeat_answers(pieces):
        notices = [*notices, "Each file is read as a variable, since people answer in several."]
        options = replace(options, layout="file-per-variable")
        return variables_of(name, parts, options, question, need, notices)
    for one in found if is_single else [one for one in found if list(one) != [""]]:
        for key, piece in one.items():
            key = next(iter(variables), key) if is_single else key
            variables.setdefault(
                key, Variable(name, need, list(notices), has_texts=has_texts)
            ).parts.append(piece)
    if not is_single:
        # Passages need the texts, which may be in a file of their own.
        texts = [one[""] for one in found if list(one) == [""] and not _has_labels(one[""])]
        for variable in variables.values():
            variable.parts += texts if any(map(_may_hold_passages, variable.parts)) else []
    wanted = headers.find(options.question or options.label, variables)
    return {wanted: variables[wanted]} if wanted else variables


def _has_labels(piece: Draft | Rows) -> bool:
    return piece.label is not None if isinstance(piece, Rows) else piece.layout.has_labels


def _may_hold_passages(piece: Draft | Rows) -> bool:
    if isinstance(piece, Rows):
        return piece.has_passages
    label = piece.table.columns.get(piece.roles.get("label", ""))
    return "start" in piece.roles or bool(label and holds_lists(label.values))


def _repeat_answers(pieces: list[Draft | Rows]) -> bool:
    """Whether the same people answer the same items in several tables of single answers."""
    drafts = [
        one
        for one in pieces
        if isinstance(one, Draft) and not one.table.tool and one.roles.keys() >= set(_OF_AN_ANSWER)
    ]
    if len(drafts) < 2:
        return False
    places = [
        set(zip(*(one.table.columns[one.roles[r]].cells() for r in _OF_AN_ANSWER[:2]), strict=True))
        for one in drafts
    ]
    repeats = sum(map(len, places)) - len(set[object]().union(*places))
    return repeats * 20 >= min(map(len, places))


def only_variable(variables: dict[str, Variable]) -> Variable:
    """The one variable, for a caller that can use no more. Of several, it asks which."""
    first, *others = variables.values()
    if not others:
        return first
    with _previewed(first.parts[0]):
        raise ChoiceError(
            f"{first.file_name} holds the variables {headers.listing(list(variables))}: "
            "choose one with --question or --label.",
            field="question",
            choices=list(variables),
        )


def scales_of(given: Sequence[str], names: list[str], *, is_chosen: bool) -> dict[str, str]:
    """Return the scale that `--scale` gives each variable, or "" for its codebook's."""
    scales = dict.fromkeys(names, "")
    # One for all comes first, so that one by name overrules it.
    for name, _, scale in sorted(one.rpartition("=") for one in given if one):
        if scale not in SCALES:
            raise InputError(f"--scale must be one of: {', '.join(SCALES)}.", field="scale")
        if not name:
            scales = dict.fromkeys(names, scale)
        elif found := headers.find(name, names):
            scales[found] = scale
        elif not is_chosen:
            known = f"; there are {headers.listing(names)}" if any(names) else ""
            raise InputError(
                f'--scale names no variable of the file: "{name}"{known}.', field="scale"
            )
    return scales


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say in an error which question or variable it is about, if that has a name."""
    try:
        yield
    except InputError as error:
        if name:
            error.args = (f'In "{name}": {error}',)
        raise


def _drafts(table: Table, options: ReadOptions, names: LabelNames, need: Need) -> dict[str, Draft]:
    """A draft with the finished layout of each variable."""
    table = export_columns.without_remarks(table)
    if not len(table):
        raise InputError(f"{table.name} has a header but no rows.")
    table = _without_name_of(names.question, table)
    if not options.texts_only and (exported := export_columns.split_export(table)):
        return _drafts_of_export(table.name, exported, options, names, need)

    def detect(options: ReadOptions) -> dict[str, Draft]:
        draft = Draft(replace(table, notices=list(table.notices)), options, names, need)
        with _previewed(draft):
            return {name: draft.with_layout(one) for name, one in find_variables(draft).items()}

    # `--label` names a column or a variable, and `--question` a variable or a column.
    if names.question and headers.find(options.question, [names.question.name]):
        options = replace(options, question=options.question * bool(table.find(options.question)))
    is_column = bool(options.label) and table.find(options.label) is not None
    wanted = options.question or ("" if is_column else options.label)
    if not wanted or options.layout == "file-per-variable":
        return detect(options if is_column else replace(options, label=""))
    if not is_column and table.find(wanted):
        return detect(replace(options, label=wanted))
    drafts = detect(options if is_column else replace(options, label=""))
    if chosen := headers.find(wanted, drafts):
        return {chosen: drafts[chosen]}
    if len(drafts) == 1:
        table.header(wanted, "question" if options.question else "label")
    raise _no_variable(table.name, wanted, list(drafts), options)


def _without_name_of(question: Question | None, table: Table) -> Table:
    """Return the table less a column such as `question` that names this one in every row."""
    naming_it = [
        header
        for header in headers.variable_columns([*table.columns])
        for cells in [table.columns[header].values]
        if question and len(cells) == 1 and headers.find(question.name, cells)
    ]
    return replace(table, columns={h: c for h, c in table.columns.items() if h not in naming_it})


def _drafts_of_export(
    name: str, tables: dict[str, Table], options: ReadOptions, names: LabelNames, need: Need
) -> dict[str, Draft]:
    if wanted := options.question or options.label:
        chosen = headers.find(wanted, tables)
        if chosen is None:
            raise _no_variable(name, wanted, list(tables), options)
        tables = {chosen: tables[chosen]}
    # Such an export leaves a cell empty where the question was not asked.
    options = replace(options, question="", label="", empty="missing")
    drafts = {
        key: draft
        for key, table in tables.items()
        for draft in _drafts(table, options, names, need).values()
    }
    notes = {
        key
        for key, draft in drafts.items()
        if draft.layout.wide and not wanted
        if headers.is_remark(key) or any(map(draft.is_prose, draft.layout.wide.values()))
    }
    return {key: draft for key, draft in drafts.items() if key not in notes} or drafts


def _no_variable(name: str, wanted: str, found: list[str], options: ReadOptions) -> ChoiceError:
    return ChoiceError(
        f'{name} has no variable "{wanted}"; it has {headers.listing(found)}.',
        field="question" if options.question else "label",
        choices=found,
    )


def _rows_of(draft: Draft, is_ordered: bool) -> Rows:
    copy = draft.with_layout(draft.layout)
    copy.table = replace(draft.table, notices=list(draft.table.notices))
    is_unasked = not is_ordered and empty_means_not_asked(draft)
    if is_unasked:
        copy.notice("Empty cells are read as not asked; --empty changes that.")
    if is_ordered or is_unasked:
        copy.options = replace(draft.options, empty="missing")
    with _previewed(draft):
        rows = reshape(copy)
    if tool := draft.table.tool:
        rows.tool, rows.layout = tool, f"an export of {tool}"
    return rows


@contextmanager
def _previewed(part: Draft | Rows) -> Iterator[None]:
    """Give a question the rows that it is about."""
    try:
        yield
    except ChoiceError as doubt:
        if isinstance(part, Draft):
            doubt.preview = part.table.preview()
        raise


def _checked(rows: Rows, need: Need) -> Rows:
    needed = {"answers": ("annotator", "label"), "labels": ("label",), "texts": ("text",)}
    for role in needed.get(need, ()):
        if getattr(rows, role) is None:
            columns = headers.listing([*rows.roles, *rows.metadata])
            wide = ", or one column per annotator with --wide" if role == "annotator" else ""
            advice = f": name one of {columns} with --{role}{wide}" if columns else ""
            raise InputError(f"{rows.name} has no {role} column{advice}.", field=role)
    return rows
