"""Work out what each column of a table is, or ask."""

from annotation.formats import headers, own
from annotation.formats.column import group, varies_within
from annotation.formats.headers import listing, simple
from annotation.formats.layouts.detectors import choose_question, find_labels, find_valence
from annotation.formats.layouts.draft import Draft, Layout
from annotation.formats.options import COLUMN_OPTIONS

_OF_ANSWERS = ("blind", "assisted", "independent_label")


def find_layout(draft: Draft) -> Layout:
    _follow_options(draft)
    if draft.layout.annotators_in_rows:
        draft.roles.setdefault("annotator", next(iter(draft.table.columns)))
        return draft.layout
    for role in ("item", "text", "document", "target", "date"):
        _by_synonym(draft, role)
    if draft.options.texts_only:
        _guess_item(draft)
        return Layout({r: h for r, h in draft.roles.items() if r not in ("annotator", "label")})
    if not draft.layout.has_labels:
        exported = [header for header in draft.free if header.startswith(own.WIDE_PREFIX)]
        draft.layout.wide = {header.removeprefix(own.WIDE_PREFIX): header for header in exported}
    if not draft.layout.wide:
        _find_rater(draft)
    _guess_item(draft)
    _doubt_item(draft)
    if draft.table.questions and not draft.layout.has_labels:
        choose_question(draft, draft.table.questions)
    elif not draft.layout.has_labels:
        find_labels(draft)
    find_valence(draft)
    return draft.layout


def _follow_options(draft: Draft) -> None:
    table, options = draft.table, draft.options
    for role in COLUMN_OPTIONS:
        if role != "label" and (wanted := getattr(options, role)):
            draft.roles[role] = table.header(wanted, role)
    draft.layout.wide = {h: h for h in (table.header(w, "wide") for w in options.wide)}
    chosen = [table.header(wanted, "label_columns") for wanted in options.label_columns]
    draft.layout.label_columns = {draft.label_in(header) or header: header for header in chosen}
    if options.label:
        variables = {simple(v): c for v, c in headers.coder_columns(draft.free).items()}
        if simple(options.label) in variables and not options.wide:
            draft.layout.wide = variables[simple(options.label)]
        else:
            draft.roles["label"] = table.header(options.label, "label")
            if not options.wide and "annotator" not in draft.roles and "" in variables:
                _labels_in_rows(draft, variables[""])


def _labels_in_rows(draft: Draft, coders: dict[str, str]) -> None:
    """With `--label emotion`, numbered coder columns say whether that row's emotion applies."""
    keys = [h for role in ("item", "text") for h in headers.matching(role, draft.free)]
    key = draft.roles.get("item") or draft.roles.get("text") or next(iter(keys), None)
    if key and len(draft.table.columns[key].values) * 2 <= len(draft.table):
        draft.layout.wide = coders


def _by_synonym(draft: Draft, role: str) -> None:
    found = headers.matching(role, [h for h in draft.free if h not in draft.table.questions])
    if role in draft.roles or not found:
        return
    if len(found) > 1 and simple(found[0]) != simple(role):
        if role == "text":
            raise draft.ask(
                f"could have its texts in {listing(found)}: choose with --text", found, role
            )
        draft.notice(
            f'"{found[0]}" is read as the {role}, not {listing(found[1:])}; --{role} changes that.'
        )
    draft.roles[role] = found[0]


def _find_rater(draft: Draft) -> None:
    _by_synonym(draft, "annotator")
    annotator = draft.roles.get("annotator", "")
    if not draft.options.annotator and simple(annotator) in headers.UNSURE_ANNOTATORS:
        key = draft.roles.get("item") or draft.roles.get("text")
        if key and len(draft.table.columns[key].values) == len(draft.table):
            del draft.roles["annotator"]
            draft.notice(
                f'"{annotator}" is kept as metadata; if it names the annotator, give --annotator.'
            )
    if "annotator" in draft.roles and not any(draft.table.columns[annotator].values):
        del draft.roles["annotator"]
    if "annotator" in draft.roles:
        for role in _OF_ANSWERS:
            _by_synonym(draft, role)
        if "independent_label" in draft.roles and {"basis", "steered"} <= set(draft.free):
            draft.roles.update(basis="basis", steered="steered")
    elif draft.layout.has_labels or headers.matching("label", draft.free):
        _by_synonym(draft, "model")
        if "model" in draft.roles:
            _by_synonym(draft, "confidence")


def _guess_item(draft: Draft) -> None:
    """A column such as `Argument ID` is the id, unless one of its values has two texts."""
    if "item" in draft.roles:
        return
    columns = draft.table.columns
    for header in draft.free:
        if simple(header).endswith(" id") or simple(header) in ("no", "nr", "s no", "number"):
            text = draft.roles.get("text")
            if text:
                fits = not varies_within(columns[header].codes, columns[text]).any()
            else:
                fits = "annotator" in draft.roles or len(columns[header].values) == len(draft.table)
            if fits:
                draft.roles["item"] = header
                return


def _doubt_item(draft: Draft) -> None:
    """A form or database numbers the answers themselves, in a column that it calls `ID`."""
    columns, roles = draft.table.columns, draft.roles
    if draft.options.item or draft.table.tool or not {"item", "annotator"} <= set(roles):
        return
    if len(columns[roles["item"]].values) < len(draft.table):
        return
    ids = [header for header in draft.free if simple(header).endswith(" id")]
    for header in filter(None, (*ids, roles.get("text"))):
        pairs = group(columns[header].codes, columns[roles["annotator"]].codes)[1]
        if len(columns[header].values) * 1.5 <= len(pairs) == len(draft.table):
            advice = "it with --item" if header in ids else f'"{roles["item"]}" with --metadata'
            draft.notice(
                f'Each row has its own id in "{roles["item"]}", so no item has two answers; '
                f'if "{header}" tells the items apart, name {advice}.'
            )
            return
