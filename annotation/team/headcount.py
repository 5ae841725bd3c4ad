"""The facts about a team on which the rules for items depend."""

from django.db.models import Q

from annotation.answers.gold import rules_changed, settle_all
from annotation.jobs.due import want_if_large
from annotation.models import Assignment, Member, Project, Role


def recount_team(project: Project) -> None:
    """Bring the project in line with a change to its members. The caller holds its lock."""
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
    elif not project.codebook.is_plain:
        _hand_over_follow_ups(project, members)


def _hand_over_follow_ups(project: Project, members: list[Member]) -> None:
    """Free the follow-ups of those who can no longer work, and return them to those who can."""
    can_work = Q(member__in=project.workers)
    misplaced = Assignment.objects.filter(member__in=members, due__isnull=False).filter(
        (can_work & Q(due=[])) | (~can_work & ~Q(due=[]))
    )
    items = set(misplaced.values_list("item", flat=True))
    if not want_if_large(project, "settle", len(items) * len(project.codebook.in_use)):
        settle_all(project, items)
