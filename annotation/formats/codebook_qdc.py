"""Reading a REFI-QDA codebook (.qdc), as NVivo, ATLAS.ti and MAXQDA export it."""

from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element

from annotation.codebook import Codebook, fold, spec
from annotation.codebook.question_spec import MAX_DEPTH
from annotation.errors import InputError
from annotation.formats.files.source import Source


def read_qdc(source: Source) -> Codebook:
    """Return its codes as one question that takes any number of labels."""
    from defusedxml import ElementTree

    try:
        root = ElementTree.fromstring(source.data)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{source.name} is not a .qdc file that can be read: {error}.") from None
    counts = Counter(fold(code.get("name", "")) for code in root.iterfind(".//{*}Code"))

    def read_codes(codes: list[Element], above: tuple[str, ...]) -> list[dict[str, Any]]:
        if codes and len(above) == MAX_DEPTH:
            raise InputError(f"{source.name} nests codes more than {MAX_DEPTH} deep.")
        nodes = []
        for code in codes:
            name = code.get("name", "").strip()
            # These tools let each branch have its own "Other", and a label's name is unique.
            unique = ": ".join([*above, name]) if counts[fold(name)] > 1 else name
            own: dict[str, Any] = {
                "name": unique,
                "definition": code.findtext("{*}Description", ""),
            }
            itself = [own] if code.get("isCodable", "true") in ("true", "1") else []
            if below := read_codes(code.findall("{*}Code"), (*above, name)):
                # Only the innermost are chosen, so a parent that can be chosen joins its group.
                nodes.append(own | {"name": name, "labels": itself + below})
            else:
                nodes += itself
        return nodes

    if not (labels := read_codes(root.findall("{*}Codes/{*}Code"), ())):
        raise InputError(f"{source.name} has no code that can be applied.")
    name = source.name.rpartition(".")[0]
    return spec.from_spec({"name": name, "multiple": True, "labels": labels})
