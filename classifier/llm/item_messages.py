"""What is sent about one item: the version's system message, then examples, then the item."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from annotation.codebook import CANNOT_TELL, Passages, Question, fold
from annotation.codebook.question import CANNOT_TELL_NAME
from annotation.codebook.values import from_key, to_json
from classifier.llm.giveaways import MIN_QUOTED, Giveaways
from classifier.llm.nearest import WordIndex
from classifier.models import Prompt
from classifier.training.examples import read_examples

Messages = list[dict[str, str]]

BYTES_PER_TOKEN = 4
# Local servers read these in a message as the start of a turn, such as <|im_start|> and [INST].
_CONTROL_MARK = re.compile(r"<(?=[|｜/A-Za-z])|\[(?=/?[A-Z_]{4,}\])")


class Asking(NamedTuple):
    item_id: int
    text: str
    messages: Messages


class MessageWriter:
    """Writes a version's messages. No item's own answers or gold, or its copies', are in them."""

    def __init__(self, prompt: Prompt) -> None:
        self._nearest, self._system = prompt.nearest, Giveaways(prompt.text)
        found = prompt.examples.order_by("item").values_list(
            "item__text", "item__target", "answers"
        )
        self._examples = [_example(prompt, *row) for row in found]
        self._texts = [fold(one["text"]) for one in self._examples]
        self._index = WordIndex(self._texts)

    def about(self, item_ids: Sequence[int]) -> Iterator[Asking]:
        """Yield the messages for those of these items that still exist, in their order."""
        items = read_examples(item_ids)
        for id in filter(items.__contains__, item_ids):
            item = items[id]
            parts = {"before": item.before, "text": item.text, "after": item.after}
            shown = {key: part for key, part in (parts | {"target": item.target}).items() if part}
            examples = {"examples": self._nearest_to(item.text)} if self._examples else {}
            system = self._system.without(item.text)
            yield Asking(id, item.text, chat(system, examples | {"item": shown}))

    def _nearest_to(self, text: str) -> list[dict[str, Any]]:
        own = fold(text)
        is_long = len(own) >= MIN_QUOTED
        others = (
            self._examples[place]
            for place in self._index.rank(own)
            if not (own in self._texts[place] if is_long else own == self._texts[place])
        )
        return list(islice(others, self._nearest))


def chat(system: str, data: dict[str, Any]) -> Messages:
    """Return the two messages of a call. As JSON, no text can end its own field or turn."""
    content = json.dumps(data, ensure_ascii=False)
    content = _CONTROL_MARK.sub(lambda mark: f"\\u{ord(mark[0]):04x}", content)
    return [{"role": "system", "content": system}, {"role": "user", "content": content}]


def estimate_tokens(messages: Messages) -> int:
    return sum(len(one["content"].encode()) for one in messages) // BYTES_PER_TOKEN + 1


def _example(prompt: Prompt, text: str, target: str, keys: dict[str, str]) -> dict[str, Any]:
    answers = {
        question.name: _as_replied(question, keys[str(question.id)], text)
        for question in prompt.codebook.in_use
        if str(question.id) in keys
    }
    return {"text": text} | ({"target": target} if target else {}) | {"answers": answers}


def _as_replied(question: Question, key: str, text: str) -> Any:
    """Return a stored value in the form that the model is asked to give."""
    value = from_key(question, key)
    if isinstance(value, Passages):
        return [{"quote": text[a:b], "label": question.label(id).name} for a, b, id, _ in value]
    if value == CANNOT_TELL and question.kind != "labels":
        return [{"quote": "", "label": CANNOT_TELL_NAME}] if question.kind == "passages" else None
    if isinstance(value, tuple) and not question.multiple:
        return question.format(value)
    return to_json(question, value)
