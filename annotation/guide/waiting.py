"""What waits for a member, by role. Other apps register more: see `registry`."""

from collections.abc import Iterator

from django.db.models import F

from annotation.guide.registry import Waiting
from annotation.guide.study import Study
from annotation.models import Member, Role
from annotation.onboarding.training_round import is_held_back, training_progress
from annotation.projects import progress
from annotation.projects.project_settings import wanting_second_answers
from annotation.rounds.serving import pilot_progress
from annotation.words import counted

Training = Member.Training


def for_everyone(study: Study) -> Iterator[Waiting]:
    member = study.member
    if member.status != Member.Status.ACTIVE or member.set_aside:
        return
    versions = study.project.version - member.seen_version
    if member.annotates and member.seen_version and versions > 0:
        link = study.link("codebook:changes", "Read what changed")
        yield Waiting(
            "codebook", versions, f"{counted(versions, 'new version')} of the codebook", link
        )
    if is_held_back(member):
        round = training_progress(member)
        if round and (left := round["total"] - round["answered"]):
            text = f"{counted(left, 'training item')}, before your other work"
            yield Waiting("training", left, text, study.annotate_link)
        return
    if pilot := pilot_progress(member):
        left = pilot["total"] - pilot["answered"]
        text = f"{counted(left, 'item')} of the pilot “{pilot['name']}”"
        yield Waiting("pilot", left, text, study.annotate_link)
    if due := member.assignments.filter(due__isnull=False).exclude(due=[]).count():
        text = f"{counted(due, 'item')} that you answered, with further questions"
        yield Waiting("follow_ups", due, text, study.annotate_link)


def for_admins(study: Study) -> Iterator[Waiting]:
    project, team = study.project, study.link("team:members", "Open the team")
    if failing := list(project.jobs.filter(wanted__gt=F("done"), failures__gt=0)):
        titles = ", ".join(dict.fromkeys(f"“{job.title}”" for job in failing))
        text = f"{counted(len(failing), 'failing background job')}: {titles}"
        yield Waiting("jobs", len(failing), text, study.link("jobs:status", "See why"), blocks=True)
    active = project.members.filter(status=Member.Status.ACTIVE, worker=None, set_aside=False)
    held = active.filter(role=Role.ANNOTATOR, training=Training.FAILED)
    if project.has_training and (names := list(held.values_list("name", flat=True))):
        text = f"{counted(len(names), 'trainee')} below the pass mark, and given no work: "
        link = study.link("team:training", "Train again or excuse")
        yield Waiting("trainees", len(names), text + _some_of(names), link, blocks=True)
    for obstacle in progress.obstacles(project):
        yield Waiting("team", 1, obstacle.removesuffix("."), team, blocks=True)
    invited = progress.people(project).filter(user=None, status=Member.Status.ACTIVE)
    lapsed = invited.exclude(links__expires_at__gt=study.now)
    if names := list(lapsed.values_list("name", flat=True)):
        text = f"{counted(len(names), 'invitation')} that ran out unused: {_some_of(names)}"
        yield Waiting("invitations", len(names), text, team._replace(title="Make new links"))
    if singles := wanting_second_answers(project).count():
        text = f"{counted(singles, 'item')} answered by one person, before the second one joined"
        link = study.link("projects:settings", "Ask for second answers")
        yield Waiting("singles", singles, text, link)


def _some_of(names: list[str]) -> str:
    return ", ".join(sorted(names)[:3]) + (" and others" if len(names) > 3 else "")
