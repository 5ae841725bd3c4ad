"""Small invented corpora whose labels follow from their words."""

import random

from annotation.codebook.question_spec import from_names
from classifier.learn import Example

TOPICS = {
    "Food": ["bread", "soup", "cheese", "dinner", "recipe", "baker"],
    "Money": ["bank", "loan", "price", "wage", "budget", "taxes"],
    "Sport": ["goal", "match", "coach", "league", "runner", "tennis"],
}
FILLER = [
    f"{a}{b}" for a in ("mo", "ki", "zu", "ne", "fa", "ly") for b in ("rix", "bel", "vun", "dah")
]
SINGLE = from_names(TOPICS)
SETS = from_names(TOPICS, multiple=True)


def sentence(draw, words):
    return " ".join(draw.sample([*words, *draw.sample(FILLER, 4)], len(words) + 4))


def corpus(question, size, seed=0):
    draw = random.Random(seed)
    examples, answers = [], []
    for _ in range(size):
        topics = draw.sample(list(TOPICS), draw.choice([0, 1, 1, 2]) if question.multiple else 1)
        words = [word for topic in topics for word in draw.sample(TOPICS[topic], 2)]
        examples.append(Example(sentence(draw, words)))
        answers.append(question.answer(topics))
    return examples, answers


def accuracy(predictions, answers):
    return sum(p.answer == a for p, a in zip(predictions, answers, strict=True)) / len(answers)
