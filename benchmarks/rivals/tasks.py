"""The work that every tool is given: its questions, its texts and a simulated annotator."""

import random
import re
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from annotation.codebook.spec import builtin
from benchmarks.texts import sentences

LABELS = [label.name for label in builtin("values").labels]
# No passage reaches into a text's first characters, by which a screen's text is told from the next.
OPENING = 40
# By question: the names of its labels, or its passages. Both are sorted.
Answer = dict[str, list[Any]]


class Passage(NamedTuple):
    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Question:
    name: str
    kind: Literal["one", "two", "passages"]
    labels: list[str]

    def answer(self, text: str, draw: random.Random) -> list[Any]:
        if self.kind != "passages":
            return sorted(draw.sample(self.labels, 2 if self.kind == "two" else 1))
        words = [word for word in re.finditer(r"\w+", text) if word.start() > OPENING]
        firsts = sorted(draw.sample(range(0, len(words) - 3, 6), len(self.labels)))
        return [
            Passage(words[first].start(), words[first + 3].end(), label)
            for first, label in zip(firsts, self.labels, strict=True)
        ]


@dataclass(frozen=True)
class Task:
    title: str
    questions: list[Question]
    sentences_per_text: int = 1

    def texts(self, count: int) -> list[str]:
        each = self.sentences_per_text
        drawn = sentences(count * each)
        return [" ".join(drawn[start : start + each]) for start in range(0, len(drawn), each)]

    def answer(self, text: str) -> Answer:
        """It follows from the text, so all tools get the same, and it can be checked later."""
        draw = random.Random(text)
        return {question.name: question.answer(text, draw) for question in self.questions}

    @property
    def keys(self) -> dict[tuple[str, str], str]:
        """A key for each question and label, for tools in which all questions listen at once."""
        pairs = [(one.name, label) for one in self.questions for label in one.labels]
        return dict(zip(pairs, "1234567890qwetyiop", strict=False))


VALUES = Task("one question", [Question("values", "two", LABELS)])
FORM = Task(
    "five questions",
    [
        Question("relevant", "one", ["Yes", "No"]),
        Question("frames", "two", ["Conflict", "Economy", "Morality", "Science", "Health"]),
        Question("tone", "one", ["Bleak", "Worried", "Neutral", "Calm", "Hopeful"]),
        Question("speaker", "one", ["Politician", "Expert", "Citizen"]),
        Question("blame", "one", ["Blames", "Spares"]),
    ],
)
HIGHLIGHTING = Task(
    "highlighting", [Question("evidence", "passages", ["Claim", "Source", "Reason"])], 4
)
TASKS = {"values": VALUES, "form": FORM, "highlighting": HIGHLIGHTING}
