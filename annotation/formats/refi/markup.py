"""Reading other programs' XML safely, and writing ours so that any parser takes it."""

import codecs
import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element

from annotation.errors import InputError
from annotation.formats import limits

DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
MAX_NESTING = 100
# Held at once: those of one source, say.
MAX_ELEMENTS = 1_000_000

_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
# A parser would turn these into spaces in an attribute.
_ESCAPES |= {"\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_SPECIAL = re.compile(f"[{''.join(_ESCAPES)}]|{_FORBIDDEN.pattern}")
_CONTROL = re.compile(
    rb"[\x01-\x08\x0b\x0c\x0e-\x1f]"
    rb"|&#(?:x0{0,3}(?:[0-8bcefBCEF]|1[0-9a-fA-F])|0{0,3}(?:[0-8]|1[124-9]|2[0-9]|3[01]));"
)
_LONGEST_REFERENCE = len("&#x0001f;")


def escape(text: str) -> str:
    """Return text for an element or an attribute. What XML cannot hold becomes U+FFFD."""
    return _SPECIAL.sub(lambda found: _ESCAPES.get(found[0], "\ufffd"), text)


def fits_xml(text: str) -> bool:
    return not _FORBIDDEN.search(text)


def tagged(tag: str, text: str) -> str:
    """Return an element with this text, or nothing if there is none."""
    return f"<{tag}>{escape(text)}</{tag}>" if text else ""


def guid_of(element: Element | None, attribute: str = "guid") -> str:
    """Return a GUID without the case and braces in which programs differ."""
    return "" if element is None else element.get(attribute, "").strip("{} ").lower()


def read_parts(name: str, file: IO[bytes], root: str) -> Iterator[tuple[str, Element]]:
    """Yield each grandchild of the root with its parent's tag, then the root with "".

    Tags lose their namespace, which programs misspell. A grandchild is let go once it is yielded,
    so a large file is never in memory whole.
    """
    from defusedxml import DefusedXmlException, ElementTree

    above: list[Element] = []
    held = before = 0
    try:
        events = ElementTree.iterparse(_WithoutControls(file), ("start", "end"), forbid_dtd=True)
        for event, element in events:
            if event == "start":
                element.tag = element.tag.rpartition("}")[2]
                if not above and element.tag != root:
                    raise InputError(f"{name} holds no REFI-QDA {root.lower()}.")
                before = held if len(above) == 2 else before
                above.append(element)
                held += 1
                if held > MAX_ELEMENTS or len(above) > MAX_NESTING:
                    limits.check_limit(name, len(above), MAX_NESTING, "levels of XML")
                    limits.check_limit(f"One part of {name}", held, MAX_ELEMENTS, "XML elements")
                continue
            above.pop()
            if len(above) == 2:
                yield above[1].tag, element
                # The parser runs ahead, so later siblings may be there already.
                del above[1][0]
                held = before
            elif not above:
                yield "", element
    except InputError:
        raise
    except DefusedXmlException:
        raise InputError(f"{name} has a DTD, which REFI-QDA files never do.") from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{name} is not XML that can be read: {error}.") from None


class _WithoutControls:
    """A file in which control characters read as spaces: programs copy them from Word into XML."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.waiting = file.read(2)
        self.is_utf16 = self.waiting in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"<\0", b"\0<")
        self.size = 0

    def read(self, size: int) -> bytes:
        # Expat scans an unfinished tag again with each piece, so pieces grow with the file.
        fresh = self.file.read(max(size, min(self.size, limits.MEGABYTE)))
        self.size += len(fresh)
        data, self.waiting = self.waiting + fresh, b""
        if self.is_utf16:
            return data
        if fresh and (cut := data.rfind(b"&", -_LONGEST_REFERENCE)) > 0:
            data, self.waiting = data[:cut], data[cut:]
        return _CONTROL.sub(b" ", data)
