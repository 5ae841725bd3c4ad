from typing import Any

from django.dispatch import receiver

from annotation.models import Member
from annotation.team.members import pseudonymised


@receiver(pseudonymised)
def forget_filtered_reports(*, member: Member, **signal: Any) -> None:
    """They name annotators, and unlike the main report are not computed again unasked."""
    member.project.reports.exclude(key="").only("id").delete()
