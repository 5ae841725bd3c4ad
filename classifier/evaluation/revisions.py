"""Which answers a model may be held against, or a share rest on, after a revision."""

from typing import NamedTuple

from django.db.models import F, Q

from annotation.answers.reader import measured_answers
from annotation.answers.revised_codebooks import revising_versions, versions_alike
from annotation.answers.selection import ANSWERED, exists, of_same_item, selected
from annotation.codebook import Question
from annotation.models import Assignment, Item, Project


class LastRevision(NamedTuple):
    """The last revision of a question that people had answered before."""

    version: int
    # Selects the assignments that speak for the question as it is now.
    since: Q


def find_revision(project: Project, question: Question) -> LastRevision | None:
    """Return it, unless every independent answer was given to the question as it is now."""
    version = revising_versions(project, question)[-1]
    earlier = measured_answers(project, question, "unassisted").filter(answer__version__lt=version)
    if version == 1 or not earlier.exists():
        return None
    since = selected(project, question, {"version": version})
    # Items that were sent back for their label are no random sample, until all have been.
    kept = earlier.filter(item__round=F("round"), item__public=False)
    if kept.exclude(item__state=Item.State.EXCLUDED).exists():
        since &= Q(round=0)
    # An imported answer has the version of its loading, which says nothing.
    return LastRevision(version, since | Q(imported=True))


def sample_under(project: Project, question: Question, version: int) -> Q:
    """Select a version's assignments by when their items were begun, so they are a fair sample."""
    if question.ask_if:
        # Those who were not asked have no answer to go by, and they show how often it applies.
        alike = versions_alike(project, question, version)
        begun = of_same_item(Assignment.objects.filter(ANSWERED, imported=False))
        earlier, by_then = begun.filter(version__lt=alike[0]), begun.filter(version__lte=alike[-1])
        return Q(round=0) & ~exists(earlier) & exists(by_then)
    revision = find_revision(project, question)
    if revision and revision.version == version:
        return revision.since
    return Q(round=0) & selected(project, question, {"version": version})
