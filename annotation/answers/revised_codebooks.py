"""Which versions of a codebook revised it. Answers from either side of one are not pooled."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

from annotation.codebook import Codebook
from annotation.codebook.changes import reads_alike
from annotation.codebook.spec import from_spec
from annotation.editor.versions import NONE_EXAMPLES
from annotation.errors import InputError
from annotation.models import CodebookVersion, Project

# In place of a version's number: pool them.
ALL_VERSIONS = "all"


def revising_versions(project: Project) -> list[int]:
    """Return, for each version's number from 0, the last version that revised the codebook."""
    numbers = range(project.version + 1)
    revised = (n if n < 2 or _revises(project.pk, project.seed, n) else 0 for n in numbers)
    return list(accumulate(revised, max))


def versions_alike(project: Project, number: int) -> list[int]:
    """Return this version and those that no revision parts from it, in order."""
    revising = revising_versions(project)
    return [n for n, revision in enumerate(revising) if revision == revising[number]]


def version_measured(
    project: Project, asked: int | str | None, *, basis: str, round: int, begun_under: Iterable[int]
) -> int | None:
    """Return the revision on whose items a report rests, or None if it takes all items.

    Unless another is `asked` for, that is the one in force; for a round of coding again, the last
    that it reached. `begun_under` has the versions of the items' first answers, imports aside.
    """
    if asked == ALL_VERSIONS or (not asked and basis == "imported"):
        return None
    revising = revising_versions(project)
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
def _revises(project_id: int, seed: int, number: int) -> bool:
    """New examples, names and keys leave the instrument as it was, and so its verdict."""
    versions = CodebookVersion.objects.filter(project=project_id, number__in=[number - 1, number])
    old, new = (from_spec(version.spec) for version in versions.order_by("number"))
    return not reads_alike(old, new) or _instructions(old) != _instructions(new)


def _instructions(codebook: Codebook) -> object:
    nodes = [(node.id, node.definition, node.retired) for _, node in codebook.walk()]
    return nodes, codebook.allow_none, codebook.guidelines.partition(NONE_EXAMPLES)[0].strip()
