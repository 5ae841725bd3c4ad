"""The items that a question's prevalence is a share of.

An answer is in scope if it gives the question a label or "none applies". It is not if the question
was not asked, was left empty, or got "cannot tell".
"""

from typing import Any

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.db.models.functions import Coalesce

from annotation.answers.reader import ON_BASIS, with_answer
from annotation.answers.values import stored_labels
from annotation.codebook import CANNOT_TELL, Question
from annotation.models import Answer, Assignment, Project
from classifier.evaluation.independent import answers_of
from classifier.raters.questions import filters_of

# What stands in place of a value's id for an answer that is out of scope.
OUT_OF_SCOPE = 0
ALL_ITEMS = "all items"


def share_of(project: Project, question: Question) -> str:
    """Return the scope in words, such as "all items" or "items where relevant is Yes"."""
    limits = [
        *[project.codebook.condition_in_words(question)] * bool(question.ask_if),
        *[f"{question.name} was answered"] * (not question.required),
        *["annotators could tell"] * bool(_cannot_tell_ids(project, question)),
    ]
    return f"items where {' and '.join(limits)}" if limits else ALL_ITEMS


def chances_to_answer(project: Project, question: Question, *bases: str) -> QuerySet[Any]:
    """Select the assignments on these bases that show whether their item is in scope.

    Each has as `in_scope` the id of its value, or `OUT_OF_SCOPE`.
    """
    if question.required and not question.ask_if:
        found = answers_of(project, question, *bases)
    else:
        measured = Answer.objects.filter(assignment=OuterRef("pk"), measured__isnull=False)
        if question.required:
            deciding = (question, *filters_of(project.codebook, question))
            measured = measured.filter(question__in=[one.id for one in deciding])
        found = with_answer(Assignment.objects.all(), question).filter(
            Q(*(ON_BASIS[basis] for basis in bases), _connector=Q.OR),
            Exists(measured),
            status=Assignment.Status.ANSWERED,
            kind=Assignment.Kind.WORK,
            member__in=list(project.members.values_list("id", flat=True)),
        )
    cannot_tell = Q(answer__measured__in=_cannot_tell_ids(project, question))
    given = Coalesce("answer__measured", OUT_OF_SCOPE, output_field=Answer._meta.pk)
    value = Case(When(cannot_tell, then=OUT_OF_SCOPE), default=given, output_field=Answer._meta.pk)
    return found.annotate(in_scope=value)


def _cannot_tell_ids(project: Project, question: Question) -> list[int]:
    return [id for id, labels in stored_labels(project, question).items() if labels == CANNOT_TELL]
