"""Simulated annotators, who know each text's model-written label and sometimes depart from it."""

import random
from dataclasses import dataclass
from typing import Any

from annotation.codebook import Codebook, Label, Question, Value, Values
from annotation.codebook.distance import answer_distance
from annotation.codebook.values import to_json

# Labels that the simulated annotators mix up, so that the dashboard has something to point out.
CONFUSED = [
    ("Human Welfare", "Personal Welfare"),
    ("Power", "Independence"),
    ("Financials", "Sales"),
    ("Deals", "Mergers & Acquisitions"),
]
NOTES = ("Hard to call on a first reading.", "The last paragraph changes the picture.")
_RIVALS = dict(CONFUSED) | {b: a for a, b in CONFUSED}


@dataclass
class SimulatedAnnotator:
    question: Question
    error_rate: float
    draw: random.Random

    def answer(self, intended: list[str]) -> list[str]:
        chosen = {self._judge(self.question.find(name)).name for name in intended}
        if self.question.multiple and self.draw.random() < self.error_rate:
            chosen ^= {self.draw.choice(self.question.labels).name}
        return sorted(chosen)

    def _judge(self, label: Label) -> Label:
        rival = _RIVALS.get(label.node.name)
        if rival and self.draw.random() < 2 * self.error_rate:
            return self.question.find(label.name.replace(label.node.name, rival))
        if self.draw.random() >= self.error_rate:
            return label
        # Near misses are far likelier than wild ones.
        others = [other for other in self.question.labels if other != label]
        distances = [answer_distance(self.question, (label.id,), (other.id,)) for other in others]
        return self.draw.choices(others, [1.01 - distance for distance in distances])[0]


def simulate_answers(
    codebook: Codebook, intended: Values, error_rate: float, draw: random.Random
) -> dict[str, Any]:
    """Return one simulated annotator's answers, by name, to the questions that they are asked."""
    given: Values = {}
    for question in codebook.in_use:
        if not codebook.asks(question, given):
            continue
        if question.kind != "text":
            given[question.id] = _near(question, intended.get(question.id), error_rate, draw)
        elif draw.random() < 2 * error_rate:
            given[question.id] = draw.choice(NOTES)
    return {codebook.by_id[id].name: to_json(codebook.by_id[id], one) for id, one in given.items()}


def _near(question: Question, value: Value | None, error_rate: float, draw: random.Random) -> Value:
    """Return the value or a near miss. There is none after a slip on the filter question."""
    if isinstance(value, float):
        return abs(value + draw.choice((-1, 1)) * (draw.random() < 2 * error_rate))
    labels = value if isinstance(value, tuple) else (draw.choice(question.labels).id,)
    if not question.position.keys() >= set(labels):
        return labels
    if question.scale != "nominal":
        step = draw.choice((-1, 1)) * (draw.random() < 4 * error_rate)
        place = min(max(question.position[labels[0]] + step, 0), len(question.labels) - 1)
        return (question.labels[place].id,)
    names = SimulatedAnnotator(question, error_rate, draw).answer(question.names(labels))
    return question.answer(names) if names else labels
