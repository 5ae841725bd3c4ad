from typing import Any

from django.dispatch import receiver

from annotation.models import Member
from annotation.team.members import pseudonymised


@receiver(pseudonymised)
def forget_reports(*, member: Member, **signal: Any) -> None:
    """They name annotators, and would keep the old name until they are next computed."""
    member.project.reports.only("id").delete()
