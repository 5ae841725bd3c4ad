"""What researchers write in one cell of a codebook: a kind, a list of codes, or a condition."""

import re
from collections.abc import Sequence

from annotation.codebook import Question, fold
from annotation.codebook.groups import label_groups
from annotation.errors import InputError
from annotation.formats.codebook_sheets.labels import Spec
from annotation.formats.layouts import cells

_KIND_WORDS = {
    "one": "labels label single one nominal categorical category choice radio dropdown tree",
    "several": "multiple multi several many all any set checkbox checkboxes multilabel multiselect",
    "binary": "binary boolean bool dichotomous dummy yes yesno",
    "ordinal": "ordinal ordered likert rating",
    "scale": "scale",
    "interval": "interval",
    "ratio": "ratio",
    "number": "number numeric numerical integer int float decimal count continuous metric",
    "text": "text string free open note comment",
    "passages": "passage passages span spans highlight highlights",
}
_CODE = r"[-−]?\d+(?:\.\d+)?"
_CODED = re.compile(rf"(?:\(({_CODE})\)|({_CODE}) ?(?:[=:)]|[.,] | [-–] ))\s*(\S.*)", re.DOTALL)
_BEFORE_A_CODE = re.compile(rf",\s*(?={_CODE} ?[=:])")
_OPENING = r"(?:(?:ask|asked|code|coded|only|show|if|when)\s+)*"
_OR = re.compile(r",|\sor\s", re.IGNORECASE)
_EQUALS = r"(?:\s*(?:==?|:)|\s+(?:is|in|has|includes)\s(?!not\b))\s*"


def read_kind(typed: str, *, has_labels: bool) -> Spec:
    """Return the settings that words such as "select all that apply" or "Likert" stand for."""
    words = set(re.findall(r"[a-z]+", typed.lower()))
    said = {kind for kind, known in _KIND_WORDS.items() if not words.isdisjoint(known.split())}
    if typed and not said:
        raise InputError(
            f'"{typed[:60]}" is no kind of question: write one label, several, ordinal, interval, '
            "ratio, number, text or passages."
        )
    if "passages" in said:
        return {"kind": "passages"}
    if words >= {"multiple", "choice"} and not words & {"one", "single", "all", "several", "any"}:
        raise InputError('"multiple choice" can mean two things: write "one label" or "several".')
    scale = next((scale for scale in ("ordinal", "interval", "ratio") if scale in said), "")
    if "several" in said and not words & {"one", "single"}:
        return {"multiple": True}
    if "text" in said and not (has_labels and words == {"string"}):
        return {"kind": "text"}
    # SPSS calls every coded variable numeric, and a measured one a scale.
    if not has_labels and ("number" in said or scale in ("interval", "ratio")):
        scale = scale or ("nominal" if "nominal" in words else "interval")
        return {"kind": "number", "scale": scale}
    scale = scale or ("ordinal" if said - {"number"} == {"scale"} else "nominal")
    yes_or_no = {"labels": ["Yes", "No"]} if "binary" in said else {}
    return {"multiple": False, "scale": scale} | yes_or_no


def split_entries(cell: str, *, is_list: bool) -> list[dict[str, str]]:
    """Return the labels of a cell such as `1 = Yes; 2 = No`, each with its code if it has one.

    Unless the column is one of lists, a cell is split only at `|` or between coded labels.
    """
    parts = [p.strip() for part in re.split(r"[;|\n]", cell) for p in _BEFORE_A_CODE.split(part)]
    parts = list(filter(None, parts))
    if not is_list and not all(map(_CODED.fullmatch, parts)):
        parts = cells.split_labels(cell)
    entries = []
    for part in parts:
        coded = _CODED.fullmatch(part)
        # "18 - 24" and "1:1" are names.
        if coded and not (coded[3][0].isdigit() and "=" not in part):
            entries.append({"name": coded[3], "value": coded[1] or coded[2]})
        else:
            entries.append({"name": part})
    return entries


def read_condition(typed: str, earlier: Sequence[Question]) -> dict[str, list[str]]:
    """Return `ask_if` for a cell such as `relevant = Yes and topic is Health or Work`."""
    if fold(typed) in ("always", "all", "none", "no"):
        return {}
    by_name = {question.name.lower(): question for question in earlier}
    names = "|".join(map(re.escape, sorted(by_name, key=len, reverse=True))) or "(?!)"
    clause = re.compile(rf"{_OPENING}[{{\[]?({names})\]?{_EQUALS}(.+)", re.IGNORECASE)
    between = rf"\s*(?:\n|[;,&]+|\sand\s)\s*(?=\[?(?:{names})\]?{_EQUALS})"
    found: dict[str, list[str]] = {}
    for part in re.split(between, typed, flags=re.IGNORECASE):
        match = clause.fullmatch(part.strip())
        if (
            not match
            or match[1].lower() not in by_name
            or match[1].lower() in map(str.lower, found)
        ):
            raise InputError(
                f'"{typed[:80]}" is no condition on earlier questions: write one as '
                '"relevant = Yes", with "or" between labels and "and" between questions.'
            )
        question = by_name[match[1].lower()]
        found[question.name] = _split_labels(match[2], question)
    return found


def _split_labels(typed: str, question: Question) -> list[str]:
    def is_known(name: str) -> bool:
        return question.has(name) or name in label_groups(question)

    names = []
    for whole in cells.split_labels(typed):
        bare = cells.loose(whole.strip("[]{}"))
        parts = [one for one in (whole, bare) if is_known(one)][:1] or re.split(_OR, bare)
        names += [one if is_known(one) else cells.plain_number(cells.loose(one)) for one in parts]
    return names
