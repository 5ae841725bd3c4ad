"""Taking an item's text out of a prompt, where an example or remark would give its answer away."""

import re

from annotation.codebook import fold
from classifier.llm.system_message import CODEBOOK_HEADING, EXAMPLE, LABEL_MARK

# A shorter text can turn up in any sentence by chance, unless it stands in quotation marks.
MIN_QUOTED, MIN_WORDS_IN_MARKS = 30, 3
LEFT_OUT = "[left out]"
_MARKS = "[\"'“”‘’«»„]"


class Giveaways:
    """A system message, or a part of one, made ready to be searched for many texts."""

    def __init__(self, message: str) -> None:
        self.message = message
        self._start = max(0, message.find(CODEBOOK_HEADING))
        self._folded = fold(message[self._start :])

    def without(self, text: str) -> str:
        """Return the message less the examples that are this text, and other quotations of it."""
        folded = fold(text)
        if folded not in self._folded:
            return self.message
        lines = self.message[self._start :].split("\n")
        rest = "\n".join(line for line in lines if not _is_example_of(line, folded))
        words = text.split()
        pattern = r"\s+".join(map(re.escape, words))
        if len(folded) < MIN_QUOTED:
            pattern = f"{_MARKS}{pattern}{_MARKS}"
        if len(folded) >= MIN_QUOTED or len(words) >= MIN_WORDS_IN_MARKS:
            # A label keeps its name, even for an item that reads the same.
            names = rf'(^ *{re.escape(LABEL_MARK)}".*)'
            rest = re.sub(
                f"{names}|{pattern}", lambda one: one[1] or LEFT_OUT, rest, flags=re.I | re.M
            )
        return self.message[: self._start] + rest


def _is_example_of(line: str, text: str) -> bool:
    """Whether it is a label's example or a list's entry, perhaps with a remark in brackets."""
    line = line.lstrip()
    if not line.startswith((EXAMPLE, "- ")):
        return False
    shown = fold(line.partition(" ")[2])
    is_part = line.startswith(EXAMPLE) and len(text) >= MIN_QUOTED and text in shown
    return is_part or shown == text or shown.startswith(f"{text} (")
