"""Between answers, as tuples of label ids, and the ids under which a project stores them."""

from annotation.codebook import LabelIds
from annotation.codebook.levels import agree
from annotation.db import sql
from annotation.models import Project


def store(project: Project, answer: LabelIds) -> int:
    """The id of this answer's label set, which is added if it is new."""
    parameters = [project.pk, ",".join(map(str, answer))]
    find = 'SELECT id FROM annotation_labelset WHERE project_id = %s AND "key" = %s'
    if found := sql.row(find, parameters):
        return found[0]
    sql.execute(
        'INSERT INTO annotation_labelset (project_id, "key") VALUES (%s, %s) '
        "ON CONFLICT DO NOTHING",
        parameters,
    )
    return sql.rows(find, parameters)[0][0]


def read(project: Project, key: str) -> LabelIds:
    """A label set's key as the answer that it is today, after merges."""
    return project.codebook.resolve(map(int, key.split(","))) if key else ()


def answers(project: Project) -> dict[int, LabelIds]:
    """Every label set of the project by id. After a merge, several can be the same answer."""
    return {id: read(project, key) for id, key in project.label_sets.values_list("id", "key")}


def names(project: Project, key: str | None) -> list[str] | None:
    """A label set's key as the names of its labels today; None for no answer."""
    return None if key is None else project.codebook.names(read(project, key))


def match(project: Project, given: str | None, expected: str | None) -> bool:
    """Whether two label sets' keys are the same answer, as far as their valences are known."""
    if given is None or expected is None:
        return False
    return agree(project.codebook, read(project, given), read(project, expected))


def lacking_valence(project: Project) -> list[int]:
    """The ids of the label sets that have a label of unknown valence."""
    codebook = project.codebook
    if not codebook.has_valence:
        return []
    return [id for id, answer in answers(project).items() if codebook.lacks_valence(answer)]
