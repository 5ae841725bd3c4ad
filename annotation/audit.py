from typing import Literal

from annotation.models import AuditEntry, Member, Project

# An "export" is of the study's data. A "download" is a list to read or to pay by.
Topic = Literal["members", "codebook", "gold", "settings", "data", "export", "download", "models"]


def record(
    project: Project, topic: Topic, detail: str, *, by: Member | None, about: Member | None = None
) -> None:
    """Log a change. `by` is None for the command line. Keep people's names out of `detail`."""
    AuditEntry.objects.create(project=project, topic=topic, detail=detail, actor=by, subject=about)
