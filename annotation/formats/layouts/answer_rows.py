"""Detectors for a table with a column that says whose answer each row is."""

from annotation.formats import headers
from annotation.formats.files.column import group, varies_within
from annotation.formats.headers import listing
from annotation.formats.layouts.draft import Draft, Variables


def numbered_label_columns(draft: Draft) -> Variables | None:
    """Detect `code 1`, `code 2` and `code 3`: the labels of one answer, or three variables."""
    parts, question = draft.numbered_labels(), draft.names.question
    if not parts:
        return None
    if question and not draft.options.layout:
        filled = [header for header in parts if any(draft.table.columns[header].values)]
        is_set = question.multiple and all(map(draft.holds_labels, filled))
    else:
        doubt = f"has {listing(parts)}, which may be the labels of one answer or variables"
        is_set = draft.choose_layout(doubt, "label-set", "variables") == "label-set"
    return draft.label_set(parts) if is_set else draft.column_each(parts)


def row_per_annotator(draft: Draft) -> Variables | None:
    """Detect items in columns: nothing names an item, and nobody has two rows."""
    if draft.keys or draft.named_labels or len(draft.rater.values) < len(draft.table):
        return None
    return draft.single(annotators_in_rows=True)


def coded_columns(draft: Draft) -> Variables | None:
    """Each column that people filled in is a variable; 0/1 columns together are one answer."""
    named = draft.named_labels
    filled = [header for header in draft.free if any(draft.table.columns[header].values)]
    fitting = list(filter(draft.holds_labels, filled))
    coded = fitting or _coded(draft, filled)
    coded = [h for h in coded if h in named or not draft.is_free_text(h)] or coded
    valences = headers.matching("valence", coded)
    if len(coded) == 2 and len(valences) == 1 and draft.takes_as_valence(valences[0], coded):
        coded.remove(valences[0])
    if len(coded) > 1 and all(map(draft.is_yes_no, coded)) and draft.options.layout != "variables":
        return draft.flags(list(filter(draft.is_yes_no, filled)))
    # The others may be variables too, on which everyone agrees.
    others = [h for h in filled if h not in coded and not draft.is_free_text(h)]
    if coded and others and not fitting and not set(coded) <= set(named):
        draft.notice(
            f"{listing(coded)} is read as the label, not {listing(others)}; --label changes that."
            if len(coded) == 1
            else f"Not read as variables, since nobody differs on them: {listing(others)}; "
            "--question reads one."
        )
    return draft.column_each(coded)


def _coded(draft: Draft, filled: list[str]) -> list[str]:
    """Return the columns that vary both within items and within annotators, as codes do."""
    columns, named, rater = draft.table.columns, draft.named_labels, draft.rater
    if not draft.keys:
        return filled
    items = group(*(columns[key].codes for key in draft.keys))[0]
    if items.max() + 1 == len(items):
        return filled
    coded = [h for h in filled if h in named or varies_within(items, columns[h]).any()]
    if len(rater) >= 5 * len(rater.values):
        coded = [h for h in coded if varies_within(rater.codes, columns[h]).any()] or coded
    return coded or filled
