"""Which versions of a codebook revised a question. Answers from either side are not pooled."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

from annotation.codebook import Question
from annotation.codebook.instructions import revised_questions
from annotation.codebook.spec import from_spec
from annotation.errors import InputError
from annotation.models import CodebookVersion, Project

# In place of a version's number: pool them.
ALL_VERSIONS = "all"


def revising_versions(project: Project, question: Question) -> list[int]:
    """Return, for each version's number from 0, the last version that revised the question.

    That is 1 until its first revision, in whichever version it was added.
    """
    revised = (
        n if n < 2 or question.id in _revised_in(project.pk, project.seed, n) else 0
        for n in range(project.version + 1)
    )
    return list(accumulate(revised, max))


def versions_alike(project: Project, question: Question, number: int) -> list[int]:
    """Return this version and those that no revision of the question parts from it, in order."""
    revising = revising_versions(project, question)
    return [n for n, revision in enumerate(revising) if revision == revising[number]]


def version_measured(
    project: Project,
    question: Question,
    asked: int | str | None,
    *,
    basis: str,
    round: int,
    begun_under: Iterable[int],
) -> int | None:
    """Return the revision on whose items a report rests, or None if it takes all items.

    Unless another is `asked` for, that is the one in force; for a round of coding again, the last
    that it reached. `begun_under` has the versions of the items' first answers, imports aside.
    """
    if asked == ALL_VERSIONS or (not asked and basis == "imported"):
        return None
    revising = revising_versions(project, question)
    if asked:
        return revising[int(asked)]
    begun = {revising[min(number, project.version)] for number in begun_under}
    last = max(begun, default=0) if round else revising[-1]
    return last if begun - {last} else None


def parse_version(project: Project, given: str) -> int | str:
    """Return the number of the version that a user named, or `ALL_VERSIONS`."""
    if given == ALL_VERSIONS:
        return given
    if given not in map(str, range(1, project.version + 1)):
        raise InputError(
            f'The codebook has no version "{given[:20]}": give a number up to {project.version}, '
            f'or "{ALL_VERSIONS}".',
            field="version",
        )
    return int(given)


@lru_cache(maxsize=4096)
def _revised_in(project_id: int, seed: int, number: int) -> frozenset[int]:
    versions = CodebookVersion.objects.filter(project=project_id, number__in=[number - 1, number])
    old, new = (from_spec(version.spec) for version in versions.order_by("number"))
    return revised_questions(old, new)
