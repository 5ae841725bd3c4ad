"""The JSON schema of a reply: flat and strict, with only the keywords that every provider takes."""

from typing import Any

from annotation.codebook import NONE_APPLIES, Codebook, Question
from annotation.codebook.question import CANNOT_TELL_NAME

Json = dict[str, Any]

# In a strict schema every field is required, so a question that is not answered needs a value.
NOT_ASKED = "(not asked)"


def reason_field(codebook: Codebook) -> str:
    """Return the name of the field for the reason, which no question has."""
    name = "reason"
    while codebook.has(name):
        name = f"your_{name}"
    return name


def reply_schema(codebook: Codebook) -> Json:
    """Return the schema. The reason comes first, so that the answers can follow from it."""
    fields = {question.name: _field(question) for question in codebook.in_use}
    return _object({reason_field(codebook): {"type": "string"}} | fields)


def without_enums(schema: Json) -> Json:
    """Return a schema less its lists of labels, for providers that limit their length."""
    loose = {key: value for key, value in schema.items() if key != "enum"}
    if "properties" in loose:
        loose["properties"] = {key: without_enums(one) for key, one in loose["properties"].items()}
    if "items" in loose:
        loose["items"] = without_enums(loose["items"])
    return loose


def may_be_left_out(question: Question) -> bool:
    return bool(question.ask_if) or not question.required


def _field(question: Question) -> Json:
    names, unsure = [*question.choices], [CANNOT_TELL_NAME] * question.cannot_tell
    if question.kind == "passages":
        passage = _object({"quote": {"type": "string"}, "label": _one_of(names + unsure)})
        return {"type": "array", "items": passage}
    if question.kind == "labels" and question.multiple:
        return {"type": "array", "items": _one_of(names + unsure)}
    if question.kind == "labels":
        empty = [NONE_APPLIES] * question.allow_none + [NOT_ASKED] * may_be_left_out(question)
        return _one_of(names + unsure + empty)
    kind = "number" if question.kind == "number" else "string"
    return {"type": [kind, "null"] if may_be_left_out(question) or unsure else kind}


def _one_of(names: list[str]) -> Json:
    return {"type": "string", "enum": names}


def _object(fields: Json) -> Json:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }
