"""The facts from which a guide is made. Each is read once, and only if it is needed."""

from functools import cached_property

from django.db.models import Sum
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from annotation.guide.backlog import read_backlog
from annotation.guide.forecast import Backlog
from annotation.guide.paces import Pace, read_paces
from annotation.guide.registry import Link
from annotation.models import Assignment, Member
from annotation.onboarding.training_round import is_held_back
from annotation.projects.progress import item_counts
from annotation.work import hands

# With fewer answers than this, people are trying things out and no stage has been passed over.
MIN_UNDER_WAY = 50


class Study:
    """A project, as one member finds it now."""

    def __init__(self, member: Member) -> None:
        self.member, self.project, self.now = member, member.project, timezone.now()

    def link(self, view: str, title: str, *args: int, **query: str) -> Link:
        url = reverse(view, args=[self.project.slug, *args])
        return Link(title, f"{url}?{urlencode(query)}" if query else url)

    def admin_link(self, view: str, title: str) -> Link | None:
        return self.link(view, title) if self.member.is_admin else None

    @property
    def annotate_link(self) -> Link:
        return self.link(
            "work:annotate", f"{'Go on' if self.member.answered else 'Start'} annotating"
        )

    @cached_property
    def counts(self) -> dict[str, int]:
        return item_counts(self.project)

    @cached_property
    def backlog(self) -> Backlog:
        return read_backlog(self.project)

    @cached_property
    def main_answers(self) -> int:
        """How many answers have been given or loaded outside pilots, and are not set aside."""
        members, kinds = self.project.members.filter(set_aside=False), Assignment.Kind
        # Repeating its condition lets SQLite use the small index of the rows that are not work.
        piloted = Assignment.objects.exclude(kind=kinds.WORK).filter(
            member__in=members, kind=kinds.PILOT, answered_at__isnull=False
        )
        return members.aggregate(sum=Sum("answered", default=0))["sum"] - piloted.count()

    @property
    def is_under_way(self) -> bool:
        """Whether the main coding has come so far that setting up is behind it."""
        items = self.project.item_count
        return bool(items) and (
            self.main_answers >= min(MIN_UNDER_WAY, items) or not self.counts["open"]
        )

    @property
    def is_coded(self) -> bool:
        return (
            bool(self.project.item_count) and not self.counts["open"] and not self.backlog.answers
        )

    @cached_property
    def has_own_work(self) -> bool:
        """Whether the member would be given an item now."""
        member = self.member
        if member.status != Member.Status.ACTIVE or member.set_aside:
            return False
        if is_held_back(member):
            return member.training == Member.Training.DUE
        return hands.count_left(member, at_most=1) > 0

    @cached_property
    def paces(self) -> list[Pace]:
        """Those of everyone who annotates, or for an annotator their own."""
        if not self.member.is_curator:
            return read_paces([self.member], set(), self.now)
        members = self.project.members.filter(annotates=True, set_aside=False)
        members = members.exclude(status=Member.Status.REMOVED).exclude(user=None)
        workers = {*members.filter(worker__isnull=False).values_list("id", flat=True)}
        return read_paces(list(members.order_by("name")), workers, self.now)
