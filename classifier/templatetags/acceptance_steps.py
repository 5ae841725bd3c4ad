"""What is left to do once a question's labels are accepted."""

from django import template

from annotation.models import Project
from classifier.models import Predictor
from classifier.raters import versions

register = template.Library()


@register.filter
def with_people(project: Project) -> int:
    """Count the items that are still to be served, for any question."""
    # Apart, the first count needs only an index, and the second reads only a load under way.
    to_serve = project.stored_items.filter(vacancies__gt=0)
    return to_serve.count() - to_serve.filter(id__gt=project.last_item_id).count()


@register.filter
def still_to_accept(model: Predictor) -> list[Predictor]:
    """Return the same model for each other question that has no accepted labels."""
    project = model.project
    accepted = {model.question, *project.acceptances.values_list("question", flat=True)}
    found = (
        versions.listed(project, question).filter(name=model.name, prediction_count__gt=0).first()
        for question in project.codebook.with_labels
        if question.id not in accepted
    )
    return [one for one in found if one]
