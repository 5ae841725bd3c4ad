"""What a paper says of a project's pilots."""

from itertools import pairwise
from typing import Any

from annotation.models import Assignment, Project
from annotation.rounds.answers import assignments_of


def list_answered_pilots(project: Project) -> list[dict[str, Any]]:
    """Return how many items each pilot had answers to, and whether a new codebook followed it."""
    pilots = []
    for round in project.rounds.filter(is_pilot=True).order_by("number"):
        answers = assignments_of(round).filter(status=Assignment.Status.ANSWERED)
        if items := answers.values("item").distinct().count():
            pilots.append((round, items))
    versions = [*(round.version or project.version for round, _ in pilots), project.version]
    return [
        {"name": round.name, "items": items, "revised": after > before}
        | {"discussed": round.discussed_at is not None}
        for (round, items), (before, after) in zip(pilots, pairwise(versions), strict=True)
    ]
