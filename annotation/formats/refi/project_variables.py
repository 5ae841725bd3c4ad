"""What a .qdpx holds, for those who have no project yet: a report, or a project to be made."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from annotation.codebook import Codebook, Question
from annotation.errors import InputError
from annotation.formats.files.source import Source
from annotation.formats.layouts.draft import Need
from annotation.formats.options import ReadOptions
from annotation.formats.refi.package import SUFFIXES
from annotation.formats.refi.project_codebook import codebook_of
from annotation.formats.refi.project_file import ProjectFile
from annotation.formats.refi.project_rows import read_project_rows
from annotation.formats.variables import Variable


def are_projects(files: Sequence[object]) -> bool:
    found = [isinstance(one, Source) and one.suffix in SUFFIXES for one in files]
    if any(found) and not all(found):
        raise InputError("Here a .qdpx goes alone, or with other people's copies of the project.")
    return any(found)


def read_project_variables(
    sources: Sequence[Source],
    options: ReadOptions,
    codebook: Codebook | Question | None,
    need: Need,
) -> dict[str, Variable]:
    """Return the answers to each question, or else its gold. The codebook is the first file's."""
    if isinstance(codebook, Question):
        codebook = Codebook(codebook.name, (codebook,))
    name, found = ", ".join(source.name for source in sources[:3]), dict[str, Variable]()
    for source in sources:
        project = ProjectFile(source, options)
        codebook = codebook or codebook_of(project, [])
        table = read_project_rows(project, codebook, has_others=len(sources) > 1)
        table = [rows for rows in table if rows.kind == "gold" and need == "labels"] or [
            rows for rows in table if rows.kind == table[0].kind
        ]
        for rows in (one for one in table if not one.question or one.question.kind != "text"):
            key = rows.question.name if rows.question else ""
            variable = found.setdefault(key, Variable(name, need, [], has_texts=True))
            variable.notices += [one for one in project.notices if one not in rows.notices]
            variable.parts.append(replace(rows, file=None))
    return found


def preview_projects(
    sources: Sequence[Source], options: ReadOptions
) -> tuple[Codebook, dict[str, int], bool, list[str], list[str]]:
    """Return the files' codebook, and then the rest of a `SheetCodebook` after its options."""
    codebook, counts, has_texts, notices = None, Counter[str](), False, list[str]()
    on_codes: list[str] = []
    for source in sources:
        project = ProjectFile(source, options)
        codebook = codebook or codebook_of(project, on_codes)
        has_texts |= bool(project.texts)
        has_others = len(sources) > 1
        table = read_project_rows(project, codebook, has_others=has_others) if project.texts else []
        for rows in table:
            if rows.question and rows.label and rows.annotator:
                given = rows.label.where(bool)
                places = zip(rows.item_index[given], rows.annotator.codes[given], strict=True)
                counts[rows.question.name] += len(set(places))
        notices += project.notices
    assert codebook
    return codebook, counts, has_texts, on_codes + notices, on_codes
