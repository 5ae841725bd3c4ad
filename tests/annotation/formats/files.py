"""Small files of each kind, and what the reader makes of them."""

import io
import json
import zipfile

import xlsxwriter

from annotation.codebook import spec
from annotation.formats import ReadOptions, Source, code_answers, read_rows

VALUES, HEADLINES = spec.builtin("values"), spec.builtin("headlines")


def csv(text, name="file.csv", encoding="utf-8"):
    return Source(name, text.encode(encoding))


def jsonl(*records, name="file.jsonl"):
    return csv("\n".join(map(json.dumps, records)), name)


def zipped(files, name="files.zip"):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return Source(name, data.getvalue())


def workbook(merge=None, **sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            if merge:
                sheet.merge_range(merge, "")
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 0, row)
    return Source("book.xlsx", data.getvalue())


def answers(source, question=None, **options):
    """{(item, annotator): label}"""
    rows = read_rows(
        source, ReadOptions(**options), question, need="anything" if question else "answers"
    )
    coded = code_answers(rows, question)
    return {
        (rows.item[row], coded.annotators[who]): coded.question.format(coded.values[label])
        for row, who, label in zip(coded.row, coded.annotator, coded.value, strict=True)
    }


def texts(source, **options):
    return read_rows(source, ReadOptions(**options), need="texts").text.cells()
