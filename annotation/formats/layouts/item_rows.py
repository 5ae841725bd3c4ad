"""Detectors for a table in which no column names the annotator."""

import itertools
import re

from annotation.formats import headers
from annotation.formats.headers import listing, simple
from annotation.formats.layouts.draft import Draft, Variables
from annotation.formats.layouts.likeness import ENOUGH_ROWS, mean_likeness
from annotation.formats.layouts.roles import valence_columns

# More 0/1 columns than this are more likely labels than annotators.
_MOST_BINARY_CODERS = 10
# So many columns may be annotators even in a file with fewer rows.
_FEW_CODERS = 5
# Columns of one variable agree this much more, in κ, than columns of two.
_CLEAR_GAP = 0.3
_SURVEY_QUESTION = re.compile(r"(?:Q|item|text)[ _]?\d[\w.]*|.*\?.*", re.IGNORECASE)


def columns_named_for_coders(draft: Draft) -> Variables | None:
    """Detect `coder 1, coder 2`, or `tone_c1, tone_c2, topic_c1, topic_c2`."""
    variables = headers.coder_columns(draft.free)
    if len(variables) == 1:
        (coders,) = variables.values()
        named = set(coders.values())
        others = [h for h in draft.free if h not in named and not headers.is_gold(h)]
        if alike := [h for h in draft.alike([*coders.values(), *others]) if h not in named]:
            draft.notice(f"Not read as annotators: {listing(alike)}; --wide changes that.")
    return _side_by_side(draft, variables)


def crossed_names(draft: Draft) -> Variables | None:
    """Detect `tone_Ana, tone_Bo, topic_Ana, topic_Bo`, with either half first."""
    halves = headers.crossed_halves([h for h in draft.free if not draft.is_free_text(h)])
    has_labels = any(map(draft.holds_labels, halves)) or not draft.names.question
    if not halves or not has_labels or (not draft.names.question and draft.need != "answers"):
        return None
    readings: dict[str, dict[str, dict[str, str]]] = {"variable-first": {}, "annotator-first": {}}
    for header, (first, last) in halves.items():
        readings["variable-first"].setdefault(first, {})[last] = header
        readings["annotator-first"].setdefault(last, {})[first] = header
    doubt = (
        f"has variables and annotators in {listing(list(halves), 6)}, but does not say whether "
        f"{listing(list(readings['variable-first']), 4)} are the variables"
    )
    chosen = draft.choose_layout(doubt, *readings, likely=_likelier(draft, readings))
    variables = {
        name: {coder: h for coder, h in coders.items() if not headers.is_no_coder(coder)}
        for name, coders in readings[chosen].items()
    }
    return _side_by_side(draft, {name: c for name, c in variables.items() if len(c) > 1})


def _likelier(draft: Draft, readings: dict[str, dict[str, dict[str, str]]]) -> str:
    """The reading whose variables sound like variables, or whose annotators agree far more."""
    named = [name for name, found in readings.items() if any(map(headers.names_a_variable, found))]
    if len(named) == 1:
        return named[0]
    agreement = {
        name: _agreement(draft, [list(coders.values()) for coders in found.values()])
        for name, found in readings.items()
    }
    low, high = sorted(agreement, key=agreement.__getitem__)
    is_clear = len(draft.table) >= ENOUGH_ROWS and agreement[high] - agreement[low] > _CLEAR_GAP
    return high if is_clear else ""


def _agreement(draft: Draft, groups: list[list[str]]) -> float:
    columns = draft.table.columns
    pairs = (pair for group in groups for pair in itertools.combinations(group, 2))
    return mean_likeness((columns[a], columns[b]) for a, b in pairs)


def _side_by_side(draft: Draft, variables: dict[str, dict[str, str]]) -> Variables:
    valences = headers.matching("valence", list(variables))
    others = {name: coders for name, coders in variables.items() if name not in valences}
    if len(others) == len(valences) == 1 and valence_columns(draft, *others.values()):
        variables = others
    if variables and draft.sure_labels and draft.need == "labels":
        raise draft.ask(
            f'could be read as gold in "{draft.sure_labels[0]}" or as answers in columns of '
            "annotators: give --label or --wide",
            draft.sure_labels,
        )
    if draft.need == "answers":
        fitting = {n: c for n, c in variables.items() if any(map(draft.holds_labels, c.values()))}
        variables = fitting or variables
    return {name: draft.layout.copy(wide=coders) for name, coders in variables.items()}


def numbered_label_columns(draft: Draft) -> Variables | None:
    """Detect `label1, label2`: two annotators, or two labels of one answer."""
    parts, question = draft.numbered_labels(), draft.names.question
    if not parts or headers.stem(parts[0]) in headers.ONE_PERSONS:
        return None
    if question and not (question.multiple and any(map(draft.holds_labels, parts))):
        return None
    doubt = f"has {listing(parts)}, which may be annotators or the labels of one answer"
    if draft.choose_layout(doubt, "columns", "label-set") == "label-set":
        return draft.label_set(parts)
    return draft.single(wide={header: header for header in parts})


def coders_beside_a_final_decision(draft: Draft) -> Variables | None:
    """Detect `Ana, Bo, gold`, where the plain column of labels is not the only one."""
    if not (sure := draft.sure_labels) or draft.need == "labels":
        return None
    named = draft.named_labels
    others = [h for h in draft.free if h not in named and not headers.is_no_coder(h)]
    if draft.names.question:
        coders = list(filter(draft.holds_labels, others))
    else:
        coders = [
            h for h in draft.alike([*sure, *others]) if h in others and draft.need == "answers"
        ]
    is_decision = draft.need == "answers" or any(map(headers.is_gold, sure))
    return _column_per_annotator(draft, coders) if len(coders) > 1 and is_decision else None


def columns_of_the_codebooks_labels(draft: Draft) -> Variables | None:
    if draft.names.question is None:
        return None
    named, fitting = draft.named_labels, list(filter(draft.holds_labels, draft.free))
    if len(fitting) > 1 and not set(fitting) & set(named):
        return pairs_without_a_header(draft) or _column_per_annotator(draft, fitting)
    if len(fitting) > 1:
        raise draft.ask(f"has labels in {listing(fitting)}: give --label or --wide", fitting)
    if fitting and (fitting[0] in named or draft.need == "labels"):
        return draft.column_each(fitting)
    if fitting:
        draft.notice(f'"{fitting[0]}" is kept as metadata; to load it as gold, give --label.')
    elif named:
        draft.notice(
            f"Kept as metadata, since it makes no label of this codebook: {listing(named)}."
        )
    return draft.single()


def matrix_with_a_row_per_annotator(draft: Draft) -> Variables | None:
    """Detect items in columns by the empty corner, since each has too few answers to compare."""
    free = draft.filled
    has_empty_corner = free[:1] == ["column 1"] and "column 2" not in free
    if draft.need == "answers" and has_empty_corner and _lists_items_across(draft, free[1:]):
        return _column_per_annotator(draft, free[1:])
    return None


def pairs_without_a_header(draft: Draft) -> Variables | None:
    """Detect ReCal2's pair of columns for each variable, or ReCal3's one variable."""
    names = [header for header in draft.table.columns if not draft.is_row_name(header)]
    is_even = len(names) >= 4 and not len(names) % 2
    if not (_has_no_header(draft) and is_even) or len(names) > 2 * len(draft.table) - 2:
        return None
    if not set(names) <= set(draft.free):
        return None
    pairs = [names[start : start + 2] for start in range(0, len(names), 2)]
    within, across = _agreement(draft, pairs), _agreement(draft, [names[::2], names[1::2]])
    likely = ""
    if len(draft.table) >= ENOUGH_ROWS and within - across > _CLEAR_GAP and across < _CLEAR_GAP:
        likely = "pairs"
    elif len(draft.table) >= ENOUGH_ROWS and within - across < 0.1 and across > _CLEAR_GAP:
        likely = "columns"
    doubt = (
        f"has no header, so its {len(names)} columns may be a pair for each variable "
        "or an annotator each"
    )
    if draft.choose_layout(doubt, "pairs", "columns", likely=likely) == "columns":
        return draft.single(wide={header: header for header in names})
    draft.notice("Each pair of columns is read as one variable; --layout changes that.")
    return {
        f"columns {a.split()[1]}-{b.split()[1]}": draft.layout.copy(wide={"first": a, "second": b})
        for a, b in pairs
    }


def columns_that_are_alike(draft: Draft) -> Variables | None:
    """Detect annotators such as `Meg, Owen` by their columns, which draw on the same values."""
    if draft.need != "answers":
        return None
    free = draft.filled
    alike = draft.alike(free)
    rest = [h for h in free[1:] if h not in alike and not draft.is_free_text(h)]
    rest = [header for header in rest if not headers.is_no_coder(header)]
    is_label_set = all(map(draft.is_yes_no, alike)) and len(alike) > _MOST_BINARY_CODERS
    if len(alike) > 1 and (rest or is_label_set) and not _lists_items_across(draft, alike):
        doubt = (
            f"does not say whose answers it holds: if {listing(alike, 10)} are not the "
            "annotators, name the annotator's column with --annotator or theirs with --wide; "
            "if they are"
        )
        draft.choose_layout(doubt, "columns")
    elif len(alike) < 2:
        raise draft.ask(
            f"does not say whose answers it holds: among {listing(list(draft.table.columns))}, "
            "name the annotator's column with --annotator, or one column per annotator "
            "with --wide",
            [],
            "annotator",
        )
    return _column_per_annotator(draft, alike)


def gold_without_a_codebook(draft: Draft) -> Variables | None:
    named = draft.named_labels
    flags = list(filter(draft.is_yes_no, draft.free))
    if not named and draft.need == "labels" and len(flags) > 1:
        return draft.flags(flags)
    others = [h for h in draft.filled if h not in named and not draft.is_free_text(h)]
    if draft.need == "labels" and len(named) == 1 and others and not draft.sure_labels:
        draft.notice(
            f"{listing(named)} is read as the label, not {listing(others)}; --label changes that."
        )
    return draft.column_each([h for h in named if not headers.matching("valence", [h])] or named)


def _has_no_header(draft: Draft) -> bool:
    return all(name == f"column {n}" for n, name in enumerate(draft.table.columns, start=1))


def _lists_items_across(draft: Draft, chosen: list[str]) -> bool:
    """Whether the columns are items, as in a matrix from R or pandas with many of them."""
    if draft.roles.keys() & {"item", "text"} or draft.options.layout == "columns":
        return False
    first, names = next(iter(draft.table.columns.items()))
    if first not in chosen and all(map(headers.names_a_coder, names.values)):
        return True
    is_numbered = all(header[-1].isdigit() for header in chosen)
    return is_numbered and len(chosen) > max(len(draft.table), _FEW_CODERS)


def _column_per_annotator(draft: Draft, chosen: list[str]) -> Variables:
    outcomes = list(filter(headers.is_no_coder, chosen))
    if outcomes and len(chosen) - len(outcomes) > 1:
        draft.notice(f"Not read as annotators: {listing(outcomes)}; --wide changes that.")
        chosen = [header for header in chosen if header not in outcomes]
    if _lists_items_across(draft, chosen):
        if next(iter(draft.table.columns)) in chosen or _has_no_header(draft):
            doubt = "has more columns than rows, so each row or each column may be an annotator"
            draft.choose_layout(doubt, "rows", "columns")
        return draft.single(annotators_in_rows=True)
    if all(_SURVEY_QUESTION.fullmatch(header) for header in chosen):
        doubt = f"may have annotators or a survey's items in {listing(chosen, 5)}"
        draft.choose_layout(doubt, "rows", "columns")
    names = set(map(simple, chosen))
    repeats_a_name = any(name.rpartition(" column ")[0] in names for name in names)
    if draft.options.layout != "columns" and (repeats_a_name or headers.are_crossed(chosen)):
        raise draft.ask(
            f"seems to hold several variables or rounds in {listing(chosen)}: name one column "
            "per annotator with --wide",
            [],
        )
    draft.notice(f"{listing(chosen)} are read as one column per annotator; --wide changes that.")
    return draft.single(wide={header: header for header in chosen})
