"""Small files in shapes whose cost could grow with the square of their size."""

import io
import zipfile

import pytest

from annotation.errors import InputError
from annotation.formats import Source, limits, marked_texts, read_rows
from annotation.formats.files import documents
from annotation.formats.refi import markup, package
from reliability.report.from_file import file_report
from tests.annotation.formats.files import csv, jsonl, texts, workbook, zipped
from tests.annotation.formats.test_hostile_files import rewritten


def project(body):
    codes = '<CodeBook><Codes><Code guid="c" name="C" isCodable="true"/></Codes></CodeBook>'
    return csv(f"<Project>{codes}{body}</Project>", "a.qde")


def sources(count, inside=""):
    one = (
        '<TextSource guid="s{0}" name="{0}"><PlainTextContent>A</PlainTextContent>{1}</TextSource>'
    )
    return f"<Sources>{''.join(one.format(n, inside) for n in range(count))}</Sources>"


def packed_with_bzip2():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.txt", "Words.")
    return Source("a.zip", data.getvalue())


def merged_again_and_again():
    book = workbook(A=[["item", "text"], [1, "a"], [2, "b"]])
    merges = b"</sheetData><mergeCells>" + b'<mergeCell ref="B2:B3"/>' * 7 + b"</mergeCells>"
    return rewritten(book, b"</sheetData>", merges)


LONG = "word " * 2_000
MEMO = f'<Notes><Note guid="m"><PlainTextContent>{LONG}</PlainTextContent></Note></Notes>'
CASE = "<Cases><Case><VariableValue>{}</VariableValue>{}</Case></Cases>".format(
    LONG, "".join(f'<SourceRef targetGUID="s{n}"/>' for n in range(150))
)
TASK = {
    "data": {f"field {n}": 1 for n in range(2_500)},
    "annotations": [{"completed_by": n} for n in range(1, 2_500)],
}
REFUSED = {
    "packed in an unusual way": packed_with_bzip2,
    "merged cells overlap": merged_again_and_again,
    "only repeat an item's fields": lambda: jsonl(TASK),
    "an item is over the limit": lambda: csv("1! 2? " * 20_000, "a.txt"),
    "One tag or text": lambda: project(f'<Users name="{"a" * 3_000_000}"/>'),
    "unpacked, is over": lambda: project(sources(150, '<NoteRef targetGUID="m"/>') + MEMO),
    "unpacked, is over the": lambda: project(CASE + sources(150)),
}


@pytest.mark.parametrize("message", REFUSED)
@pytest.mark.usefixtures("files_read_in_process")
def test_a_file_that_stands_for_far_more_than_it_holds_is_refused(message, monkeypatch):
    monkeypatch.setattr(markup, "MAX_TAG_BYTES", limits.MEGABYTE)
    monkeypatch.setattr(package, "_ALWAYS_UNPACKED", limits.MEGABYTE)
    monkeypatch.setattr(package, "_MOST_GROWTH", 1)
    with pytest.raises(InputError, match=message):
        read_rows(REFUSED[message]())


def test_long_gaps_and_addresses_cost_no_more_than_their_length():
    assert texts(csv("One." + " " * 500_000 + "[[Page 2]] [[Page 3]] Two.", "a.txt")) == [
        "One.",
        "Two.",
    ]
    linked = "[a]: " + "x" * 50_000 + "\n\n" + "[a] " * 500
    assert texts(csv(linked, "a.md")) == [" ".join("a" * 500)]
    spans = "1,ana,1,5001,A,\n1,bo,1,5002,A,\n1,cy,2,900,A,"
    rows = read_rows(
        csv(f"item,annotator,start,end,label,text\n1,di,0,1,A,a{' ' * 5_000}b\n{spans}")
    )
    assert sorted(marked_texts(rows).end.tolist()) == [1, 5_002]


def test_documents_that_could_ask_for_much_are_read_apart(monkeypatch):
    def refuse(*_):
        raise InputError("read apart")

    monkeypatch.setattr(documents, "isolated", refuse)
    notes = zipped({"word/document.xml": LONG * 20, "word/footnotes.xml": LONG * 20}, "a.docx")
    for file in (notes, csv("a|" * 500 + "\n" + "-|" * 500 + "\na" * 500, "a.md")):
        with pytest.raises(InputError, match="read apart"):
            read_rows(file)


def test_a_report_has_a_limit_on_annotators_times_labels():
    rows = "".join(f"{n // 2},coder {n},label {n % 1_001}\n" for n in range(10_000))
    with pytest.raises(InputError, match="10,000,000 annotators times labels"):
        file_report(csv(f"item,annotator,label\n{rows}"))
