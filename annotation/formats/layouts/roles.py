"""Work out which columns are not labels: ids, texts, annotators, valences and final decisions."""

from annotation.formats import export_columns, headers
from annotation.formats.files.column import group, varies_within
from annotation.formats.headers import listing, simple
from annotation.formats.layouts.draft import Draft
from annotation.formats.options import COLUMN_OPTIONS

_OF_ANSWERS = ("blind", "assisted", "independent_label")


def find_roles(draft: Draft) -> None:
    _follow_options(draft)
    if draft.layout.annotators_in_rows:
        return
    for role in ("item", "text", "document", "target", "date"):
        _by_synonym(draft, role)
    if draft.options.texts_only:
        _guess_item(draft)
        return
    if not draft.layout.has_labels:
        exported = [
            header for header in draft.free if header.startswith(export_columns.WIDE_PREFIX)
        ]
        draft.layout.wide = {
            header.removeprefix(export_columns.WIDE_PREFIX): header for header in exported
        }
    if not draft.layout.wide:
        _find_rater(draft)
    _guess_item(draft)
    _guess_item_of_answers(draft)
    _doubt_item(draft)


def _follow_options(draft: Draft) -> None:
    table, options = draft.table, draft.options
    for wanted in options.metadata:
        table.header(wanted, "metadata")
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
        if "assisted" in draft.roles and {"basis", "steered"} <= set(draft.free):
            draft.roles.update(basis="basis", steered="steered")
    elif draft.layout.has_labels or headers.matching("label", draft.free):
        _by_synonym(draft, "model")
        if "model" in draft.roles:
            _by_synonym(draft, "confidence")
            _by_synonym(draft, "reason")


def _guess_item(draft: Draft) -> None:
    """Take a column such as `Argument ID` as the id, unless one of its values has two texts."""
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


def _guess_item_of_answers(draft: Draft) -> None:
    """With no id or text, the first column in which no annotator has a value twice is the item."""
    if "annotator" not in draft.roles or draft.keys or len(draft.rater.values) == len(draft.table):
        return
    keys = [draft.table.columns[h].codes for h in headers.variable_columns(draft.free)[:1]]
    for header in draft.filled[:-1] if "label" not in draft.roles else draft.filled:
        column = draft.table.columns[header]
        pairs = len(group(column.codes, draft.rater.codes, *keys)[1])
        if header not in draft.named_labels and len(column.values) < pairs == len(column):
            draft.roles["item"] = header
            draft.notice(f'"{header}" is read as the item; --item changes that.')
            return


def _doubt_item(draft: Draft) -> None:
    """Give a notice if the column `ID` numbers the answers themselves, as a form's does."""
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


def find_valence(draft: Draft) -> None:
    question, layout = draft.names.question, draft.layout
    if "label" not in draft.roles:
        layout.wide_valences = valence_columns(draft, layout.wide)
    if "label" not in draft.roles or layout.wide or (question and not question.has_valence):
        return
    for header in headers.matching("valence", draft.free):
        is_named = simple(header) == "valence"
        is_valence = draft.holds_valences(header)
        if question is None:
            is_valence &= simple(draft.roles["label"]) == "category" or is_named
        if any(draft.table.columns[header].values) and (is_valence or (question and is_named)):
            draft.roles.setdefault("valence", header)


def valence_columns(draft: Draft, coders: dict[str, str]) -> list[str]:
    """Return a column of valences for each coder, such as `Ana valence`, or none at all."""

    def whose(header: str, role: str) -> str:
        return " ".join(w for w in simple(header).split() if w not in headers.SYNONYMS[role])

    if not (draft.names.question and draft.names.question.has_valence):
        return []
    free = {whose(h, "valence"): h for h in draft.free if whose(h, "valence") != simple(h)}
    owners = [whose(header, "label") for header in coders.values()]
    return [free[owner] for owner in owners] if free.keys() >= set(owners) else []


def find_gold(draft: Draft, variable: str) -> None:
    """Find a final decision beside the annotators' columns. It names any variable of its own."""
    layout = draft.layout
    if (
        draft.need != "anything"
        or not layout.wide
        or "label" in draft.roles
        or layout.wide_valences
    ):
        return
    if any(header.startswith(export_columns.WIDE_PREFIX) for header in layout.wide.values()):
        return
    sure = [] if draft.options.wide else draft.sure_labels
    for header in (*filter(headers.is_gold, draft.free), *sure):
        if simple(variable) in simple(header) and draft.holds_labels(header):
            layout.gold = header
            draft.notice(f'"{header}" is read as gold; --metadata changes that.')
            return
