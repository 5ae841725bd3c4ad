"""How programs count characters, and which way of counting a file's selections fit."""

import itertools
import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from annotation.formats.refi.contents import Coding

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_MOST_CHECKED = 2_000


class Counting(NamedTuple):
    # Whether a character past U+FFFF, such as an emoji, counts 2.
    utf16: bool = False
    # Whether CRLF counts 1.
    short_breaks: bool = False
    # Whether the end is the last character, as the standard words it. No known program does so.
    inclusive: bool = False

    @classmethod
    def named(cls, name: str) -> "Counting":
        """Return the counting that a value of `--offsets` stands for."""
        return cls(name.startswith("utf16"), name.endswith("-lf"))

    @classmethod
    def of_program(cls, origin: str) -> "Counting":
        program = origin.lower()
        return cls("nvivo" in program, "atlas" in program or "qualcoder" in program)

    def in_words(self) -> str:
        unit = "UTF-16 units" if self.utf16 else "code points"
        last = ", and the end as the last character" * self.inclusive
        return f"{unit}, with a Windows line break as {1 if self.short_breaks else 2}{last}"


class PlainText(NamedTuple):
    """A text whose line breaks are all LF."""

    text: str
    # The places of those that were CRLF.
    long_breaks: Sequence[int] = ()

    @classmethod
    def of(cls, written: str) -> "PlainText":
        if "\r" not in written:
            return cls(written)
        breaks = [found.start() - n for n, found in enumerate(re.finditer("\r\n", written))]
        return cls(written.replace("\r\n", "\n").replace("\r", "\n"), breaks)

    @classmethod
    def for_export(cls, stored: str) -> "PlainText":
        """Programs drop a U+FEFF that starts a file and do not count it, so that is a space."""
        return cls.of(" " + stored[1:] if stored.startswith("\ufeff") else stored)


class Ruler:
    """Converts between code points of a plain text and the offsets of one way of counting."""

    def __init__(self, plain: PlainText, counting: Counting) -> None:
        wide = (found.start() for found in _ASTRAL.finditer(plain.text)) if counting.utf16 else ()
        # The characters that count 2: where each is in the text, and where its second half is.
        self._doubles = sorted([*wide, *(() if counting.short_breaks else plain.long_breaks)])
        self._halves = [place + n + 1 for n, place in enumerate(self._doubles)]
        self._inclusive = counting.inclusive

    def to_plain(self, start: int, end: int) -> tuple[int, int]:
        end += self._inclusive
        return start - bisect_left(self._halves, start), end - bisect_left(self._halves, end)

    def from_plain(self, start: int, end: int) -> tuple[int, int]:
        start, end = (place + bisect_left(self._doubles, place) for place in (start, end))
        return start, end - self._inclusive


class Fit(NamedTuple):
    """How one selection lies under one way of counting."""

    span: tuple[int, int]
    is_inside: bool
    # Whether its name quotes it.
    is_quoted: bool
    cuts_a_word: bool


class Verdict(NamedTuple):
    counting: Counting
    checked: int
    # Those that their name quotes or that cut no word.
    fitting: int


def check_counting(
    texts: Sequence[tuple[PlainText, Sequence[Coding]]], expected: Counting, *, is_fixed: bool
) -> Verdict:
    """Return the expected counting, unless the selections plainly fit another."""
    total = sum(bool(one.span) for _, codings in texts for one in codings)
    step, numbers = total // _MOST_CHECKED + 1, itertools.count()
    sample = [
        (plain, {(one.span, one.title) for one in chosen if one.span})
        for plain, codings in texts
        if (chosen := [one for one in codings if one.span and next(numbers) % step == 0])
    ]

    def fits_of(counting: Counting) -> list[Fit]:
        return [
            _fit(plain.text, ruler.to_plain(*span), title)
            for plain, selections in sample
            for ruler in [Ruler(plain, counting)]
            for span, title in selections
        ]

    best, fits = expected, fits_of(expected)
    others = [] if is_fixed else map(Counting._make, itertools.product((False, True), repeat=3))
    for other in sorted(others, key=lambda one: sum(map(bool.__ne__, one, expected))):
        if _is_better(theirs := fits_of(other), fits):
            best, fits = other, theirs
    fitting = sum(one.is_inside and (one.is_quoted or not one.cuts_a_word) for one in fits)
    return Verdict(best, len(fits), fitting)


def _fit(text: str, span: tuple[int, int], title: str) -> Fit:
    start, end = span
    if not 0 <= start <= end <= len(text):
        return Fit(span, False, False, True)
    # A long quotation is cut short in the name.
    name = "".join(title.removesuffix("…").removesuffix("...").split())
    quote = "".join(text[start : min(end, start + 2 * len(title) + 100)].split())
    is_quoted = quote.startswith(name) if title.endswith(("…", "...")) else quote == name
    cuts = any(0 < place < len(text) and text[place - 1 : place + 1].isalnum() for place in span)
    return Fit(span, True, bool(name) and is_quoted, cuts)


def _is_better(new: list[Fit], old: list[Fit]) -> bool:
    """Tell whether the new fit is plainly better. A few careless selections must not decide."""
    pairs = [(a, b) for a, b in zip(new, old, strict=True) if a.span != b.span]
    quoted_new, quoted_old = (sum(pair[n].is_quoted for pair in pairs) for n in (0, 1))
    cuts_new, cuts_old = (sum(pair[n].cuts_a_word for pair in pairs) for n in (0, 1))
    if quoted_new != quoted_old and 4 * max(quoted_new, quoted_old) >= len(pairs):
        return quoted_new > quoted_old
    is_outside = any(not b.is_inside for _, b in pairs) and not cuts_new
    least = 1 if is_outside else 3
    return 2 * cuts_old >= len(pairs) and cuts_old >= 3 * cuts_new + least
