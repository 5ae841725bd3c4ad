"""A document's items joined into one text, as a program for qualitative analysis reads it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import orjson

from annotation.codebook import SEPARATOR, Question
from annotation.formats.files.documents import IN_REPLY_TO
from annotation.formats.refi.project_writer import Cells, CodedItem, Form, Study

_GAP = "\n\n"


def join_documents(study: Study, sizes: Mapping[str, int]) -> Study:
    """Return the study with one text for each document. `sizes` counts their items by name.

    An item's labels become passages over its part of the text. The items are then gone, so the
    file has no record of them.
    """
    marking = {
        one: replace(one, kind="passages")
        for one in study.questions
        if one.kind in ("labels", "passages")
    }
    texts = (_join(parts, marking) for parts in _gather(study.items, sizes))
    return study._replace(questions=[*marking.values()], items=texts, has_record=False)


def _gather(items: Iterable[CodedItem], sizes: Mapping[str, int]) -> Iterator[list[CodedItem]]:
    """Yield each document once its last item has come, and an item without one by itself."""
    begun: dict[str, list[CodedItem]] = defaultdict(list)
    for item in items:
        name = item.fields.get("document", "")
        begun[name].append(item)
        if len(begun[name]) == sizes.get(name, 1):
            yield begun.pop(name)


def _join(parts: Sequence[CodedItem], marking: Mapping[Question, Question]) -> CodedItem:
    pieces, length = list[str](), 0
    passages: dict[str | None, dict[Question, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for part, lead in zip(parts, _leads(parts), strict=True):
        start = length + len(lead)
        pieces += lead, part.text
        length = start + len(part.text)
        for form in part.forms:
            for question in (one for one in marking if one in form.answers):
                found = _marked(question, form.answers[question].label, part.text)
                passages[form.annotator][marking[question]] += (
                    one | {"start": one["start"] + start, "end": one["end"] + start}
                    for one in found
                )
    forms = [
        Form(name, {question: Cells(orjson.dumps(ones).decode()) for question, ones in own.items()})
        for name, own in passages.items()
    ]
    fields = _common([part.fields for part in parts])
    name = fields.pop("document", parts[0].key)
    return CodedItem(name, "".join(pieces), fields, _common([p.metadata for p in parts]), forms)


def _leads(parts: Sequence[CodedItem]) -> Iterator[str]:
    """Yield what stands before each item: a gap, and in a transcript the question and speaker."""
    last_prompt = last_speaker = None
    for number, part in enumerate(parts):
        prompt, speaker = part.metadata.get(IN_REPLY_TO), part.metadata.get("speaker")
        asked = f"{prompt}{_GAP}" if prompt and prompt != last_prompt else ""
        named = f"{speaker}: " if speaker and (asked or speaker != last_speaker) else ""
        yield (_GAP if number else "") + asked + named
        last_prompt, last_speaker = prompt, speaker


def _marked(question: Question, cell: str, text: str) -> list[dict[str, Any]]:
    """Return an answer as passages. "None applies" and "cannot tell" have none."""
    if question.kind == "passages":
        return list(orjson.loads(cell)) if cell.startswith("[{") else []
    known = {label.name for label in question.labels}
    names = [name for name in cell.split(SEPARATOR) if name in known]
    return [{"start": 0, "end": len(text), "label": name} for name in names]


def _common(cells: Sequence[dict[str, str]]) -> dict[str, str]:
    return {name: one for name, one in cells[0].items() if all(c.get(name) == one for c in cells)}
