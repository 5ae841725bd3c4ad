"""Simulated annotators, who know each text's model-written label and sometimes depart from it."""

import random
from dataclasses import dataclass

from annotation.codebook import Label, Question
from annotation.codebook.distance import answer_distance

# Labels that the simulated annotators mix up, so that the dashboard has something to point out.
CONFUSED = [
    ("Human Welfare", "Personal Welfare"),
    ("Power", "Independence"),
    ("Financials", "Sales"),
    ("Deals", "Mergers & Acquisitions"),
]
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
