"""Where a study stands with its pilots: code, meet, revise, and try again."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

from annotation.guide.registry import Stage
from annotation.guide.study import Study
from annotation.models import Assignment, Member, Round
from annotation.rounds.progress import progress_of
from annotation.words import counted

# A team that has not met about a pilot by then has chosen not to.
_MEETING_WITHIN = timedelta(days=14)


class Agreement(NamedTuple):
    """How far people agreed in a pilot."""

    # Such as "α was 0.54".
    text: str
    is_enough: bool
    aim: float


AgreementReader = Callable[[Member, Round], Agreement | None]


def pilot(study: Study, read_agreement: AgreementReader) -> Stage:
    pilots = list(study.project.rounds.filter(is_pilot=True).order_by("number"))
    if running := [one for one in pilots if one.is_open]:
        return _running(study, running[0])
    if pilots:
        return _ended(study, pilots[-1], len(pilots), read_agreement)
    link = study.admin_link("rounds:new", "Start a pilot") if study.project.item_count else None
    if study.is_under_way:
        return Stage(
            "skipped", "The coding began without a pilot.", None if study.is_coded else link
        )
    step = "Have everyone code the same few items, to find out where the codebook is unclear."
    return Stage("to_do", "A trial of the codebook, kept out of the study's figures.", link, step)


def awaits_main_coding(study: Study) -> bool:
    """Whether all the member's answers are a pilot's, and the main coding has yet to begin."""
    member, kinds = study.member, Assignment.Kind
    # Repeating its condition lets SQLite use the small index of the rows that are not work.
    piloted = member.assignments.exclude(kind=kinds.WORK).filter(kind=kinds.PILOT)
    answers = piloted.filter(answered_at__isnull=False).count()
    return 0 < member.answered <= answers and not study.is_under_way


def _running(study: Study, round: Round) -> Stage:
    progress = progress_of(round)
    link = study.link("round_reports:detail", "Open the pilot", round.number)
    given, wanted = progress.answers, progress.answers + progress.left
    summary = f"“{round.name}” has {given:,} of {counted(wanted, 'answer')}."
    if progress.is_complete:
        step = f"“{round.name}” has its answers. Look at its figures, and hold the meeting."
    elif any(one.left for one in progress.people if one.member == study.member):
        link, step = study.annotate_link, f"Answer your items of “{round.name}”."
    else:
        awaited = sum(bool(one.left) for one in progress.people)
        who = counted(awaited, "annotator") if awaited else "annotators"
        step = f"“{round.name}” is waiting for {who}."
    return Stage("under_way", summary, link, step)


def _ended(study: Study, round: Round, count: int, read_agreement: AgreementReader) -> Stage:
    assert round.ended_at
    summary = f"{counted(count, 'pilot')}. The latest was “{round.name}”."
    is_revised = study.project.version > (round.version or 0)
    if not round.discussed_at and not is_revised and study.now - round.ended_at < _MEETING_WITHIN:
        link = study.link("round_reports:meeting", "Hold the meeting", round.number)
        if not study.is_coded:
            return Stage("under_way", summary, link, f"Go through “{round.name}” with the team.")
    compare = study.link("round_reports:list", "Compare the rounds")
    since = max(round.ended_at, round.discussed_at or round.ended_at)
    if _has_gone_on(study, since) or not study.member.is_admin:
        return Stage("done", summary, compare)
    found = read_agreement(study.member, round)
    result = f"In “{round.name}”, {found.text}. " if found else ""
    if found and found.is_enough:
        step = f"{result}That is enough to go on: ask the team to begin the main coding."
        return Stage("done", summary, compare, step)
    if is_revised:
        step = f"{result}The codebook has changed since, so try it on new items."
        return Stage("under_way", summary, study.link("rounds:new", "Start another pilot"), step)
    step = (
        f"{result}To reach {found.aim:.2f}, write what the team agreed on into the codebook."
        if found
        else "Revise the codebook where people read it differently, or else just go on coding."
    )
    return Stage("under_way", summary, study.link("codebook:edit", "Revise the codebook"), step)


def _has_gone_on(study: Study, since: datetime) -> bool:
    """Whether the team has turned to the main coding. A few stray answers do not settle that."""
    return study.is_coded or (
        study.is_under_way and any(one.last_at and one.last_at > since for one in study.paces)
    )
