"""One reader for every file that people bring, with no Django.

add_read_arguments(parser)                      # --item, --label, --wide, --missing, …
options = ReadOptions.from_arguments(parsed)
question = read_codebook("values").question()   # or None
rows = read_rows("answers.xlsx", options, question, need="answers")
answers = code_answers(rows, question)          # integer arrays
marked = marked_texts(rows)                     # in their place, if `rows.has_passages`
print(*rows.notices, sep="\\n", file=sys.stderr)
for name, variable in read_variables(["ana.csv", "bo.csv"], need="answers").items():
    rows = variable.rows()
"""

from annotation.formats.codebooks import read_codebook
from annotation.formats.files.column import Column
from annotation.formats.files.source import Source
from annotation.formats.options import ReadOptions, add_read_arguments
from annotation.formats.passages.coded import MarkedTexts, code_passages, marked_texts
from annotation.formats.plain.answers import CodedAnswers, code_answers
from annotation.formats.plain.rows import Rows
from annotation.formats.reader import read_rows, read_variables

__all__ = [
    "CodedAnswers",
    "Column",
    "MarkedTexts",
    "ReadOptions",
    "Rows",
    "Source",
    "add_read_arguments",
    "code_answers",
    "code_passages",
    "marked_texts",
    "read_codebook",
    "read_rows",
    "read_variables",
]
