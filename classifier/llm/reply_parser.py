"""Reading a model's reply. Servers may ignore the schema, so everything is checked here."""

import re
from typing import Any

import orjson

from annotation.codebook import CANNOT_TELL, Codebook, Question, Value
from annotation.codebook.codebook import Values
from annotation.codebook.passage_values import MAX_PASSAGES, fit_passages
from annotation.codebook.values import parse_value
from annotation.errors import InputError
from classifier.llm.quotations import locate
from classifier.llm.reply_schema import NOT_ASKED, reason_field

MAX_REASON = 1_000
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


def parse_reply(codebook: Codebook, content: str, text: str) -> tuple[Values, str]:
    """Return the answers and the reason in a reply about an item with this text.

    It raises `InputError` unless the reply is a whole answer. An answer to a question that the
    model's own earlier answers rule out is dropped, since no flat schema can forbid one.
    """
    fields = _json_object(content)
    values: Values = {}
    for question in codebook.in_use:
        if not codebook.asks(question, values):
            continue
        value = _value(question, fields[question.name], text) if question.name in fields else None
        if value is not None:
            values[question.id] = value
    codebook.check_answers(values)
    reason = fields.get(reason_field(codebook))
    return values, reason.strip()[:MAX_REASON] if isinstance(reason, str) else ""


def _json_object(content: str) -> dict[str, Any]:
    """Read one object, after any thinking aloud. It may stand in a Markdown fence."""
    content = content.strip()
    if content.startswith("<think>"):
        content = content.partition("</think>")[2].strip()
    if fenced := _FENCED.fullmatch(content):
        content = fenced[1]
    try:
        fields = orjson.loads(content)
    except orjson.JSONDecodeError:
        raise InputError("It is not JSON." if content else "It is empty.") from None
    if not isinstance(fields, dict):
        raise InputError("It is not a JSON object.")
    return fields


def _value(question: Question, sent: Any, text: str) -> Value | None:
    if sent is None and question.kind in ("number", "text") and question.cannot_tell:
        return CANNOT_TELL
    if sent is None or sent == NOT_ASKED:
        return None
    if question.kind == "passages" and sent != []:
        return _passages(question, sent, text)
    return parse_value(question, sent, text=text)


def _passages(question: Question, sent: Any, text: str) -> Value:
    entries = sent if isinstance(sent, list) and len(sent) <= MAX_PASSAGES else [None]
    pairs = [(one.get("quote"), one.get("label")) for one in entries if isinstance(one, dict)]
    texts = [(q, label) for q, label in pairs if isinstance(q, str) and isinstance(label, str)]
    if len(texts) < len(entries):
        raise InputError(f'"{question.name}" is not a list of quotes with labels.')
    labels = [question.answer([label]) for _, label in texts]
    if labels == [CANNOT_TELL]:
        return CANNOT_TELL
    if CANNOT_TELL in labels or () in labels:
        raise InputError(f'A quote in "{question.name}" has no label of the codebook.')
    quoted = [(quote, ids[0]) for (quote, _), ids in zip(texts, labels, strict=True)]
    return fit_passages(question, locate(text, quoted), text)
