"""An answer of passages in each of its forms: as sent, as stored, and as the API gives it."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import orjson

from annotation.codebook.passages import Passage, Passages
from annotation.codebook.question import CANNOT_TELL, CANNOT_TELL_NAME, Question
from annotation.errors import InputError

MAX_PASSAGES = 5_000
MAX_PASSAGE_NOTE = 2_000
_FIELDS = {"start", "end", "label", "note", "text"}
_SHAPE = 'An answer to this question is a list of passages, each with "start", "end" and "label".'


class PassageList(list[dict[str, Any]]):
    """Passages as the API gives them. Its type tells "nothing to mark" from "none applies"."""

    def in_words(self) -> str:
        """Say how many passages each label has, such as "Claim (2), Source (1)"."""
        counts = Counter(one["label"] for one in self)
        return ", ".join(f"{name} ({count})" for name, count in counts.items()) or "nothing to mark"


def parse_passages(
    question: Question, sent: Any, text: str, *, allow_retired: bool = False
) -> Passages:
    """Check the passages that a caller sent for an item with this text, and return them."""
    if not isinstance(sent, list):
        raise InputError(_SHAPE)
    _check_count(len(sent))
    read = (_read_passage(question, one, text, allow_retired) for one in sent)
    return fit_passages(question, read, text)


def fit_passages(question: Question, passages: Iterable[Passage], text: str) -> Passages:
    """Return passages as an answer for an item with this text, less the spaces at their ends.

    Whatever stores passages calls this first, or `parse_passages`, which does. Only a load does
    not: it keeps a file's ends, so that its figures are those that others get from the file.
    """
    answer = Passages.of(_trimmed(one, text) for one in passages)
    _check_count(len(answer.marked))
    if not question.overlap and (pair := answer.find_overlap()):
        raise InputError(
            f"{_name(pair[0])} overlaps the one from {pair[1].start} to {pair[1].end}, which this "
            "question does not allow."
        )
    if not answer.marked and not question.allow_none:
        raise InputError('This question needs a passage: it has no "nothing to mark".')
    return answer


def passages_to_key(answer: Passages) -> str:
    """Return JSON with a list for each passage: start, end, label id and any note."""
    return orjson.dumps([one[: 4 if one.note else 3] for one in answer]).decode()


def passages_from_key(question: Question, key: str) -> Passages:
    """Return stored passages as they read today, after merges of labels."""
    stored = tuple(Passage(*one) for one in orjson.loads(key))
    if all(one.label in question.position for one in stored):
        return Passages(stored)
    return Passages.of(one._replace(label=question.label(one.label).id) for one in stored)


def stored_label_ids(key: str) -> set[int]:
    """Return the label ids in stored passages, as they were before any merge."""
    return {one[2] for one in orjson.loads(key)}


def passages_to_json(question: Question, answer: Passages) -> PassageList:
    return PassageList(
        {"start": start, "end": end, "label": question.label(label).name}
        | ({"note": note} if note else {})
        for start, end, label, note in answer
    )


def _check_count(count: int) -> None:
    if count > MAX_PASSAGES:
        raise InputError(f"An answer can have at most {MAX_PASSAGES:,} passages.")


def _name(passage: Passage) -> str:
    return f"The passage from {passage.start} to {passage.end}"


def _read_passage(question: Question, sent: Any, text: str, allow_retired: bool) -> Passage:
    if not isinstance(sent, dict) or not sent.keys() >= {"start", "end", "label"}:
        raise InputError(_SHAPE)
    if unknown := sent.keys() - _FIELDS:
        raise InputError(
            f'A passage has no "{str(min(unknown))[:40]}"; it can have a "note" and its "text".'
        )
    label, note = sent["label"], sent.get("note") or ""
    if isinstance(label, bool) or not isinstance(label, str | int) or not isinstance(note, str):
        raise InputError("A passage has the name of one label, and its note is a text.")
    ids = question.choices.get(str(label)) or (question.find(str(label)).id,)
    if ids == CANNOT_TELL:
        raise InputError(f'"{CANNOT_TELL_NAME}" is a whole answer, and no label for a passage.')
    if not allow_retired and question.label(ids[0]).node.retired:
        raise InputError(f'The label "{question.label(ids[0]).name}" has been retired.')
    passage = Passage(_offset(sent["start"]), _offset(sent["end"]), ids[0], note)
    # A sender who counts UTF-16 units or bytes can have that noticed.
    if sent.get("text") not in (None, found := text[passage.start : passage.end]):
        raise InputError(
            f'{_name(passage)} is "{found[:60]}", not "{str(sent["text"])[:60]}": offsets count '
            "code points from 0, and the end is left out."
        )
    return passage


def _offset(sent: Any) -> int:
    # R and pandas send 4 as 4.0.
    if isinstance(sent, bool) or not isinstance(sent, int | float) or sent % 1 or abs(sent) > 2**31:
        raise InputError('The "start" and "end" of a passage are whole numbers of characters.')
    return int(sent)


def _trimmed(passage: Passage, text: str) -> Passage:
    start, end, label, note = passage
    if start >= end:
        raise InputError(f"{_name(passage)} must end after it starts.")
    if start < 0 or end > len(text):
        raise InputError(f"{_name(passage)} is outside the text, which has {len(text)} characters.")
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    if start == end:
        raise InputError(f"{_name(passage)} holds only spaces.")
    return Passage(start, end, label, note and _tidy_note(note))


def _tidy_note(note: str) -> str:
    if len(note) > MAX_PASSAGE_NOTE:
        raise InputError(f"A passage's note can have at most {MAX_PASSAGE_NOTE:,} characters.")
    if re.search(r"[\0\ud800-\udfff]", note):
        raise InputError("A passage's note cannot hold a NUL or a broken character.")
    return re.sub(r"\r\n?", "\n", note.strip())
