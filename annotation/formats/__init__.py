"""One reader for every file that people bring, with no Django.

add_read_arguments(parser)                      # --item, --label, --wide, --missing, …
options = ReadOptions.from_arguments(parsed)
codebook = read_codebook("values")              # or None
rows = read_rows("answers.xlsx", options, codebook, need="answers")
answers = code_answers(rows, codebook)          # integer arrays
print(*rows.notices, sep="\\n", file=sys.stderr)
for name, variable in read_variables(["ana.csv", "bo.csv"], need="answers").items():
    rows = variable.rows()
"""

from annotation.formats.answers import Answers, code_answers
from annotation.formats.codebooks import read_codebook
from annotation.formats.column import Column
from annotation.formats.options import ReadOptions, add_read_arguments
from annotation.formats.reader import read_rows, read_variables
from annotation.formats.rows import Rows
from annotation.formats.source import Source

__all__ = [
    "Answers",
    "Column",
    "ReadOptions",
    "Rows",
    "Source",
    "add_read_arguments",
    "code_answers",
    "read_codebook",
    "read_rows",
    "read_variables",
]
