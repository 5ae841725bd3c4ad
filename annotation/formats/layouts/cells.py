"""What single cells mean: numbers as Excel saves them, yes and no, and label names."""

import re
from collections.abc import Iterable
from functools import lru_cache

from annotation.codebook import CANNOT_TELL_NAME, NONE_APPLIES, SEPARATOR, Question, fold
from annotation.errors import InputError
from annotation.formats.files.column import Column
from annotation.formats.passages.lists import is_list_cell

YES = frozenset({"1", "yes", "y", "true", "x", "✓", "✔", "ja", "wahr", "vrai", "waar"})
NO = frozenset({"0", "no", "n", "false", "nein", "nee", "falsch", "faux", "onwaar"})
# What programs write for a gap, and nobody chooses as a label.
ERRORS = frozenset(
    {"nan", "<na>", "#n/a", "#div/0!", "#ref!", "#value!", "#name?", "#num!", "#null!"}
)
# Not coded when the other labels are numbers, or when the codebook has no such label.
NOT_AVAILABLE = ERRORS | {"na", "n/a", "null", ".", "-"}
_NUMBER = re.compile(r"[-−+]?\d+(?:[.,]\d+)?")
_ZERO_DECIMALS = re.compile(r"([-−+]?\d+)[.,]00?")
_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?[eE][-+]\d\d")
_GROUPED = re.compile(
    r"-?[1-9]\d{0,2}(?P<mark>[.,' \xa0\u202f])\d{3}(?:(?P=mark)\d{3})*"
    r"(?P<decimals>(?!(?P=mark))[.,]\d+)?"
)
# A number whose last mark cannot be one between thousands.
_DECIMALS = re.compile(r"-?(?:\d+|\d[\d.,' \xa0\u202f]+\d{3})([.,])(?:\d\d?|\d{4,})")
_WIDE_DIGITS = str.maketrans("０１２３４５６７８９．－−", "0123456789.--")
_AROUND_A_NAME = " \"'“”„‘’\u200b\u200e\u200f\u2060\ufeff"


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(plain_number(cell)))


def has_lost_digits(cell: str) -> bool:
    """Whether it is a long id as Excel shows and saves it: 1.23457E+17."""
    return bool(_EXPONENT.fullmatch(cell)) and int(cell[-3:]) > 10


def plain_number(cell: str) -> str:
    """Return `1.0` and `1,0` as 1, `2,5` as 2.5, and other text as it is."""
    if not cell.isascii() and _NUMBER.fullmatch(narrow := cell.translate(_WIDE_DIGITS)):
        cell = narrow
    if _EXPONENT.fullmatch(cell):
        return f"{float(cell.replace(',', '.')):.15g}"
    if match := _ZERO_DECIMALS.fullmatch(cell):
        return match[1]
    return cell.replace(",", ".") if re.fullmatch(r"-?\d+,\d\d?", cell) else cell


def without_thousands(column: Column) -> Column:
    """Return a column of numbers with `1 200` as 1200, and `1.200` too if another is `2,5`.

    A mark that no other cell explains is left as it is.
    """
    grouped = [found for cell in column.values if (found := _GROUPED.fullmatch(cell))]
    if not grouped:
        return column
    decimal_marks = {found[1] for cell in column.values if (found := _DECIMALS.fullmatch(cell))}
    plain = {
        found[0]: found[0].replace(mark, "")
        for found in grouped
        if (mark := found["mark"]) not in decimal_marks
        if mark not in ".," or decimal_marks or found["decimals"] or found[0].count(mark) > 1
    }
    return column.map(lambda cell: plain.get(cell, cell))


def plain_ids(column: Column) -> Column:
    """Whole numbers without the `.0` that a program gave them. `1.0` beside `1.1` is kept."""
    joined = "\n".join(column.values)
    is_marked = not joined.isascii() or any(mark in joined for mark in (".0", ",0", "E+"))
    if is_marked and all(
        plain_number(value).lstrip("-").isdigit() and not has_lost_digits(value)
        for value in column.filled
    ):
        return column.map(plain_number)
    return column


def yes_or_no(cell: str) -> bool | None:
    word = plain_number(cell).casefold()
    return True if word in YES else False if word in NO else None


def is_yes_no(column: Column, missing: Iterable[str] = ()) -> bool:
    values = set(column.filled) - set(missing) if len(column.values) < 20 else {"many"}
    return all(yes_or_no(v) is not None or v.casefold() in NOT_AVAILABLE for v in values)


def split_labels(cell: str) -> list[str]:
    return [name for part in cell.split(SEPARATOR) if (name := part.strip())]


def loose(name: str) -> str:
    """A name without quotes, invisible marks or a full stop around it, and with plain spaces."""
    bare = name.strip(_AROUND_A_NAME).rstrip(".,;").rstrip(_AROUND_A_NAME)
    return bare.replace("_", " ").replace("’", "'") or name


def listed_names(cell: str) -> list[str]:
    """The parts of `Wealth, Power` or `['Wealth', 'Power']`, which may as well be one name."""
    parts = re.split(r"[,;#\n]", _inside_list(cell))
    return [name for part in parts if (name := part.strip(" '\""))]


def is_list(cell: str) -> bool:
    """Whether it is written as Python, JSON or R write a list or a set."""
    return _inside_list(cell) != cell


def _inside_list(cell: str) -> str:
    inside = re.fullmatch(r"""\[(.*)\]|\{(.*)\}|c\((.*)\)|\((['"].*)\)""", cell, re.DOTALL)
    return inside[inside.lastindex or 0] if inside else cell


class LabelNames:
    """Brings the ways in which people write an answer to names that a codebook can look up."""

    def __init__(self, question: Question | None, renames: Iterable[str] = ()) -> None:
        """Each of `renames` is `OLD=NEW`, and an empty NEW means not coded."""
        pairs = (rename.rpartition("=") for rename in renames)
        self.renames = {fold(plain_number(old.strip())): new.strip() for old, _, new in pairs}
        if "" in self.renames:
            raise InputError("--map takes OLD=NEW, such as pos=Positive.", field="map")
        self.question = question
        self.knows = lru_cache(maxsize=None)(self._knows)

    def _knows(self, name: str) -> bool:
        return self.question is not None and self.question.has(name)

    def tidy(self, cell: str) -> str:
        if self.question and self.question.kind in ("number", "text"):
            return plain_number(cell) if self.question.kind == "number" else cell
        names = [name for part in split_labels(cell) for name in self._names(part)]
        return SEPARATOR.join(names)

    def is_answer(self, cell: str) -> bool:
        if self.question and self.question.kind == "passages" and cell.startswith("["):
            return cell == "[]" or is_list_cell(cell)
        if self.question and self.question.kind in ("number", "text"):
            return self.question.kind == "text" or is_number(cell) or fold(cell) == CANNOT_TELL_NAME
        names = split_labels(self.tidy(cell[:2000]))
        return bool(names) and all(self.knows(n) or fold(n) == NONE_APPLIES for n in names)

    def _names(self, text: str) -> list[str]:
        if self.renames and (new := self.renames.get(fold(plain_number(text)))) is not None:
            return split_labels(new)
        if self.knows(text):
            return [text]
        if self.question is None or self.knows(plain_number(text)):
            return [plain_number(text)]
        if text == "[]":
            return [NONE_APPLIES]
        for parts in ([text], listed_names(text)):
            names = [part if self.knows(part) else loose(part) for part in parts]
            if names and all(map(self.knows, names)):
                return names
        # The category of a label without valence, with the Neutral that a sheet demanded.
        category, _, valence = text.rpartition(" - ")
        return [category if fold(valence) == "neutral" and self.knows(category) else text]
