"""A text as overlapping runs of tokens, so that an encoder reads all of it."""

from tokenizers import Tokenizer

from annotation.errors import InputError
from classifier.learn import Example
from classifier.learn.targets import masked

MAX_TOKENS = 256
# Encoders of RoBERTa's family keep two of their positions for padding.
SPARE_POSITIONS = 2

Window = tuple[int, ...]


class Windows:
    def __init__(self, tokenizer: bytes, positions: int, *, context: bool) -> None:
        try:
            self._tokenizer = Tokenizer.from_buffer(tokenizer)
        except ValueError as error:
            raise InputError("The encoder's tokenizer.json cannot be read.") from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # A text that holds "</s>" means those four characters.
        self._tokenizer.encode_special_tokens = True
        marks = self._tokenizer.encode("").ids
        self._start, self._end = marks[:1], marks[1:]
        self.length = min(MAX_TOKENS, positions - SPARE_POSITIONS)
        self._beside = self.length // 8 if context else 0

    def of(self, example: Example) -> list[Window]:
        ids, end = self._ids(masked(example)[0]), self._end
        if self._beside and (example.before or example.after):
            before, after = self._ids(example.before), self._ids(example.after)
            end = [*end, *before[-self._beside :], *end, *after[: self._beside], *end]
        room = self.length - len(self._start) - len(end)
        # They overlap, so that a sentence that one cuts is whole in the next.
        last = max(len(ids) - room, 0)
        starts = [*range(0, last, room - room // 8), last]
        return [(*self._start, *ids[start : start + room], *end) or (0,) for start in starts]

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids
