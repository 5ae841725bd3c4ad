"""A project with a filter and a question behind it, for the tests of models by question."""

from annotation.answers.saves import save_answer
from annotation.codebook import spec
from annotation.editor.versions import publish
from tests.classifier.corpus import catch_up_models, topic_items, topic_of
from tests.classifier.corpus import give_answers_as_gold as give_gold
from tests.factories import make_member, make_project

PAGES, API = "/projects/study/models/", "/api/v1/projects/study/"
NEWS = {
    "questions": [
        {"name": "outdoors", "labels": ["Yes", "No"]},
        {
            "name": "topic",
            "ask_if": {"outdoors": ["Yes"]},
            "cannot_tell": True,
            "labels": ["Sport", "Weather"],
        },
        {"name": "sources", "kind": "number", "required": False},
    ]
}


def answers_for(item):
    """Money is not outdoors, and nobody can tell the topic of every fourth item on the weather."""
    if topic_of(item) == "Money":
        return {"outdoors": ["No"]}
    is_unclear = int(item.key) % 12 == 2
    return {"outdoors": ["Yes"], "topic": ["(cannot tell)" if is_unclear else topic_of(item)]}


def news_project(items=150, gold=90, **options):
    project = make_project(codebook=NEWS, items=topic_items(items), **options)
    give_gold(project, project.items.order_by("id")[:gold], answers_for)
    return project


def answer_blind(project, answers=answers_for, names=("ann",)):
    items = list(project.items.filter(blind=True))
    for member in [make_member(project, name) for name in names]:
        for item in items:
            save_answer(member, item_id=item.pk, answers=answers(item), ahead=-1)
    return items


def when_done(client, address):
    client.get(address)
    catch_up_models()
    return client.get(address)


def revise(project, change):
    edited = spec.to_spec(project.codebook)
    change(edited)
    publish(project, spec.from_spec(edited), by=None)
    project.refresh_from_db()
