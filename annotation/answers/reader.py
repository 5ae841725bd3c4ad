"""The answers that reliability measures, as conditions on assignments."""

from django.db.models import Q, QuerySet

from annotation.answers.bases import on_each_basis
from annotation.models import Assignment, Project

# Its author gave an answer before they saw gold or anyone else's.
HAS_MEASURED = Q(status=Assignment.Status.ANSWERED, measured__isnull=False)
# Training, checks, repeats and tie-breaks are on no basis.
MEASURED = HAS_MEASURED & Q(kind=Assignment.Kind.WORK)
ON_BASIS = on_each_basis(
    blind=Q(item__blind=True), assisted=Q(assisted=True), imported=Q(imported=True)
)


def measured_answers(project: Project, *bases: str) -> QuerySet[Assignment]:
    """Return the project's answers of all rounds on any of these bases, or else on all."""
    return Assignment.objects.filter(
        MEASURED,
        Q(*(ON_BASIS[basis] for basis in bases), _connector=Q.OR),
        member__in=list(project.members.values_list("id", flat=True)),
    )
