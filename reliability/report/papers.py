"""The table of questions for a paper: as LaTeX, and as a Word document."""

import io

from annotation.words import printable
from reliability.report import Json
from reliability.report.questions import PRINTED_COLUMNS, questions_table
from reliability.report.tables import Section

# A longer table may not fit a page, and so cannot float.
_MAX_FLOATING_ROWS = 30
_IN_LATEX = {
    **{character: rf"\{character}" for character in "&%$#_{}"},
    # After the end of a row, these would be read as its options.
    **{character: f"{{{character}}}" for character in "[]*"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"},
    **{"α": r"$\alpha$", "–": "--", "“": "``", "”": "''"},
}


def as_latex(report: Json) -> str:
    """Return the table as LaTeX to paste into a document."""
    table = questions_table(report)
    header, *rows = (" & ".join(map(_escape, line)) + r" \\" for line in _printed_lines(table))
    sides = "".join("r" if is_number else "l" for is_number in _number_columns(table))
    caption = rf"\caption{{{_escape(_caption(table, report))}}}"
    note = rf"\par\smallskip\noindent\parbox{{\linewidth}}{{\footnotesize {_escape(_note(table))}}}"
    top = [r"\toprule", header, r"\midrule"]
    tight = r"\footnotesize\setlength{\tabcolsep}{3pt}"
    if len(rows) > _MAX_FLOATING_ROWS:
        lines = [r"% Needs \usepackage{booktabs,longtable}", rf"{{{tight}"]
        lines += [rf"\begin{{longtable}}{{{sides}}}", caption + r" \\", *top, r"\endfirsthead"]
        lines += [*top, r"\endhead", *rows, r"\bottomrule", r"\end{longtable}", note + "}"]
    else:
        lines = [r"% Needs \usepackage{booktabs}", r"\begin{table}", rf"\centering{tight}", caption]
        lines += [rf"\begin{{tabular}}{{{sides}}}", *top, *rows, r"\bottomrule", r"\end{tabular}"]
        lines += [note, r"\end{table}"]
    return "\n".join(lines) + "\n"


def as_word(report: Json) -> bytes:
    """Return a Word document with the table, its note and the methods paragraph."""
    from docx import Document
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Inches, Pt

    table, document = questions_table(report), Document()
    document.core_properties.author, document.core_properties.comments = "Intercoder", ""
    document.sections[0].left_margin = document.sections[0].right_margin = Inches(0.75)
    document.add_paragraph().add_run(_caption(table, report)).bold = True
    grid = document.add_table(0, PRINTED_COLUMNS, style="Light Shading")
    widths = [Inches(width) for width in (1.1, 0.7, 0.6, 0.9, 0.85, 0.65, 1.45, 0.75)]
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    for line in _printed_lines(table):
        cells = grid.add_row().cells
        for cell, text, is_number in zip(cells, line, _number_columns(table), strict=True):
            cell.paragraphs[0].add_run(text).font.size = Pt(9)
            cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_number else None
    document.add_paragraph().add_run(_note(table)).font.size = Pt(9)
    document.add_paragraph(printable(report["methods"]))
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _printed_lines(table: Section) -> list[list[str]]:
    columns = table.columns[:PRINTED_COLUMNS]
    lines = [[column.title for column in columns]]
    for row in table.rows:
        cells = zip(columns, row.cells, strict=False)
        lines.append([printable(column.show(cell)) for column, cell in cells])
    return lines


def _number_columns(table: Section) -> list[bool]:
    return [column.kind in ("count", "share") for column in table.columns[:PRINTED_COLUMNS]]


def _caption(table: Section, report: Json) -> str:
    return printable(f"{table.title}: {report['title']}")


def _note(table: Section) -> str:
    """Return the table's note, with the reason wherever α has no value or no interval."""
    at = [column.kind for column in table.columns].index("figure")
    reasons = (f"{row.cells[0]}: {why}" for row in table.rows if (why := row.cells[at]["reason"]))
    return printable(" ".join([table.lead, *reasons]))


def _escape(text: str) -> str:
    # Two hyphens in a row would be set as a dash.
    return "-{}-".join(part.translate(str.maketrans(_IN_LATEX)) for part in text.split("--"))
