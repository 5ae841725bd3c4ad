"""What a project's XML says, in plain structures, and a count of what has no place here."""

import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from annotation.codebook.spec import MAX_LABELS
from annotation.errors import InputError
from annotation.formats import limits
from annotation.formats.refi.codes import Code, note_guids, read_code
from annotation.formats.refi.markup import guid_of, read_parts
from annotation.formats.refi.package import Package

_MEDIA = {"PictureSource": "picture", "AudioSource": "recording", "VideoSource": "video"}
_REGIONS = ("PictureSelection", "PDFSelection", "AudioSelection", "VideoSelection")
_OTHER_PARTS = {"Links": "link", "Graphs": "map"}


class Coding(NamedTuple):
    """One code that one user gave a selection, or else a whole text."""

    user: str
    code: str
    # As the file counts. None for a whole text.
    span: tuple[int, int] | None = None
    # The selection's name, which is often its quotation.
    title: str = ""
    comment: str = ""
    notes: tuple[str, ...] = ()


@dataclass(slots=True)
class TextSource:
    """A source that has a plain text, or a memo."""

    guid: str
    name: str
    path: str
    content: str | None
    description: str = ""
    codings: list[Coding] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    # By the variable's GUID.
    values: dict[str, str] = field(default_factory=dict)


class Case(NamedTuple):
    name: str
    values: dict[str, str]


@dataclass
class Contents:
    name: str = ""
    origin: str = ""
    description: str = ""
    codes: list[Code] = field(default_factory=list)
    sources: list[TextSource] = field(default_factory=list)
    # Each of these is by GUID.
    users: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    notes: dict[str, TextSource] = field(default_factory=dict)
    # Each of these is by a source's GUID.
    cases: dict[str, list[Case]] = field(default_factory=lambda: defaultdict(list))
    sets: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # By a noun, and the words that follow it.
    skipped: Counter[tuple[str, str]] = field(default_factory=Counter)

    def skip(self, noun: str, more: str = "", count: int = 1) -> None:
        if count:
            self.skipped[noun, more] += count


def read_contents(package: Package) -> Contents:
    contents, code_count = Contents(), 0
    with package.open_project() as file:
        for count, (section, part) in enumerate(read_parts(package.name, file, "Project")):
            limits.check_limit(package.name, count, limits.MAX_ROWS, "sources, cases and memos")
            if section == "CodeBook":
                code_count += sum(1 for _ in part.iter("Code"))
                limits.check_limit(package.name, code_count, MAX_LABELS, "codes")
            try:
                _add_part(contents, section, part)
            except InputError as error:
                raise InputError(f"{package.name}: {error}") from None
    return contents


def _add_part(contents: Contents, section: str, part: Element) -> None:
    name = part.get("name", "")
    if section == "Users":
        contents.users[guid_of(part)] = name.strip() or part.get("id", "").strip()
    elif section == "CodeBook":
        contents.codes += map(read_code, part.iterfind("Code"))
    elif section == "Variables":
        contents.variables[guid_of(part)] = name
    elif section == "Cases":
        _add_case(contents, part)
    elif section == "Sources":
        _add_source(contents, part)
    elif section == "Notes":
        contents.notes[guid_of(part)] = _text_source(contents, part, part)
    elif section == "Sets":
        for member in part.iterfind("MemberSource"):
            contents.sets[guid_of(member, "targetGUID")].append(name)
        contents.skip("set", "of codes", part.find("MemberCode") is not None)
    elif section in _OTHER_PARTS:
        contents.skip(_OTHER_PARTS[section])
    elif not section:
        contents.name, contents.origin = name.strip(), part.get("origin", "").strip()
        contents.description = part.findtext("Description", "").strip()


def _add_case(contents: Contents, part: Element) -> None:
    case, sources = Case(part.get("name", ""), _values(part)), part.findall("SourceRef")
    for source in sources:
        contents.cases[guid_of(source, "targetGUID")].append(case)
    contents.skip("case", "with no whole text", not sources)


def _add_source(contents: Contents, part: Element) -> None:
    """Add a text, a PDF's text or a recording's transcripts."""
    texts = [part] if part.tag == "TextSource" else part.findall("Representation")
    texts += part.findall("Transcript")
    for number, text in enumerate(texts):
        source = _text_source(contents, text, part)
        if text is not part:
            # Cases, sets and whole codings name the PDF or the recording.
            source.guid, source.values = guid_of(part), _values(part) | source.values
            source.notes += note_guids(part)
            source.codings += [] if number else _codings(part, "")
        contents.sources.append(source)
    if part.tag in _MEDIA or not texts:
        contents.skip(_MEDIA.get(part.tag, "source"), "" if part.tag in _MEDIA else "with no text")
    regions = sum(len(part.findall(f"{tag}/Coding")) for tag in _REGIONS)
    wholes = 0 if texts else len(part.findall("Coding"))
    contents.skip("coding", "of pictures, pages or recordings", regions + wholes)


def _text_source(contents: Contents, text: Element, owner: Element) -> TextSource:
    named = owner if text.tag == "Representation" or not text.get("name") else text
    source = TextSource(
        guid=guid_of(text),
        name=named.get("name", ""),
        path=text.get("plainTextPath", "").strip(),
        content=text.findtext("PlainTextContent"),
        description=named.findtext("Description", "").strip(),
        codings=_codings(text, ""),
        notes=note_guids(text),
        values=_values(text),
    )
    points = {guid_of(one): one.get("position") for one in text.findall("SyncPoint")}
    for one in text:
        if one.tag == "PlainTextSelection":
            ends = [one.get("startPosition"), one.get("endPosition")]
        elif one.tag == "TranscriptSelection":
            ends = [points.get(guid_of(one, end)) for end in ("fromSyncPoint", "toSyncPoint")]
            if None in ends:
                contents.skip("selection", "with no place in a transcript")
                continue
        else:
            continue
        start, end = (_position(source, typed) for typed in ends)
        about = (start, end), one.get("name", ""), one.findtext("Description", "").strip()
        found = _codings(one, guid_of(one, "creatingUser"))
        notes = note_guids(one)
        source.codings += (Coding(c.user, c.code, *about, notes + c.notes) for c in found)
        contents.skip("selection", "with no code", not found)
    return source


def _position(source: TextSource, typed: str | None) -> int:
    try:
        return int(typed or "")
    except ValueError:
        raise InputError(
            f'a selection in "{source.name[:80]}" has the position "{(typed or "")[:20]}", which '
            "is no whole number."
        ) from None


def _codings(parent: Element, user: str) -> list[Coding]:
    """Return the codings of a selection or a source. `user` has those that name nobody."""
    return [
        Coding(
            # A million codings have only a few different ones.
            sys.intern(guid_of(one, "creatingUser") or user),
            sys.intern(guid_of(one.find("CodeRef"), "targetGUID")),
            notes=note_guids(one),
        )
        for one in parent.findall("Coding")
    ]


def _values(parent: Element) -> dict[str, str]:
    return {
        guid_of(one.find("VariableRef"), "targetGUID"): value
        for one in parent.findall("VariableValue")
        if (value := "".join(one.itertext()).strip())
    }
