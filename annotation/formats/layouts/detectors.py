"""The ordered detectors that find a table's labels.

Each returns the variables that it is sure of, or nothing, and the first that is sure wins. One that
sees two readings with different figures raises a `ChoiceError`, and one that knows the layout but
cannot use it raises an `InputError`.
"""

from collections.abc import Callable
from dataclasses import replace

from annotation.formats import headers, limits
from annotation.formats.files.column import group
from annotation.formats.layouts import answer_rows, item_rows, named_columns, vote_counts
from annotation.formats.layouts.draft import Draft, Layout, Variables
from annotation.formats.layouts.roles import find_gold, find_roles, find_valence
from annotation.formats.passages.columns import find_passages

Detector = Callable[[Draft], Variables | None]


def find_variables(draft: Draft) -> Variables:
    """The layout of each variable in the table. One without labels has a single, nameless one."""
    find_passages(draft)
    find_roles(draft)
    if draft.options.texts_only:
        roles = {role: h for role, h in draft.roles.items() if role not in ("annotator", "label")}
        return {"": Layout(roles)}
    variables = _variable_column(draft) or _detect(draft)
    limits.check_limit(draft.table.name, len(variables), limits.MAX_VARIABLES, "variables")
    of_variables = {header for layout in variables.values() for header in layout.taken}
    for name, layout in variables.items():
        own = draft.with_layout(layout)
        find_valence(own)
        find_gold(own, name if len(variables) > 1 else "")
        layout.other_variables = of_variables - layout.taken
    return variables


def _detect(draft: Draft) -> Variables:
    detectors = WITH_A_RATER_COLUMN if draft.has_rater else WITHOUT_A_RATER_COLUMN
    found = (detector(draft) for detector in detectors)
    return next(filter(None, found), {"": draft.layout})


def _variable_column(draft: Draft) -> Variables | None:
    """Detect a column such as `variable`, which says what each row is about, in any layout."""
    columns = draft.table.columns
    keys = [columns[draft.roles[role]].codes for role in ("item", "text") if role in draft.roles]
    keys += [columns[draft.roles[r]].codes for r in ("annotator", "target") if r in draft.roles]
    for header in headers.variable_columns(draft.free) if keys else ():
        column = columns[header]
        if "" in column.values or len(column.values) > limits.MAX_VARIABLES:
            continue
        rows_repeat = len(group(*keys, column.codes)[1]) >= 1.2 * len(group(*keys)[1])
        if not rows_repeat and not draft.table.has_variables:
            continue
        draft.kept.add(header)
        if len(found := _detect(draft)) > 1:
            raise draft.ask(
                f"could have its labels in {headers.listing(list(found))}: choose one with --label",
                list(found),
            )
        (layout,) = found.values()
        if not layout.has_labels or layout.table:
            return found
        return {
            name: replace(layout.copy(), table=draft.table.take(column.codes == code))
            for code, name in enumerate(column.values)
        }
    return None


WITH_A_RATER_COLUMN: tuple[Detector, ...] = (
    named_columns.given_by_options,
    named_columns.questions_of_a_tool,
    answer_rows.numbered_label_columns,
    named_columns.plain_label_column,
    named_columns.columns_named_for_labels,
    answer_rows.row_per_annotator,
    answer_rows.coded_columns,
)
WITHOUT_A_RATER_COLUMN: tuple[Detector, ...] = (
    named_columns.given_by_options,
    named_columns.questions_of_a_tool,
    item_rows.columns_named_for_coders,
    item_rows.crossed_names,
    item_rows.numbered_label_columns,
    item_rows.coders_beside_a_final_decision,
    named_columns.plain_label_column,
    vote_counts.vote_counts,
    named_columns.columns_named_for_labels,
    item_rows.columns_of_the_codebooks_labels,
    item_rows.matrix_with_a_row_per_annotator,
    item_rows.pairs_without_a_header,
    item_rows.columns_that_are_alike,
    item_rows.gold_without_a_codebook,
)
