"""A tree of codes, and the labels that it becomes."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from annotation.codebook import CANNOT_TELL_NAME, NONE_APPLIES, SEPARATOR, fold
from annotation.codebook.question_spec import MAX_DEPTH, MAX_NAME
from annotation.formats.headers import listing
from annotation.formats.refi.markup import guid_of
from annotation.formats.refi.names import DistinctNames

Spec = dict[str, Any]
# Of the question that a file's codes make.
QUESTION_NAME = "passages"


@dataclass
class Code:
    guid: str
    name: str
    description: str = ""
    is_codable: bool = True
    children: list["Code"] = field(default_factory=list)
    # The GUIDs of its memos.
    notes: tuple[str, ...] = ()


class CodeNames(NamedTuple):
    """What a project may call a code."""

    # The names that its label may have, best first.
    labels: tuple[str, ...]
    # The name that its question may have.
    question: str


def read_code(element: Element) -> Code:
    return Code(
        guid=guid_of(element),
        name=element.get("name", ""),
        description=element.findtext("Description", "").strip(),
        is_codable=element.get("isCodable", "true").strip().lower() in ("true", "1"),
        children=list(map(read_code, element.iterfind("Code"))),
        notes=note_guids(element),
    )


def note_guids(element: Element) -> tuple[str, ...]:
    return tuple(guid_of(one, "targetGUID") for one in element.findall("NoteRef"))


def walk_codes(
    codes: Sequence[Code], above: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Code]]:
    """Yield every code, top down, with the names of those above it."""
    for code in codes:
        yield above, code
        yield from walk_codes(code.children, (*above, _label_name(code)))


class LabelTree:
    """Codes as the labels of one question: all that can be applied, or `only` these GUIDs."""

    def __init__(self, codes: Sequence[Code], only: Collection[str] | None = None) -> None:
        self.only = only
        self.names: dict[str, CodeNames] = {}
        self._counts = Counter(fold(_label_name(c)) for _, c in walk_codes(codes) if c.is_codable)
        self._distinct = DistinctNames(MAX_NAME)
        self._renamed: list[str] = []
        self._lifted: list[str] = []
        self._folders: list[str] = []
        self.labels = self._nodes(codes, ())
        at_top = DistinctNames(MAX_NAME)
        # Labels keep their names, and a group beside one gives way.
        for node in sorted(self.labels, key=lambda node: "labels" in node):
            node["name"] = at_top.take(node["name"])

    @property
    def notices(self) -> list[str]:
        found = {
            "Codes that cannot be applied and hold no others are skipped": self._folders,
            "Some codes are renamed, since labels need distinct and plain names": self._renamed,
            f"Codes more than {MAX_DEPTH} deep are moved up": self._lifted,
        }
        return [f"{what}: {listing(names, 5)}." for what, names in found.items() if names]

    def _nodes(self, codes: Sequence[Code], above: tuple[str, ...]) -> list[Spec]:
        nodes = []
        for code in codes:
            name = _label_name(code)
            itself = self._label(code, above) if code.is_codable else []
            below = self._nodes(code.children, (*above, name))
            if below and len(above) + 1 < MAX_DEPTH:
                # Only the innermost are chosen, so a parent that can be chosen joins its group.
                group = {"name": name[:MAX_NAME], "definition": code.description}
                nodes.append(group | {"labels": itself + below})
            else:
                nodes += itself + below
            self._folders += [name] * (not code.is_codable and not code.children)
        return nodes

    def _label(self, code: Code, above: tuple[str, ...]) -> list[Spec]:
        plain = _label_name(code)
        # These programs let each branch have its own "Other".
        path = ": ".join([*above, plain]) if self._counts[fold(plain)] > 1 else plain
        name = self._distinct.take(path if len(path) <= MAX_NAME else plain)
        self.names[code.guid] = CodeNames((name, plain), (*above, "")[0])
        self._renamed += [name] * (name.split() != code.name.split())
        self._lifted += [name] * (len(above) >= MAX_DEPTH)
        is_wanted = self.only is None or code.guid in self.only
        return [{"name": name, "definition": code.description}] * is_wanted


def _label_name(code: Code) -> str:
    name = " ".join(code.name.replace(SEPARATOR, "/").split()) or "Unnamed"
    return name.strip("()") if fold(name) in (NONE_APPLIES, CANNOT_TELL_NAME) else name
