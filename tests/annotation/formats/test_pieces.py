"""A large file is read a piece at a time, with the same result wherever the pieces end."""

import csv as csv_module
import io
import json
import random
import tracemalloc

import numpy as np
import pytest

from annotation.errors import InputError
from annotation.formats import Column, Source, read_rows
from annotation.formats.files import delimited, source
from annotation.formats.files.cell_bytes import IrregularError, split_columns
from annotation.formats.files.json_values import read_values
from tests.annotation.formats.files import csv

CELLS = [
    "",
    "a",
    "b",
    "é",
    "eight by",
    "eight byt",
    'a "b"',
    '""',
    "c,d",
    "e\r\nf",
    " g",
    "😀" * 30,
]


def in_pieces(text, size):
    file = io.StringIO(text, newline="")
    return iter(lambda: file.read(size) + file.readline(), "")


@pytest.mark.parametrize("quoting", [csv_module.QUOTE_MINIMAL, csv_module.QUOTE_ALL])
def test_columns_are_split_as_they_were_written(quoting):
    draw = random.Random(0)
    for _ in range(25):
        cells = draw.sample(CELLS, 5) + [str(n) for n in range(draw.choice([0, 50]))]
        rows, file = [draw.choices(cells, k=3) for _ in range(40)], io.StringIO()
        ending = draw.choice(["\n", "\r\n"])
        writer = csv_module.writer(file, quoting=quoting, lineterminator=ending)
        writer.writerows([["A title"], [], *rows])
        text = file.getvalue().removesuffix(ending) + ending * draw.randrange(3)
        columns = split_columns("a", in_pieces(text, draw.choice([100, 10_000])), ",", 2, 3)
        for column, written in zip(columns, zip(*rows, strict=True), strict=True):
            assert column.cells() == list(written)
            assert column.values == list(dict.fromkeys(written))


@pytest.mark.parametrize(
    "row", ['a"b,c', ' "a",b', '"a"b,c', '"a,b', "a", "a,b,c", "", "a\rb,c", "a\nb,c,d"]
)
def test_irregular_rows_are_left_to_the_csv_module(row):
    for size in (1, 100):
        with pytest.raises(IrregularError):
            split_columns("a", in_pieces(f"1,2\n{row}\n3,4\n", size), ",", 0, 2)


def test_what_comes_late_in_a_file_still_counts(monkeypatch):
    monkeypatch.setattr(source, "_PIECE", 400)
    monkeypatch.setattr(delimited, "_SAMPLE", 300)
    top = "item,text\n" + "".join(f'{n},"One,\n ""two"" "\n' for n in range(200))
    late = read_rows(csv(top + "x,Ein schöner Tag für größere Übungen", encoding="cp1252"))
    assert late.text.values == ['One,\n "two"', "Ein schöner Tag für größere Übungen"]
    assert read_rows(csv(top + 'x, "Three, four"')).text.values[1:] == ["Three, four"]
    with pytest.raises(InputError, match="line 402 holds a NUL"):
        read_rows(csv(top + "x,\0"))


@pytest.mark.parametrize("size", [1, 7, 1_000])
def test_json_is_read_whole_and_its_lines_are_counted(size):
    def read(text):
        return read_values("a", (text[n : n + size] for n in range(0, len(text), size)))

    values = [{"text": 'a\n"b"', "n": [1.5e10, None]}, -12.25, "c", [], True]
    assert read(json.dumps(values, indent=1)) == [(1, values)]
    lines = "\n\n".join(map(json.dumps, values))
    assert read(lines) == list(zip([1, 3, 5, 7, 9], values, strict=True))
    for broken in ("[1,\n2\n3]", "[1,\n2,\n]", '{}\n{}\n{"a":', "[\n1\n"):
        with pytest.raises(InputError, match="line 3 is not valid JSON"):
            read(broken)


def test_tidied_cells_can_be_had_back_as_written():
    written = ["a", " a", "a\xa0\n", "", " ", "a\r\nb", "\ta\rb\r", "a\r\nb\nc", "a\nb\r\n", " a"]
    column = Column.concat([Column.of(written).tidied(), Column.of(["z"])])
    assert column.values == ["a", "", "a\nb", "a\nb\nc", "z"]
    backwards = column.take(np.arange(len(column))[::-1])
    assert list(backwards.written_cells(np.arange(len(column)))) == ["z", *written[::-1]]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_texts_that_need_tidying_are_held_once(suffix, monkeypatch):
    monkeypatch.setattr(source, "_PIECE", 10_000)
    texts = [f" It's text {n}.{' A line.' * 5}\r\n" * 200 for n in range(400)]
    lines = [f'"{text}"' if suffix == "csv" else json.dumps(text) for text in texts]
    file = Source(f"a.{suffix}", "\n".join(["text"] * (suffix == "csv") + lines).encode())
    tracemalloc.start()
    try:
        rows, peak = read_rows(file), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert list(rows.text.written_cells(rows.item_rows)) == texts
    assert peak < 1.7 * sum(map(len, texts))
