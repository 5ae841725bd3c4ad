"""Offsets as a file counts them, brought to the code points of the text that is kept.

They count the text as the file has it. Where its quotes, or else the edges of its words, show that
another way of counting was used, that one is taken.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import combining, is_normalized, normalize

import numpy as np

from annotation.formats.files.column import Column, Ints, Mask
from annotation.formats.limits import MAX_CELL
from annotation.formats.passages.columns import is_in_word, offset
from annotation.formats.plain.rows import Rows
from annotation.words import counted

# They run in a browser, where an emoji counts as two. Newer Label Studio corrects for that.
_UTF16_TOOLS = ("Label Studio", "doccano")
_LEAD = re.compile(r"[\s\ufeff]*")
_INK = re.compile(r"[^\s\ufeff]")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
# Label Studio quotes a line break as a backslash and an n.
_UNQUOTED = re.compile(r"[\s\ufeff]+|\\[nr]")
_SAMPLE = 2_000
_NO_SPACE, _LONG_GAP = re.compile(r"\S"), 1_000
_LONGEST_LETTER = 8
# How many of the spaces before a text may have gone uncounted: none, all, or one that pads a cell.
_LEADS = (0, MAX_CELL, 1)
_HOW = "offsets count characters from 0, and the end is left out"


class Mover:
    """Moves passages from one text to another that differs from it only in white space.

    Examples
    --------
    >>> Mover(" one\\r\\ntwo", "one\\ntwo").move(6, 9)
    (4, 7)
    """

    def __init__(self, old: str, new: str) -> None:
        self._is_same = old == new
        self._old, self._new = (
            [] if self._is_same else [found.start() for found in _INK.finditer(text)]
            for text in (old, new)
        )

    def move(self, start: int, end: int) -> tuple[int, int]:
        """Return the new offsets. In a text that differs, they leave out spaces at the ends."""
        if self._is_same:
            return start, end
        first, after = bisect_left(self._old, start), bisect_left(self._old, end)
        return (self._new[first], self._new[after - 1] + 1) if first < after else (0, 0)


class Counting(NamedTuple):
    """One way to count a text's characters."""

    is_utf16: bool = False
    # What every line break is taken to be, or "" for what it is.
    line_break: str = ""
    # How many of the spaces before the text are left out, at most.
    skips_lead: int = 0
    # Whether a letter and the accent that follows it count as one, if Unicode has them as one.
    is_composed: bool = False

    def text(self, written: str) -> str:
        """Return the text that was counted."""
        if self.skips_lead:
            written = written[_LEAD.match(written, 0, self.skips_lead).end() :]  # type: ignore[union-attr]
        return re.sub(r"\r?\n", self.line_break, written) if self.line_break else written

    def points(self, text: str, start: int, end: int) -> tuple[int, int]:
        if self.is_utf16 and (pairs := _pairs(_composed(text) if self.is_composed else text)):
            # An offset inside a pair takes the whole character in.
            start, end = start - bisect_left(pairs, start), end - bisect_left(pairs, end - 1)
        if self.is_composed and (accents := _accents(text)):
            start, end = start + bisect_left(accents, start), end + bisect_left(accents, end)
        return start, end

    def differences(self, usual: "Counting") -> list[str]:
        found = {
            f"an emoji as {'two characters' if self.is_utf16 else 'one character'}": (
                self.is_utf16 != usual.is_utf16
            ),
            f"a line break as {counted(len(self.line_break), 'character')}": bool(self.line_break),
            "a text without the spaces that pad it": self.skips_lead,
            "a letter with its accent as one character": self.is_composed,
        }
        return [words for words, applies in found.items() if applies]


class Placed(NamedTuple):
    """Offsets into `texts`, for each of the rows that were asked for."""

    start: Ints
    end: Ints
    texts: Sequence[str]


def place(rows: Rows, chosen: Ints, written: Sequence[str], kept: Sequence[str] | None) -> Placed:
    """Check the chosen rows' offsets, and return them for the `kept` text of each item.

    `written` has each item's text as the file has it. With no `kept`, the text as counted is kept.
    """
    assert rows.start and rows.end
    start, end = (_numbers(rows, chosen, name) for name in ("start", "end"))
    for n in np.flatnonzero(start >= end)[:1].tolist():
        raise rows.error(chosen[n], f"{_name(start[n], end[n])} must end after it starts: {_HOW}.")
    item, usual = rows.item_index[chosen], Counting(is_utf16=rows.tool in _UTF16_TOOLS)
    is_odd = np.array([not rows.has_exact_offsets and _is_odd(t, usual) for t in written], bool)
    odd = np.flatnonzero(is_odd[item])[:_SAMPLE]
    sample = _passages(written, item[odd], start[odd], end[odd])
    countings = [counting := _likeliest(usual, sample)] * len(written)
    if _cuts(counting, sample):
        odd = np.flatnonzero(is_odd[item])
        for number, one in _exceptions(usual, counting, written, item[odd], start[odd], end[odd]):
            countings[number] = one
    if kept is None:
        kept = list(map(Counting.text, countings, written))
    is_moved = is_odd | np.array([a != b for a, b in zip(written, kept, strict=True)], bool)
    quotes = rows.quote or Column.repeat("", len(rows))
    is_slow = is_moved[item] | quotes.where(bool)[chosen]
    lengths = np.array(list(map(len, kept)), np.int64)[item]
    for n in np.flatnonzero(~is_slow & (end > lengths))[:1].tolist():
        raise rows.error(chosen[n], _past_the_end(start[n], end[n], lengths[n]))
    # Item by item, so that what is worked out for a text is at hand for all its passages.
    slow = np.flatnonzero(is_slow)[np.argsort(item[is_slow], kind="stable")]
    used, moved, mover = set(), [], lru_cache(4)(Mover)
    for row, number, first, after, quote in zip(
        *(one[slow].tolist() for one in (chosen, item, start, end)),
        quotes.cells(chosen[slow]),
        strict=True,
    ):
        counting = countings[number]
        own = _quoted_by(counting, written[number], first, after, quote) if quote else counting
        text = _counted_text(own or counting, written[number])
        points = (own or counting).points(text, first, after)
        if points[1] > len(text):
            raise rows.error(row, _past_the_end(first, after, len(text)))
        if own is None:
            said = f'is "{text[slice(*points)][:60]}", not "{quote[:60]}"'
            raise rows.error(row, f"{_name(first, after)} {said}: {_HOW}.")
        used.add(own)
        moved.append(mover(text, kept[number]).move(*points))
    if moved:
        start[slow], end[slow] = np.array(moved).T
    _tell_counting(rows, usual, used)
    placed = Placed(start, end, kept)
    if not rows.has_exact_offsets:
        _doubt_counting(rows, placed, chosen, is_odd)
    return placed


def _numbers(rows: Rows, chosen: Ints, name: str) -> Ints:
    column: Column = getattr(rows, name).take(chosen)
    numbers = list(map(offset, column.values))
    for cell, number in zip(column.values, numbers, strict=True):
        if number is None or number < 0:
            problem = f'"{name}" must be a whole number from 0, not "{cell[:40]}".'
            raise rows.error(
                chosen[column.first_row(cell)],
                problem if cell else f'it has a label for a passage, but no "{name}".',
            )
    return np.array(numbers, np.int64)[column.codes]


def _name(start: int, end: int) -> str:
    return f"the passage from {start} to {end}"


def _past_the_end(start: int, end: int, length: int) -> str:
    has = counted(int(length), "character")
    return f"{_name(start, end)} goes past the end of its text, which has {has}: {_HOW}."


def _is_odd(text: str, usual: Counting) -> bool:
    """Whether programs differ in how they count this text."""
    has_lead = text[:1].isspace() or text.startswith("\ufeff")
    has_pairs = usual.is_utf16 and bool(_pairs(text))
    return has_lead or has_pairs or "\r\n" in text or not is_normalized("NFC", text)


@lru_cache(16)
def _pairs(text: str) -> list[int]:
    """Return the UTF-16 offset of each character that takes two units."""
    found = [] if text.isascii() else _ASTRAL.finditer(text)
    return [one.start() + before for before, one in enumerate(found)]


@lru_cache(16)
def _composed(text: str) -> str:
    return normalize("NFC", text)


@lru_cache(16)
def _accents(text: str) -> list[int]:
    """Return, for each character that composing takes away, the composed offset of its letter."""
    found: list[int] = []
    letter, lost = 0, 0
    for place in range(1, 0 if is_normalized("NFC", text) else len(text)):
        # Korean syllables are composed of letters, not of accents.
        joined = normalize("NFC", text[max(letter, place - _LONGEST_LETTER) : place + 1])
        if not combining(text[place]) and len(joined) > 1 and joined[-1] == text[place]:
            letter, lost = place, 0
        elif place + 1 - letter - len(joined) > lost and place - letter < _LONGEST_LETTER:
            found.append(letter - len(found) + lost)
            lost += 1
    return found


@lru_cache(16)
def _counted_text(counting: Counting, written: str) -> str:
    return counting.text(written)


def _passages(texts: Sequence[str], item: Ints, *ends: Ints) -> list[tuple[str, int, int]]:
    return list(
        zip(map(texts.__getitem__, item.tolist()), *(e.tolist() for e in ends), strict=True)
    )


def _countings(units: Sequence[bool], line_breaks: Sequence[str]) -> list[Counting]:
    return [
        Counting(is_utf16, line_break, skips_lead, is_composed)
        for is_composed in (False, True)
        for skips_lead in _LEADS
        for line_break in line_breaks
        for is_utf16 in units
    ]


def _likeliest(usual: Counting, passages: list[tuple[str, int, int]]) -> Counting:
    """Return the usual counting, unless another cuts under half as many words in two.

    None of these makes a text longer, so none can hide an offset that is past its end.
    """
    if not (as_usual := _cuts(usual, passages)):
        return usual
    cuts = {one: _cuts(one, passages) for one in _guesses(usual)}
    best = min(cuts, key=cuts.__getitem__)
    return best if cuts[best] * 2 < as_usual else usual


def _guesses(usual: Counting) -> list[Counting]:
    return _countings((True, False) if usual.is_utf16 else (False,), ("", "\n"))


def _exceptions(
    usual: Counting, likely: Counting, written: Sequence[str], item: Ints, start: Ints, end: Ints
) -> list[tuple[int, Counting]]:
    """Return the texts whose words the file's counting cuts, each with a counting that cuts none.

    There are none unless most such texts have one. In a file of parts of words, some fit by chance.
    """
    by_text = defaultdict(list)
    for number, passage in zip(item.tolist(), _passages(written, item, start, end), strict=True):
        by_text[number].append(passage)
    # A stray space alone is no reason to count otherwise.
    misfits = {n: own for n, own in by_text.items() if any(_cuts(likely, [p]) > 1 for p in own)}
    found, guesses = [], _guesses(usual)
    for number, own in misfits.items():
        fitting = (one for one in guesses if not any(_cuts(one, [p]) for p in own))
        if counting := next(fitting, None):
            found.append((number, counting))
    return found if len(found) * 2 > len(misfits) else []


def _cuts(counting: Counting, passages: list[tuple[str, int, int]]) -> int:
    """Count the ends of passages that lie inside a word, outside the text or beside a space."""
    count = 0
    for written, *given in passages:
        text = _counted_text(counting, written)
        start, end = counting.points(text, *given)
        if end > len(text):
            count += 4
        else:
            count += 2 * (is_in_word(text, start) + is_in_word(text, end))
            count += text[start : start + 1].isspace() + text[end - 1 : end].isspace()
    return count


def _quoted_by(likely: Counting, written: str, start: int, end: int, quote: str) -> Counting | None:
    """Return the way of counting under which these offsets give the quote."""
    text = _counted_text(likely, written)
    if text[slice(*likely.points(text, start, end))] == quote:
        return likely
    wanted = _UNQUOTED.sub("", quote)
    for one in (likely, *_countings((likely.is_utf16, not likely.is_utf16), ("", "\n", "\r\n"))):
        text = _counted_text(one, written)
        first, after = one.points(text, start, end)
        if after <= len(text) and _UNQUOTED.sub("", text[first:after]) == wanted:
            return one
    return None


def _tell_counting(rows: Rows, usual: Counting, used: set[Counting]) -> None:
    if found := sorted({words for one in used for words in one.differences(usual)}):
        rows.notices.append(
            f"The offsets in {rows.name} fit the words only if they count {', and '.join(found)}, "
            "and are read so."
        )


def _doubt_counting(rows: Rows, placed: Placed, chosen: Ints, is_odd: Mask) -> None:
    """Give notice of passages that cut words, where no quote vouches for them."""
    item = rows.item_index[chosen]
    is_open = ~rows.quote.where(bool)[chosen] if rows.quote else np.ones(len(chosen), bool)

    def cut(among: Mask) -> list[int]:
        sample = np.flatnonzero(among)[:_SAMPLE]
        passages = _passages(placed.texts, item[sample], placed.start[sample], placed.end[sample])
        return [
            row
            for row, (text, start, end) in zip(chosen[sample].tolist(), passages, strict=True)
            if is_in_word(text, start) or is_in_word(text, end)
        ]

    has_wide = np.array(
        [bool(_pairs(t)) or not is_normalized("NFD", t) for t in placed.texts], bool
    )
    if len(cut(is_open)) * 2 > min(is_open.sum(), _SAMPLE) > 4:
        rows.notices.append(
            f"Most passages in {rows.name} start or end inside a word: check that its {_HOW}."
        )
    elif found := cut(is_open & (is_odd | has_wide)[item]):
        rows.notices.append(
            f"{rows.name}, row {rows.lines[found[0]]}: the passage cuts a word, in a text whose "
            "leading spaces, line breaks, emoji or accents programs count differently. Check it."
        )


def has_words(text: str, start: int, end: int) -> bool:
    """Whether a passage holds more than spaces. It is not copied, since it may be very long."""
    stop = min(end, start + _LONG_GAP)
    if (found := _NO_SPACE.search(text, start, stop)) or stop == end:
        return bool(found)
    ends = _ends_of_long_gaps(text)
    return ends[bisect_right(ends, start)] < end


@lru_cache(maxsize=4)
def _ends_of_long_gaps(text: str) -> list[int]:
    return [gap.end() for gap in re.finditer(rf"(?<!\s)\s{{{_LONG_GAP},}}", text)]
