"""Reading other programs' XML safely, and writing ours so that any parser takes it."""

import codecs
import re
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from annotation.errors import InputError
from annotation.formats import limits

DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
MAX_NESTING = 100
# Held at once: those of one source, say.
MAX_ELEMENTS = 1_000_000
# The parser reads an unfinished tag again with each piece.
MAX_TAG_BYTES = 30 * limits.MEGABYTE

_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
# A parser would turn these into spaces in an attribute.
_ESCAPES |= {"\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_SPECIAL = re.compile(f"[{''.join(_ESCAPES)}]|{_FORBIDDEN.pattern}")
_CONTROLS = bytes(sorted({*range(1, 32)} - {*b"\t\n\r"}))
_CONTROLS_TO_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
# To one of them, or to NUL.
_REFERENCE = re.compile(
    rb"&#(?:x0{0,3}(?:[0-8bcefBCEF]|1[0-9a-fA-F])|0{0,3}(?:[0-8]|1[124-9]|2[0-9]|3[01]));"
)
_PIECE_BYTES = 1 << 20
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
    above: list[Element] = []
    held = before = 0
    try:
        for event, element in _events(name, file):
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
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{name} is not XML that can be read: {error}.") from None


class _Prolog:
    """A parser's target that only notices the first element, after which no DTD can come."""

    is_over = False

    def start(self, *element: Any) -> None:
        self.is_over = True


def _events(name: str, file: IO[bytes]) -> Iterator[Any]:
    """Yield each start and end. The safe parser is several times slower, so it reads the top."""
    prolog = _Prolog()
    parser: XMLPullParser[Any] = XMLPullParser(("start", "end"))
    guard = DefusedXMLParser(target=prolog, forbid_dtd=True)
    since_event = 0
    for piece in _without_controls(file):
        limits.check_size(f"One tag or text in {name}", since_event, MAX_TAG_BYTES)
        if not prolog.is_over:
            guard.feed(piece)
        parser.feed(piece)
        events = list(parser.read_events())
        since_event = 0 if events else since_event + len(piece)
        yield from events
    parser.close()
    yield from parser.read_events()


def _without_controls(file: IO[bytes]) -> Iterator[bytes]:
    """Yield pieces in which control characters are spaces: programs copy them from Word."""
    waiting = file.read(2)
    is_utf16 = waiting in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"<\0", b"\0<")
    while fresh := file.read(_PIECE_BYTES):
        piece, waiting = waiting + fresh, b""
        if (cut := piece.rfind(b"&", -_LONGEST_REFERENCE)) > 0:
            piece, waiting = piece[:cut], piece[cut:]
        yield piece if is_utf16 else _REFERENCE.sub(b" ", piece.translate(_CONTROLS_TO_SPACES))
    yield waiting
