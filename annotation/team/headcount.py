"""The facts about a team on which the rules for items depend."""

from annotation.answers.gold import rules_changed
from annotation.models import Member, Project, Role


def recount_team(project: Project) -> None:
    """Call this, holding the project's lock, after any change to its members."""
    members = list(project.members.all())
    present = [member for member in members if member.status != Member.Status.REMOVED]
    # In a team of curators and admins alone, it is they who will annotate.
    expected = [member for member in present if member.role == Role.ANNOTATOR] or present
    lone = len({*expected, *(member for member in members if member.answered)}) <= 1
    active = sum(
        member.annotates
        and member.status == Member.Status.ACTIVE
        and not (project.has_training and member.training == Member.Training.FAILED)
        for member in members
    )

    now_alone = lone and not project.lone_annotator
    everyone_changed = (
        active != project.active_annotators and project.blind_coders == Project.EVERYONE
    )
    project.lone_annotator, project.active_annotators = lone, active
    project.save(update_fields=["lone_annotator", "active_annotators"])
    if now_alone or everyone_changed:
        rules_changed(project)
