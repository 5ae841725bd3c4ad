import csv as csv_module
import datetime
import io

import pytest
import xlwt
from hypothesis import example, given
from hypothesis import strategies as st

from annotation.errors import ChoiceError, InputError
from annotation.formats import ReadOptions, Source, limits, read_rows
from annotation.formats.files.formulas import csv_text, escape, unescape
from annotation.formats.plain.dates import read_dates
from tests.annotation.formats.files import answers, csv, jsonl, texts, workbook, zipped

CLEAN = "item,annotator,label\n007,José,1\n007,Zoë,2\n8,José,10\n"
EXPECTED = {("007", "José"): "1", ("007", "Zoë"): "2", ("8", "José"): "10"}
ROWS = [["item", "annotator", "label"], ["007", "José", 1], ["007", "Zoë", 2], [8, "José", 10]]


def ods(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, r))}</table:table-row>" for r in rows
    )
    content = (
        "<office:document-content><office:body><office:spreadsheet>"
        f'<table:table table:name="A">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    files = {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    return zipped(files, "book.ods")


def xls(rows):
    book, saved = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Coding")
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(saved)
    return Source("book.xls", saved.getvalue())


SAVED = {
    "clean": csv(CLEAN),
    "semicolons": csv(CLEAN.replace(",", ";")),
    "separator hint": csv("sep=;\n" + CLEAN.replace(",", ";")),
    "byte-order mark": csv(CLEAN, encoding="utf-8-sig"),
    "Unicode text": csv(CLEAN.replace(",", "\t"), "file.txt", "utf-16"),
    "Windows-1252": csv(CLEAN, encoding="cp1252"),
    "CRLF": csv(CLEAN.replace("\n", "\r\n")),
    "title": csv("Pilot round, March\n\n" + CLEAN),
    "padded title": csv("Pilot round,,\n,,\n" + CLEAN),
    "blank rows": csv(CLEAN.replace("\n", "\n,,\n\n")),
    "repeated header": csv(CLEAN + "item,annotator,label\n"),
    "decimals": csv(CLEAN.replace(",1\n", ",1.0\n").replace("\n8,", "\n8.0,")),
    "exponents": csv(CLEAN.replace(",10\n", ",1E+01\n")),
    "full-width digits": csv(CLEAN.replace(",10\n", ",１０\n")),
    "totals": csv(CLEAN + "Total,,13\n"),
    "code fence": csv(f"```csv\n{CLEAN}```\n"),
    "JSON by column": jsonl({name: column for name, *column in zip(*ROWS, strict=True)}),
    "synonyms": csv(CLEAN.replace("item,annotator,label", "Item_ID, Coder ,CODE")),
    "xlsx": workbook(Coding=[["Pilot"], [], *ROWS], Empty=[]),
    "a sheet of notes": workbook(Notes=[["About this study"]], Coding=ROWS),
    "merged cells": workbook(merge="A2:A3", Coding=[*ROWS[:2], [None, "Zoë", 2], ROWS[3]]),
    "ods": ods(ROWS),
    "xls": xls(ROWS),
    "JSON Lines": jsonl(*(dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:])),
    "JSON": jsonl({"rows": [dict(zip(ROWS[0], r, strict=True)) for r in ROWS[1:]]}, name="a.json"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(how):
    assert answers(SAVED[how]) == EXPECTED


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Très bien à Paris – “déjà” vu, señor", "cp1252"),
        ("Größe für Müller", "cp1252"),
        ("Правительство объявило о новых мерах поддержки", "cp1251"),
        ("政府は新しい支援策を発表しました", "cp932"),
        ("<script>😀 مرحبا 你好", "utf-8"),
    ],
)
def test_text_keeps_its_letters(text, encoding):
    assert texts(csv(f'id,text\n1,"{text}"\n', encoding=encoding)) == [text]


@pytest.mark.parametrize("middle", ["", "\r\n", "short\n", ",,\n", '"q",a,b\n'])
def test_a_long_file_reads_alike_with_and_without_quotes(middle):
    lines = [f"{n}, ana,label {n % 7}\r\n" for n in range(8_000)]
    body = "".join([*lines[:6_000], middle, *lines[6_000:]])
    plain, quoted = (read_rows(csv(f"Title\n{id},coder,label\n{body}")) for id in ("id", '"id"'))
    assert plain.lines.tolist() == quoted.lines.tolist()
    for role in ("item", "annotator", "label"):
        assert getattr(plain, role).cells() == getattr(quoted, role).cells()


def test_a_file_without_a_header_can_be_said_to_have_none():
    assert texts(csv("One,a\nTwo,b"), no_header=True, text="column 1") == ["One", "Two"]


def test_the_encoding_can_be_given():
    assert texts(csv("text\nŁódź\n", encoding="cp1250"), encoding="cp1250") == ["Łódź"]


@pytest.mark.parametrize("saved_as", ["utf-16-le", "utf-16", "utf-16-be"])
def test_utf_16_can_be_given_with_or_without_a_byte_order_mark(saved_as):
    mark = "\ufeff" * (saved_as == "utf-16-be")
    assert texts(csv(f"{mark}text\nŁódź\n", encoding=saved_as), encoding="UTF-16") == ["Łódź"]


def test_a_lone_text_column_keeps_its_commas():
    assert texts(csv("text\nOne, two; three\nFour\n")) == ["One, two; three", "Four"]


def test_a_quote_in_unquoted_tsv_is_text():
    assert texts(csv('id\ttext\n1\t"No" he said\n2\tYes\n', "a.tsv")) == ['"No" he said', "Yes"]


@given(st.text("'=+-@1.a \t;|\n\""))
def test_escaping_has_an_exact_inverse(text):
    assert unescape(escape(text)) == text
    assert not escape(text).startswith(("=", "+", "@"))


@pytest.mark.parametrize("separator", ",;\t|")
@given(st.lists(st.text("'=+@\",;|\t\r\n a"), min_size=1, max_size=3))
@example(["1", "nice;=1+1;", 'a;"=1+1"', "a\n@SUM(A1)", "a\t+1|=2"])
@example(["-1", "5+A1"])
def test_no_cell_is_a_formula_whatever_separator_the_spreadsheet_expects(separator, row):
    written = io.StringIO(csv_text([row]), newline="")
    for cell in (cell for line in csv_module.reader(written, delimiter=separator) for cell in line):
        assert cell == "-1" or not cell.startswith(("=", "+", "@", "-"))


@given(st.lists(st.text("'=+-@\",;\na1é😀", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_any_escaped_text_loads_back(written):
    file = io.StringIO()
    csv_module.writer(file).writerows([("item", "text"), *enumerate(map(escape, written))])
    assert texts(csv(file.getvalue())) == written


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (csv(""), "is empty"),
        (csv("id,text\n"), "no rows"),
        (csv("id,text\n1,a\n2,b\0c\n"), "line 3 holds a NUL"),
        (jsonl({"text": "a"}, {"text": "b\0"}), "row 2 holds a NUL"),
        (jsonl({"text": "\ud800"}), "half of a Unicode character"),
        (csv('{"text": "a"}\n{"text": }', "a.jsonl"), "line 2 is not valid JSON"),
        (csv("[" * 100_000, "a.json"), "nested too deeply"),
        (csv('id,text\n1,"never closed\n2,b\n'), "quote"),
        (csv("id,text\n1,a\n2,b, and c\n"), "row 3 has 3 cells"),
        (csv("id,text\n1,a\n,b\n"), "row 3 has no id"),
        (csv("id,text\n1.23457E+17,a\n"), "has rounded the id"),
        (csv("text,text\na,b\n"), 'two columns named "text"'),
        (csv("id,text\n1," + "x" * 5_000_000), "limit of 100,000 characters"),
        (csv("id,text\n1," + "x" * 100_001), "limit of 100,000 characters"),
        (
            workbook(A={0: ["text"], 1_000_000: [None] * 9_000 + ["x"]}),
            "limit of 100,000,000 cells",
        ),
        (Source("a.xlsx", b"not a workbook"), "damaged"),
        (Source("a.sav", b"x"), "damaged"),
        (Source("a.rds", b"x"), "save it as CSV"),
        (zipped({"a.png": "x"}), "no table or document"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(source, message):
    with pytest.raises(InputError, match=message):
        texts(source)


@pytest.mark.parametrize("name", ["bomb.zip", "bomb.xlsx", "bomb.docx"])
def test_what_unpacks_past_the_limit_is_refused_unread(name):
    data = bytearray(zipped({"a.txt": "x"}).data)
    size_at = data.index(b"PK\1\2") + 24
    data[size_at : size_at + 4] = (3 * limits.MAX_UNPACKED_BYTES).to_bytes(4, "little")
    with pytest.raises(InputError, match=r"unpacked, is over the limit of [\d,]+ MB"):
        texts(Source(name, bytes(data)))


def test_several_sheets_are_asked_about():
    book = workbook(Pilot=ROWS[:2], Coding=ROWS)
    with pytest.raises(ChoiceError) as asked:
        answers(book)
    assert asked.value.choices == ["Pilot", "Coding"]
    assert answers(book, sheet="coding") == EXPECTED


def dates(*cells, order=""):
    source = jsonl(*({"text": "a", "date": cell} for cell in cells))
    return read_dates(read_rows(source, ReadOptions()), order)


@pytest.mark.parametrize(
    "cell", ["2024-01-31T09:00Z", "31/01/2024", "1/31/24 9:00", "31 Jan 2024", "20240131", "45322"]
)
def test_dates_are_read_as_typed(cell):
    assert dates(cell) == [datetime.date(2024, 1, 31)]


def test_a_date_that_reads_two_ways_is_settled_by_the_others_or_asked_about():
    assert dates("01/02/2024", "13/02/2024")[0] == datetime.date(2024, 2, 1)
    assert dates("01/02/2024", order="mdy") == [datetime.date(2024, 1, 2)]
    with pytest.raises(ChoiceError, match="--date-order"):
        dates("01/02/2024")
    with pytest.raises(InputError, match='row 1: "soon" is not a date'):
        dates("soon")
