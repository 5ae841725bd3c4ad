"""Writing a .qdpx, an item at a time."""

import itertools
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, NamedTuple

import orjson

from annotation.codebook import SEPARATOR, Codebook, Question, spec
from annotation.formats.refi import own_record
from annotation.formats.refi.codebook_writer import codes_xml, label_guid, make_guid, origin
from annotation.formats.refi.markup import DECLARATION, escape, fits_xml, tagged
from annotation.formats.refi.offsets import Counting, PlainText, Ruler
from annotation.formats.refi.own_record import FormRecord, Heading, ItemRecord
from annotation.formats.refi.package import INTERNAL

# Later texts are written into the XML, as the standard allows: a zip of more files is slow to open.
MOST_TEXT_FILES = 10_000
_TITLE_LENGTH = 100


class Cells(NamedTuple):
    """One answer, as an exported table has it. Each cell is empty if there is no such value."""

    label: str
    independent_label: str = ""
    basis: str = ""


class Form(NamedTuple):
    # None for the gold.
    annotator: str | None
    answers: dict[Question, Cells]
    blind: bool = False
    assisted: bool = False


class CodedItem(NamedTuple):
    key: str
    text: str
    # The document, target and date that it has.
    fields: dict[str, str]
    metadata: dict[str, str]
    forms: list[Form]


class Study(NamedTuple):
    slug: str
    name: str
    codebook: Codebook
    # Those that are written.
    questions: Sequence[Question]
    steered: bool
    items: Iterable[CodedItem]
    # Whether to add the memo by which the file loads back as it was.
    has_record: bool = True


def write_project(study: Study, file: IO[bytes], *, utf16: bool = False) -> None:
    """Write the study into a file. With `utf16`, offsets count as NVivo's do."""
    with (
        zipfile.ZipFile(file, "w") as archive,
        tempfile.TemporaryFile() as sources,
        tempfile.TemporaryFile() as record,
    ):
        writer = _SourceWriter(study, archive, Counting(utf16, short_breaks=True))
        heading = Heading(
            format=own_record.FORMAT,
            utf16=utf16,
            steered=study.steered,
            codebook=spec.to_spec(study.codebook),
        )
        record.write(orjson.dumps(heading) + b"\n")
        for item in study.items:
            xml, about = writer.write(item)
            sources.write(xml.encode())
            record.write(orjson.dumps(about) + b"\n")
        if study.has_record:
            _pack(archive, f"sources/{own_record.RECORD_GUID}.txt", "", record, "")
        # Users and variables come first in the XML, and are known only now.
        opening, closing = ("<Sources>\n", "</Sources>\n") if sources.tell() else ("", "")
        before, after = _start(study, writer, utf16) + opening, closing + _end(study)
        _pack(archive, "project.qde", before, sources, after)


class _SourceWriter:
    def __init__(self, study: Study, archive: zipfile.ZipFile, counting: Counting) -> None:
        self.slug, self.archive, self.counting = study.slug, archive, counting
        # Each of these holds GUIDs by name.
        self.users: dict[str | None, str] = {}
        self.variables: dict[str, str] = {}
        self.codes = {
            one: {label.name: label_guid(one, label.name) for label in one.labels}
            for one in study.questions
        }

    def write(self, item: CodedItem) -> tuple[str, ItemRecord]:
        """Pack the item's text, and return its source and its record."""
        guid = make_guid("source", self.slug, item.key, item.fields.get("target", ""))
        plain = PlainText.for_export(item.text)
        rulers = Ruler(plain, Counting()), Ruler(plain, self.counting)
        guids = (f"{guid[:24]}{number:012x}" for number in itertools.count(1))
        selections, wholes, forms = list[str](), list[str](), []
        for form in item.forms:
            user, uncoded = self._user(form.annotator), {}
            for question, (cell, *_) in form.answers.items():
                codes = self.codes[question]
                if question.kind == "passages" and cell.startswith("[{"):
                    selections += (
                        _selection(one, plain.text, rulers, user, codes[one["label"]], guids)
                        for one in orjson.loads(cell)
                    )
                elif question.kind == "labels" and codes.keys() >= {*cell.split(SEPARATOR)}:
                    wholes += (_coding(user, codes[n], guids) + "\n" for n in cell.split(SEPARATOR))
                elif cell:
                    uncoded[question.name] = cell
            forms.append(_form_record(form, user, uncoded))
        path, content = self._place(guid, plain.text)
        values = map(self._value, (item.fields | _beside(item.metadata, item.fields)).items())
        xml = (
            f'<TextSource guid="{guid}" name="{escape(item.key)}"{path}>{content}\n'
            f"{''.join([*selections, *wholes, *values])}</TextSource>\n"
        )
        record: Any = {"source": guid, "item": item.key, **item.fields, "metadata": item.metadata}
        record |= {"text": item.text * (item.text != plain.text), "forms": forms}
        return xml, _filled(record)

    def _place(self, guid: str, text: str) -> tuple[str, str]:
        """Return the attribute that names the text's file, or else the element that holds it."""
        if len(self.archive.filelist) >= MOST_TEXT_FILES and fits_xml(text):
            return "", tagged("PlainTextContent", text)
        self.archive.writestr(_entry(f"sources/{guid}.txt"), text)
        return f' plainTextPath="{INTERNAL}{guid}.txt"', ""

    def _user(self, name: str | None) -> str:
        if name not in self.users:
            self.users[name] = own_record.GOLD_GUID if name is None else make_guid("user", name)
        return self.users[name]

    def _value(self, pair: tuple[str, str]) -> str:
        name, value = pair
        if name not in self.variables:
            self.variables[name] = make_guid("variable", name)
        reference = f'<VariableRef targetGUID="{self.variables[name]}"/>'
        return f"<VariableValue>{reference}{tagged('TextValue', value)}</VariableValue>\n"


def _beside(metadata: dict[str, str], fields: dict[str, str]) -> dict[str, str]:
    return {f"metadata.{name}" if name in fields else name: cell for name, cell in metadata.items()}


def _selection(
    passage: dict[str, Any],
    text: str,
    rulers: tuple[Ruler, Ruler],
    user: str,
    code: str,
    guids: Iterator[str],
) -> str:
    """Return a selection with one coding. Both name the user, since programs read either."""
    stored, written = rulers
    start, end = stored.to_plain(passage["start"], passage["end"])
    title = text[start : min(end, start + _TITLE_LENGTH)] + "…" * (end - start > _TITLE_LENGTH)
    start, end = written.from_plain(start, end)
    return (
        f'<PlainTextSelection guid="{next(guids)}" name="{escape(" ".join(title.split()))}" '
        f'startPosition="{start}" endPosition="{end}" creatingUser="{user}">'
        f"{tagged('Description', passage.get('note', ''))}{_coding(user, code, guids)}"
        "</PlainTextSelection>\n"
    )


def _coding(user: str, code: str, guids: Iterator[str]) -> str:
    reference = f'<CodeRef targetGUID="{code}"/>'
    return f'<Coding guid="{next(guids)}" creatingUser="{user}">{reference}</Coding>'


def _form_record(form: Form, user: str, uncoded: dict[str, str]) -> FormRecord:
    answers = {} if form.annotator is None else form.answers
    record: Any = {"user": user, "blind": form.blind, "assisted": form.assisted, "label": uncoded}
    record["basis"] = {question.name: one.basis for question, one in answers.items() if one.basis}
    record["independent_label"] = {
        question.name: one.independent_label
        for question, one in answers.items()
        if one.independent_label != one.label and question.kind != "text"
    }
    return _filled(record)


def _filled(record: Any) -> Any:
    return {key: value for key, value in record.items() if value}


def _start(study: Study, writer: _SourceWriter, utf16: bool) -> str:
    users = (
        f'<User guid="{guid}" name="{escape(own_record.GOLD_NAME if name is None else name)}"/>\n'
        for name, guid in writer.users.items()
    )
    variables = (
        f'<Variable guid="{guid}" name="{escape(name)}" typeOfVariable="Text"/>\n'
        for name, guid in writer.variables.items()
    )
    sections = {
        "Users": "".join(users),
        "CodeBook": codes_xml(study.questions),
        "Variables": "".join(variables),
    }
    return (
        f'{DECLARATION}<Project xmlns="urn:QDA-XML:project:1.0" name="{escape(study.name)}" '
        f'origin="{origin()}{" (UTF-16 offsets)" * utf16}">\n'
        # The schema allows no empty section.
        + "".join(f"<{tag}>\n{xml}</{tag}>\n" for tag, xml in sections.items() if xml)
    )


def _end(study: Study) -> str:
    guid = own_record.RECORD_GUID
    purpose = "Who read each text, and how each answer came about. Only Intercoder reads this."
    notes = (
        f'<Notes><Note guid="{guid}" name="{own_record.RECORD_NAME}" '
        f'plainTextPath="{INTERNAL}{guid}.txt">{tagged("Description", purpose)}</Note></Notes>\n'
    )
    guidelines = tagged("Description", study.codebook.guidelines)
    return f"{notes if study.has_record else ''}{guidelines}</Project>\n"


def _entry(name: str) -> zipfile.ZipInfo:
    """Return an entry without a time, so that the same project gives the same bytes."""
    entry = zipfile.ZipInfo(name)
    entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
    return entry


def _pack(archive: zipfile.ZipFile, name: str, before: str, middle: IO[bytes], after: str) -> None:
    entry = _entry(name)
    # By this the zip knows whether it needs its format for large files.
    entry.file_size = middle.tell() + len(before) + len(after)
    middle.seek(0)
    with archive.open(entry, "w") as packed:
        packed.write(before.encode())
        shutil.copyfileobj(middle, packed)
        packed.write(after.encode())
