"""The memo in which our own export keeps what the standard has no place for.

It is JSON Lines: a `Heading`, and then an `ItemRecord` for each source. Codings are not repeated
in it. Another program's export may still carry the memo, but it is then out of date and not read.
"""

from typing import Any, NamedTuple, TypedDict

import orjson

from annotation.codebook import Codebook, spec
from annotation.errors import InputError
from annotation.formats.refi.codebook_writer import PROGRAM, make_guid
from annotation.formats.refi.contents import Contents
from annotation.formats.refi.package import Package

RECORD_GUID, RECORD_NAME = make_guid("record"), f"{PROGRAM} record"
# The user whose codings are the gold.
GOLD_GUID, GOLD_NAME = make_guid("gold"), f"Gold ({PROGRAM})"
FORMAT = 1


class Heading(TypedDict):
    format: int
    utf16: bool
    steered: bool
    codebook: dict[str, Any]


class FormRecord(TypedDict, total=False):
    """What one user gave for an item. Each mapping holds cells by the question's name."""

    user: str
    blind: bool
    assisted: bool
    basis: dict[str, str]
    # The values that no coding shows, such as numbers and "nothing to mark".
    label: dict[str, str]
    # The values that reliability counts, where they are not the latest.
    independent_label: dict[str, str]


class ItemRecord(TypedDict, total=False):
    source: str
    item: str
    document: str
    target: str
    date: str
    metadata: dict[str, str]
    # As the project has it, where the file of the source has other line breaks.
    text: str
    forms: list[FormRecord]


class OwnRecord(NamedTuple):
    heading: Heading
    codebook: Codebook
    # By the source's GUID.
    items: dict[str, ItemRecord]


def read_record(package: Package, contents: Contents) -> OwnRecord | None:
    """Take the record out of the memos, and return it if this program wrote the file."""
    note = contents.notes.get(RECORD_GUID)
    if not note or not contents.origin.startswith(PROGRAM):
        return None
    del contents.notes[RECORD_GUID]
    damaged = InputError(f'{package.name} is damaged: its "{RECORD_NAME}" cannot be read.')
    if not (entry := package.find(note.path)):
        raise damaged
    with package.open(entry) as file:
        try:
            heading = orjson.loads(file.readline())
            if heading["format"] != FORMAT:
                raise InputError(f"{package.name} is from a later version of {PROGRAM}: upgrade.")
            items = {one["source"]: _checked(one) for one in map(orjson.loads, file)}
            return OwnRecord(heading, spec.from_spec(heading["codebook"]), items)
        except (orjson.JSONDecodeError, LookupError, TypeError, AttributeError):
            raise damaged from None


def _checked(record: ItemRecord) -> ItemRecord:
    """Return the record if each cell is a text that a database can hold."""
    fields: Any = record
    cells = [fields.get(key, "") for key in ("item", "document", "target", "date", "text")]
    mappings = [record.get("metadata", {})]
    for form in fields.get("forms", ()):
        cells.append(form["user"])
        mappings += [form.get(key, {}) for key in ("basis", "label", "independent_label")]
    if "\0" in "".join([*cells, *(cell for one in mappings for cell in (*one, *one.values()))]):
        raise TypeError
    return record
