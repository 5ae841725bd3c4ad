"""A codebook as REFI-QDA codes, for a .qdc file and for a project."""

import uuid
from collections.abc import Iterator, Sequence

from annotation.codebook import VALENCES, Codebook, Node, Question
from annotation.errors import InputError
from annotation.formats.refi.codes import Code
from annotation.formats.refi.markup import DECLARATION, escape, tagged

PROGRAM = "Intercoder"
_NAMESPACE = uuid.UUID("6f3c1a52-8e0b-4d57-9c44-b1d2a7e90f36")


def make_guid(*names: object) -> str:
    """Return the GUID of the thing with these names, which is the same in every export."""
    return str(uuid.uuid5(_NAMESPACE, ascii(names)))


def label_guid(question: Question, label_name: str) -> str:
    return make_guid("label", question.name, label_name)


def origin() -> str:
    from importlib.metadata import version

    return f"{PROGRAM} {version('intercoder')}"


def as_qdc(codebook: Codebook) -> bytes:
    if not (codes := codes_xml(codebook.questions)):
        raise InputError("A .qdc file holds labels, and this codebook has none.")
    start = f'<CodeBook xmlns="urn:QDA-XML:codebook:1.0" origin="{origin()}">'
    return f"{DECLARATION}{start}\n{codes}</CodeBook>\n".encode()


def codes_xml(questions: Sequence[Question]) -> str:
    """Return the labels as `Codes`. Of several questions, each is a code above its labels."""
    codes = [
        Code(make_guid("question", one.name), one.name, one.prompt, False, below)
        for one in questions
        if (below := _codes_of(one, one.nodes))
    ]
    lines = _lines(codes[0].children if len(codes) == 1 else codes)
    return f"<Codes>\n{''.join(lines)}</Codes>\n" if codes else ""


def _codes_of(question: Question, nodes: Sequence[Node]) -> list[Code]:
    codes = []
    for node in (node for node in nodes if node.merged_into is None):
        examples = [f"Example: {one}" for one in node.examples]
        description = "\n".join(filter(None, [node.definition, *examples]))
        if not node.children and not node.valence:
            codes.append(Code(label_guid(question, node.name), node.name, description))
            continue
        names = [] if node.children else [f"{node.name} - {valence}" for valence in VALENCES]
        below = [Code(label_guid(question, name), name) for name in names]
        below += _codes_of(question, node.children)
        group = Code(make_guid("group", question.name, node.id), node.name, description, False)
        # A group with a label of its own name was read from one code.
        if own := next((one for one in below if one.name == node.name and not one.children), None):
            group = Code(own.guid, own.name, own.description or description)
        group.children = [one for one in below if one is not own]
        codes += [group] if below else []
    return codes


def _lines(codes: Sequence[Code]) -> Iterator[str]:
    for code in codes:
        codable = str(code.is_codable).lower()
        yield f'<Code guid="{code.guid}" name="{escape(code.name)}" isCodable="{codable}">'
        yield tagged("Description", code.description) + "\n" * bool(code.children)
        yield from _lines(code.children)
        yield "</Code>\n"
