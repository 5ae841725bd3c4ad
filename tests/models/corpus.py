"""A small made-up corpus whose labels follow from its words."""

import random

from annotation.codebook import spec
from annotation.items.adding import NewItem
from annotation.locking import locked
from annotation.work.standing import set_by_hand
from tests.factories import make_project

WORDS = {
    "Sport": ["goal", "match", "coach", "league", "striker", "stadium"],
    "Money": ["bank", "loan", "profit", "shares", "budget", "interest"],
    "Weather": ["rain", "storm", "frost", "sunshine", "clouds", "wind"],
}
TOPICS = list(WORDS)


def topic_items(count, start=0):
    items = []
    for number in range(start, start + count):
        topic, draw = TOPICS[number % 3], random.Random(number)
        text = f"The {' and the '.join(draw.sample(WORDS[topic], 3))}, report {number}."
        items.append(NewItem(str(number), text, metadata={"desk": "AB"[number % 2]}))
    return items


def topic_of(item):
    return TOPICS[int(item.key) % 3]


def topic_project(items=150, gold=60, **options):
    codebook = spec.from_names(set(TOPICS), multiple=False, scale="nominal")
    items = topic_items(items) if isinstance(items, int) else items
    project = make_project(codebook=codebook, items=items, **options)
    give_gold(project, project.items.order_by("id")[:gold])
    return project


def give_gold(project, items, label=topic_of):
    with locked(project):
        for item in list(items):
            gold = project.codebook.answer([label(item)])
            set_by_hand(project, [item.pk], state="imported", gold=gold)
