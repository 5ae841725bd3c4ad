"""Detectors for labels that an option, a tool or a plain header points out."""

from annotation.formats import headers
from annotation.formats.headers import listing, simple
from annotation.formats.layouts.draft import Draft, Variables


def given_by_options(draft: Draft) -> Variables | None:
    layout = draft.layout
    return {draft.options.label: layout} if layout.has_labels else None


def questions_of_a_tool(draft: Draft) -> Variables | None:
    questions = draft.table.questions
    fitting = list(filter(draft.holds_labels, questions))
    valences = headers.matching("valence", questions)
    if len(questions) == 2 and len(valences) == 1 and "category" in map(simple, questions):
        fitting = [question for question in questions if question not in valences]
    if len(questions) > 1 and len(fitting) == 1:
        draft.notice(f'Of {listing(questions)}, "{fitting[0]}" is read as the label.')
    return draft.column_each(fitting or questions)


def plain_label_column(draft: Draft) -> Variables | None:
    sure = draft.sure_labels
    return draft.column_each(sure[:1] if sure and simple(sure[0]) == "label" else sure)


def columns_named_for_labels(draft: Draft) -> Variables | None:
    """A 0/1 column for each of the codebook's labels."""
    flags = {label: header for header in draft.free if (label := draft.label_in(header))}
    if len(flags) < 2 or not any(draft.is_yes_no(header) for header in flags.values()):
        return None
    others = [h for h in draft.free if h not in flags.values() and draft.is_yes_no(h)]
    if others:
        draft.notice(f"The codebook has no label for {listing(others)}: kept as metadata.")
    return draft.single(label_columns=flags)
