"""A small made-up corpus whose labels follow from its words."""

import datetime
import random
from collections import defaultdict

from annotation.answers.gold import set_by_hand
from annotation.answers.saves import save_answer
from annotation.codebook import question_spec
from annotation.db.locks import locked
from annotation.items.additions import NewItem
from annotation.jobs.runner import catch_up
from annotation.models import Job
from classifier.models import ModelOptions
from classifier.training.new_version import train_project
from tests.factories import make_member, make_project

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
        date = datetime.date(2024, 1, 1) + datetime.timedelta(number)
        items.append(NewItem(str(number), text, date=date, metadata={"desk": "AB"[number % 2]}))
    return items


def topic_of(item):
    return TOPICS[int(item.key) % 3]


def topic_project(items=150, gold=60, **options):
    question = question_spec.from_names(set(TOPICS), multiple=False, scale="nominal")
    items = topic_items(items) if isinstance(items, int) else items
    project = make_project(codebook=question, items=items, **options)
    give_gold(project, project.items.order_by("id")[:gold])
    return project


def give_gold(project, items, label=topic_of):
    name = project.codebook.question().name
    give_answers_as_gold(project, items, lambda item: {name: [label(item)]})


def give_answers_as_gold(project, items, answers):
    """`answers` gives an item's labels by question name."""
    alike = defaultdict(list)
    for item in items:
        alike[tuple(project.codebook.parse(answers(item)).items())].append(item.pk)
    with locked(project):
        for values, ids in alike.items():
            set_by_hand(project, ids, dict(values), state="imported")


def catch_up_models():
    """Run every job that is due but the report on reliability, which no model rests on."""
    catch_up(Job.objects.exclude(kind="report"))


def options_of(project, question=None):
    return ModelOptions.of(project, project.codebook.question(question))


def train_one(project):
    (version,) = train_project(project)
    return version


def answer_blind(project, names=("ann", "ben"), *, limit=None, label=None):
    """Simulated annotators answer the blind items. The second one slips on every seventh."""
    items = list(project.items.filter(blind=True, answer_count=0).order_by("rank")[:limit])
    members = [make_member(project, name) for name in names]
    for turn, member in enumerate(members):
        for item in items:
            slip = turn and int(item.key) % 7 == 0
            given = label(item) if label else TOPICS[(int(item.key) + slip) % 3]
            # With no next item, so that nothing else is held.
            save_answer(member, item_id=item.pk, labels=[given], ahead=-1)
    return items
