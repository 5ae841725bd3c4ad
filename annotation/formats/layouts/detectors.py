"""Find the columns that hold labels, when no option names them."""

from annotation.errors import InputError
from annotation.formats import headers
from annotation.formats.column import group, varies_within
from annotation.formats.headers import listing, simple
from annotation.formats.layouts.draft import Draft

# More 0/1 columns than this are more likely labels than annotators.
_MOST_BINARY_CODERS = 10
# So many columns may be annotators even in a file with fewer rows.
_FEW_CODERS = 5


def choose_question(draft: Draft, questions: list[str]) -> None:
    valences = headers.matching("valence", questions)
    fitting = list(filter(draft.holds_labels, questions))
    if len(questions) == 2 and len(valences) == 1 and "category" in map(simple, questions):
        fitting = [question for question in questions if question not in valences]
    if len(questions) > 1 and len(fitting) != 1:
        raise draft.ask(
            f"holds the questions {listing(questions)}: choose one with --label", questions
        )
    draft.roles["label"] = (fitting or questions)[0]
    if len(questions) > 1:
        draft.notice(f'Of {listing(questions)}, "{fitting[0]}" is read as the label.')


def find_labels(draft: Draft) -> None:
    named = headers.matching("label", draft.free) or headers.matching("valence", draft.free)[:1]
    sure = [header for header in named if simple(header) in headers.SURE_LABELS]
    has_rater = "annotator" in draft.roles or "model" in draft.roles
    variables = {} if has_rater else headers.coder_columns(draft.free)
    if variables:
        _choose_variable(draft, variables, sure)
    elif has_rater and (parts := _numbered_label_columns(draft, sure or draft.free)):
        _join_label_columns(draft, parts)
    elif len(sure) > 1 and simple(sure[0]) != "label":
        raise draft.ask(f"has labels in {listing(sure)}: choose with --label", sure)
    elif sure:
        draft.roles["label"] = sure[0]
    elif flags := _columns_named_for_labels(draft):
        draft.layout.label_columns = flags
    elif has_rater:
        _find_labels_of_rater(draft, named)
    else:
        _find_labels_without_rater(draft, named)


def _choose_variable(draft: Draft, variables: dict[str, dict[str, str]], sure: list[str]) -> None:
    valences = headers.matching("valence", list(variables))
    others = {name: coders for name, coders in variables.items() if name not in valences}
    if len(others) == len(valences) == 1 and _valence_columns(draft, *others.values()):
        variables = others
    if len(variables) > 1:
        raise draft.ask(
            f"holds the variables {listing(list(variables))}, each with a column per "
            "annotator: choose one with --label, or give its columns with --wide",
            list(variables),
        )
    (coders,) = variables.values()
    if sure and draft.need != "answers":
        raise draft.ask(
            f'could be read as gold in "{sure[0]}" or as answers in '
            f"{listing(list(coders.values()))}: give --label or --wide",
            [],
        )
    draft.layout.wide = coders
    draft.layout.wide_valences = _valence_columns(draft, coders)
    if alike := [h for h in draft.alike([*coders.values(), *draft.free]) if h in draft.free]:
        draft.notice(f"Not read as annotators: {listing(alike)}; --wide changes that.")


def _numbered_label_columns(draft: Draft, likely: list[str]) -> list[str]:
    """Such as `code 1`, `code 2` and `code 3`, in a sheet with a row for each answer."""
    for stem in headers.matching("label", list(dict.fromkeys(map(headers.stem, likely)))):
        parts = [header for header in draft.free if headers.stem(header) == stem]
        if len(parts) > 1 and not all(map(draft.is_yes_no, parts)):
            return parts
    return []


def _join_label_columns(draft: Draft, parts: list[str]) -> None:
    columns, codebook = draft.table.columns, draft.names.codebook
    filled = [header for header in parts if any(columns[header].values)]
    if not (codebook and codebook.multiple and all(map(draft.holds_labels, filled))):
        raise _which_label(draft, parts)
    draft.roles["label"], draft.layout.more_labels = parts[0], parts[1:]
    draft.notice(f"{listing(parts)} are read as the labels of one answer; --label picks out one.")


def _columns_named_for_labels(draft: Draft) -> dict[str, str]:
    flags = {label: header for header in draft.free if (label := draft.label_in(header))}
    if len(flags) < 2 or not any(draft.is_yes_no(header) for header in flags.values()):
        return {}
    others = [h for h in draft.free if h not in flags.values() and draft.is_yes_no(h)]
    if others:
        draft.notice(f"The codebook has no label for {listing(others)}: kept as metadata.")
    return flags


def _find_labels_of_rater(draft: Draft, named: list[str]) -> None:
    columns = draft.table.columns
    keys = [draft.roles[role] for role in ("item", "text", "target") if role in draft.roles]
    rater = columns[draft.roles.get("annotator") or draft.roles["model"]]
    if not keys and not named and len(rater.values) == len(draft.table):
        draft.layout.annotators_in_rows = True
        return
    candidates = [header for header in draft.free if any(columns[header].values)]
    if fitting := [header for header in candidates if draft.holds_labels(header)]:
        candidates = fitting
    elif keys:
        # What describes the item is the same in all its rows; what was coded is not.
        items = group(*(columns[key].codes for key in keys))[0]
        coded = [h for h in candidates if h in named or varies_within(items, columns[h]).any()]
        candidates = coded if coded and items.max() + 1 < len(items) else candidates
    candidates = [h for h in candidates if h in named or not draft.is_free_text(h)] or candidates
    valences = headers.matching("valence", candidates)
    if len(candidates) == 2 and len(valences) == 1 and set(named) - set(valences):
        candidates.remove(valences[0])
    if len(candidates) == 1:
        draft.roles["label"] = label = candidates[0]
        # The others may be variables too, on which everyone agrees.
        others = [h for h in draft.free if not draft.is_free_text(h)]
        if others and not fitting and label not in named:
            draft.notice(
                f'"{label}" is read as the label, not {listing(others)}; --label changes that.'
            )
    elif candidates and all(map(draft.is_yes_no, candidates)):
        _read_as_label_columns(draft, [h for h in draft.free if draft.is_yes_no(h)])
    elif candidates:
        raise _which_label(draft, candidates)


def _which_label(draft: Draft, candidates: list[str]) -> InputError:
    return draft.ask(
        f"could have its labels in {listing(candidates)}: choose one with --label, or "
        "several 0/1 columns with --label-columns",
        candidates,
    )


def _find_labels_without_rater(draft: Draft, named: list[str]) -> None:
    if draft.names.codebook is None:
        _find_labels_without_codebook(draft, named)
        return
    fitting = [header for header in draft.free if draft.holds_labels(header)]
    if len(fitting) > 1 and not set(fitting) & set(named):
        _read_as_wide(draft, fitting)
    elif len(fitting) > 1:
        raise draft.ask(f"has labels in {listing(fitting)}: give --label or --wide", fitting)
    elif fitting and (fitting[0] in named or draft.need == "labels"):
        draft.roles["label"] = fitting[0]
    elif fitting:
        draft.notice(f'"{fitting[0]}" is kept as metadata; to load it as gold, give --label.')
    elif named:
        draft.notice(
            f"Kept as metadata, since it makes no label of this codebook: {listing(named)}."
        )


def _find_labels_without_codebook(draft: Draft, named: list[str]) -> None:
    free = [header for header in draft.free if any(draft.table.columns[header].values)]
    if draft.need == "answers":
        # An item's few answers are too few to tell whether its column is like the others.
        has_empty_corner = free[:1] == ["column 1"] and "column 2" not in free
        if has_empty_corner and _lists_items_across(draft, free[1:]):
            _read_as_wide(draft, free[1:])
            return
        alike = draft.alike(free)
        is_binary = all(map(draft.is_yes_no, alike))
        rest = [
            header for header in free[1:] if header not in alike and not draft.is_free_text(header)
        ]
        if len(alike) < 2 or rest or (is_binary and len(alike) > _MOST_BINARY_CODERS):
            raise draft.ask(
                f"does not say whose answers it holds: "
                f"among {listing(list(draft.table.columns))}"
                ", name the annotator's column with --annotator, or one column per annotator "
                "with --wide",
                [],
                "annotator",
            )
        _read_as_wide(draft, alike)
        return
    named = [h for h in named if h not in headers.matching("valence", named)] or named
    if len(named) > 1:
        raise draft.ask(f"could have its labels in {listing(named)}: choose with --label", named)
    if named:
        draft.roles["label"] = named[0]
    elif draft.need == "labels" and len(flags := list(filter(draft.is_yes_no, free))) > 1:
        _read_as_label_columns(draft, flags)


def find_valence(draft: Draft) -> None:
    codebook, layout = draft.names.codebook, draft.layout
    if "label" not in draft.roles and not layout.wide_valences:
        layout.wide_valences = _valence_columns(draft, layout.wide)
    if "label" not in draft.roles or layout.wide or (codebook and not codebook.has_valence):
        return
    for header in headers.matching("valence", draft.free):
        values = draft.table.columns[header].filled
        is_valence = all(simple(value)[:3] in ("pos", "neu", "neg") for value in values)
        label = draft.roles["label"]
        if codebook is None:
            is_valence &= simple(label) == "category" or simple(header) == "valence"
        if values and (is_valence or (codebook and simple(header) == "valence")):
            draft.roles.setdefault("valence", header)


def _valence_columns(draft: Draft, coders: dict[str, str]) -> list[str]:
    """One for each coder, or none. `Ana valence` goes with `Ana category`, or with `Ana`."""

    def whose(header: str, role: str) -> str:
        return " ".join(w for w in simple(header).split() if w not in headers.SYNONYMS[role])

    if not (draft.names.codebook and draft.names.codebook.has_valence):
        return []
    free = {whose(h, "valence"): h for h in draft.free if whose(h, "valence") != simple(h)}
    owners = [whose(header, "label") for header in coders.values()]
    return [free[owner] for owner in owners] if free.keys() >= set(owners) else []


def _lists_items_across(draft: Draft, chosen: list[str]) -> bool:
    """A matrix from R or pandas has no word in its corner, and more items than annotators."""
    if draft.roles.keys() & {"item", "text"}:
        return False
    first, names = next(iter(draft.table.columns.items()))
    if first not in chosen and all(map(headers.names_a_coder, names.values)):
        return True
    is_numbered = all(header[-1].isdigit() for header in chosen)
    return is_numbered and len(chosen) > max(len(draft.table), _FEW_CODERS)


def _read_as_wide(draft: Draft, chosen: list[str]) -> None:
    outcomes = list(filter(headers.is_no_coder, chosen))
    if outcomes and len(chosen) - len(outcomes) > 1:
        draft.notice(f"Not read as annotators: {listing(outcomes)}; --wide changes that.")
        chosen = [header for header in chosen if header not in outcomes]
    if _lists_items_across(draft, chosen):
        if (first := next(iter(draft.table.columns))) in chosen:
            raise draft.ask(
                "has more columns than rows: if each row is one annotator's, name them in a first "
                'column headed "annotator"; otherwise give --wide',
                [],
            )
        draft.roles["annotator"], draft.layout.annotators_in_rows = first, True
        return
    if headers.are_crossed(chosen):
        raise draft.ask(
            f"seems to hold several variables or rounds in {listing(chosen)}: name one column "
            "per annotator with --wide",
            [],
        )
    draft.layout.wide = {header: header for header in chosen}
    draft.notice(f"{listing(chosen)} are read as one column per annotator; --wide changes that.")


def _read_as_label_columns(draft: Draft, chosen: list[str]) -> None:
    draft.layout.label_columns = {header: header for header in chosen}
    draft.notice(f"{listing(chosen)} are read as the labels of one answer; --label picks out one.")
