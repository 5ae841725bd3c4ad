"""Split well-formed CSV with NumPy, so that Python sees each distinct cell and not every cell."""

from collections.abc import Iterable

import numpy as np

from annotation.formats import limits
from annotation.formats.files.column import Column, Ints, numbering

_QUOTE, _NEWLINE, _RETURN = b'"\n\r'
# Cells are compared 8 bytes at a time. Longer ones than this are texts, which seldom repeat.
_LONGEST_COMPARED = 96
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], "<u8")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class IrregularError(Exception):
    """The text has ragged rows or stray quotes, which `csv` reads or names."""


def split_columns(
    name: str, pieces: Iterable[str], separator: str, skipped: int, width: int
) -> list[Column]:
    """Return the columns of the rows after the first `skipped`. Each piece ends with a line."""
    columns, rows = [_Cells() for _ in range(width)], 0
    unfinished, has_ended = b"", False
    for piece in pieces:
        lines = unfinished + piece.encode()
        data = np.frombuffer(lines + b"\n" + bytes(_LONGEST_COMPARED + 8), np.uint8)
        ends = _cell_ends(lines, data, ord(separator))
        row_ends = np.flatnonzero(data[ends] == _NEWLINE)
        bounds = np.append(0, ends[: row_ends[-1] + 1 if row_ends.size else 0] + 1)
        unfinished = lines[bounds[-1] :]
        if row_ends.size < skipped or len(unfinished) > limits.MEGABYTE:
            raise IrregularError
        # Empty lines may only close the file.
        starts = np.append(0, bounds[row_ends + 1])
        filled = np.searchsorted(starts, len(lines.rstrip(b"\r\n")))
        lengths = np.diff(row_ends, prepend=-1)[skipped:filled]
        if (has_ended and filled) or (lengths != width).any():
            raise IrregularError
        limits.check_shape(name, rows := rows + lengths.size, width)
        bounds = bounds[row_ends[skipped - 1] + 1 if skipped else 0 :][: lengths.size * width + 1]
        for n, column in enumerate(columns):
            column.add(lines, data, bounds[n:-1:width], bounds[n + 1 :: width] - 1)
        skipped, has_ended = 0, bool(filled < row_ends.size)
    if unfinished:
        raise IrregularError
    return [column.finish() for column in columns]


def _cell_ends(lines: bytes, data: Ints, separator: int) -> Ints:
    """Return the places of the separators and line breaks that are outside quotes."""
    text = data[: len(lines) + (not lines.endswith(b"\n"))]
    is_mark = text == _NEWLINE
    for mark in filter(lines.__contains__, (separator, _QUOTE, _RETURN)):
        is_mark |= text == mark
    marks = np.flatnonzero(is_mark)
    kinds = text[marks]
    if (is_quote := kinds == _QUOTE).any():
        quotes = marks[is_quote]
        before, after = data[quotes[::2] - 1], data[quotes[1::2] + 1]
        borders = np.isin(np.arange(256), [0, separator, _QUOTE, _NEWLINE, _RETURN])
        if not (borders[before].all() and borders[after].all()):
            raise IrregularError
        outside = np.flatnonzero(~(is_quote | np.logical_xor.accumulate(is_quote)))
        marks, kinds = marks[outside], kinds[outside]
    if (is_return := kinds == _RETURN).any():
        if (data[marks[is_return] + 1] != _NEWLINE).any():
            raise IrregularError
        return marks[~is_return]
    return marks


class _Cells:
    """One column as it is read. Until it has a long cell, its cells stay words of 8 bytes."""

    def __init__(self) -> None:
        # For each piece: its distinct cells, and which of them each row has.
        self.waiting: list[tuple[Ints, Ints]] = []
        self.numbers, self.codes = numbering(), list[Ints]()

    def add(self, lines: bytes, data: Ints, start: Ints, end: Ints) -> None:
        if _RETURN in lines:
            end = end - (data[end - 1] == _RETURN)
        if _QUOTE in lines:
            is_quoted = data[start] == _QUOTE
            start, end = start + is_quoted, end - is_quoted
        if not self.codes and (end - start).max(initial=0) <= _LONGEST_COMPARED:
            self.waiting.append(_distinct(_words(data, start, end - start)))
            return
        if self.waiting:
            earlier = self.finish()
            self.codes, self.waiting = [self._number(earlier.values)[earlier.codes]], []
        cells = (lines[a:b] + b"\0" for a, b in zip(start.tolist(), end.tolist(), strict=True))
        self.codes.append(self._number(_decoded(b"".join(cells))))

    def _number(self, cells: list[str]) -> Ints:
        return np.fromiter(map(self.numbers.__getitem__, cells), np.int32, len(cells))

    def finish(self) -> Column:
        if self.codes:
            return Column(list(self.numbers), np.concatenate(self.codes))
        count = max(words.shape[1] for words, _ in self.waiting)
        padded = [np.pad(words, [(0, 0), (0, count - words.shape[1])]) for words, _ in self.waiting]
        words, code = _distinct(np.concatenate(padded))
        parts = np.split(code, np.cumsum([len(one) for one in padded]))
        codes = [part.take(own) for part, (_, own) in zip(parts, self.waiting, strict=False)]
        letters = np.pad(words.view(np.uint8), [(0, 0), (0, 1)])
        is_kept = letters != 0
        is_kept[:, -1] = True
        return Column(_decoded(letters[is_kept].tobytes()), np.concatenate(codes))


def _decoded(cells: bytes) -> list[str]:
    """Return the text of cells that each end in a NUL."""
    texts = cells.replace(b'""', b'"').decode().split("\0")
    del texts[-1]
    return texts


def _words(data: Ints, start: Ints, length: Ints) -> Ints:
    """Return a row of words for each cell, filled up with NUL, which no file holds."""
    count = -(-int(length.max(initial=1)) // 8)
    from_each_byte = np.ndarray(data.size - 8 * count, f"V{8 * count}", data, strides=(1,))
    words = from_each_byte[start].view("<u8").reshape(-1, count)
    kept = np.clip(np.arange(8 * count + 1)[:, None] - 8 * np.arange(count), 0, 8)
    words &= _FIRST_BYTES[kept].take(length, axis=0)
    return words


def _distinct(words: Ints) -> tuple[Ints, Ints]:
    """Return the distinct rows in order of appearance, and which of them each row is."""
    like = _first_alike(words)
    first = np.flatnonzero(like == np.arange(like.size))
    code = np.empty(like.size, np.int32)
    code[first] = np.arange(first.size)
    return words.take(first, axis=0), code.take(like)


def _first_alike(words: Ints) -> Ints:
    """For each row of words, return the first row that is equal to it."""
    rows, bits = np.arange(len(words)), len(words).bit_length() + 1
    hashes = np.zeros(rows.size, np.uint64)
    for word in words.T:
        hashes ^= hashes >> np.uint64(32)
        hashes += word
        hashes *= _MIXER
    slot = (hashes >> np.uint64(64 - bits)).view(np.int64)
    first = np.full(1 << bits, rows.size)
    np.minimum.at(first, slot, rows)
    like = first.take(slot)
    # Rows that only share a slot are sorted out among themselves.
    differing = np.flatnonzero(words != words.take(like, axis=0)) // words.shape[1]
    if differing.size:
        others = differing[np.diff(differing, prepend=-1) > 0]
        like[others] = others[_first_alike(words[others] * _MIXER)]
    return like
