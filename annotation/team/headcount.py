"""The facts about a team on which the rules for items depend."""

from django.db.models import Q

from annotation.answers.facts import CAN_WORK
from annotation.answers.gold import rules_changed, settle_all
from annotation.db import sql
from annotation.jobs.due import want_if_large
from annotation.models import Member, Project, Role


def recount_team(project: Project) -> None:
    """Bring the project in line with a change to its members. The caller holds its lock."""
    # Workers come and go in hundreds. They are no part of "everyone", who answer each blind item.
    members = list(project.members.filter(worker=None))
    present = [member for member in members if member.status != Member.Status.REMOVED]
    # In a team of curators and admins alone, it is they who will annotate.
    expected = [member for member in present if member.role == Role.ANNOTATOR] or present
    lone = len({*expected, *(member for member in members if member.answered)}) <= 1
    lone = lone and not project.crowds.filter(Q(is_open=True) | Q(workers__isnull=False)).exists()
    active = sum(
        member.annotates
        and not member.set_aside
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
    else:
        hand_over_follow_ups(project)


def hand_over_follow_ups(project: Project) -> None:
    """Free the follow-ups of those who can no longer work, and return them to those who can."""
    if project.codebook.is_plain:
        return
    misplaced = sql.rows(
        "SELECT DISTINCT a.item_id FROM annotation_member m "
        "JOIN annotation_assignment a ON a.member_id = m.id "
        f"WHERE m.project_id = %s AND a.due IS NOT NULL AND (a.due = '[]') = {CAN_WORK}",
        [project.pk, project.has_training],
    )
    items = [id for (id,) in misplaced]
    if not want_if_large(project, "settle", len(items) * len(project.codebook.in_use)):
        settle_all(project, items)
