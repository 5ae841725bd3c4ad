"""A project whose blind sample is answered, with a simulated outside model."""

from annotation.answers.gold import settle_all
from annotation.answers.values import store_value
from annotation.models import Answer, Assignment
from classifier.acceptance import curves, steps
from classifier.raters.outside import store_predictions
from tests.classifier.corpus import TOPICS, topic_of, topic_project
from tests.factories import make_member


def is_sure(item):
    return int(item.key) % 4 > 0


def answer_sample(project, truth=lambda item: {"label": topic_of(item)}, items=None):
    """Two simulated annotators agree on every blind item. Bulk inserts keep the tests quick."""
    items = list(project.items.filter(blind=True) if items is None else items)
    questions = {one.name: one for one in project.codebook.questions}
    values = {
        pair: store_value(project, questions[pair[0]], questions[pair[0]].answer([pair[1]]))
        for pair in {pair for item in items for pair in truth(item).items()}
    }
    for member in (make_member(project, name) for name in ("ann", "ben")):
        given = Assignment.objects.bulk_create(
            Assignment(item=item, member=member, status="answered") for item in items
        )
        Answer.objects.bulk_create(
            Answer(
                assignment=one,
                question=questions[name].id,
                value_id=values[name, label],
                measured_id=values[name, label],
                changed_at=project.created_at,
            )
            for one in given
            for name, label in truth(one.item).items()
        )
    settle_all(project, [item.pk for item in items])


def load_model(project, name="LLM", *, confident=True):
    """It is right on the three quarters of the items of which it is sure, and wrong on the rest."""
    question = project.codebook.question()
    rows = [
        (
            item.pk,
            question.answer([TOPICS[(int(item.key) + (not is_sure(item))) % 3]]),
            (0.9 if is_sure(item) else 0.5) if confident else None,
        )
        for item in project.items.all()
    ]
    return store_predictions(project, question, name, rows)


def checked_project(items=300, **options):
    project = topic_project(items, gold=0, blind_share=0.5, **options)
    answer_sample(project)
    return project, load_model(project)


def accept(model, max_error=0.1):
    curve = curves.draw_curve(model)
    return steps.accept(curve, curve.choose(max_error=max_error), by=None)
